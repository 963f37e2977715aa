"""Edits as the log records them, and taking one out of a file where that is certain."""

from dataclasses import dataclass

from grokview.store.entries import Diff, Entry, Placement

Content = bytes | None  # None is a file that does not exist


@dataclass(frozen=True, slots=True)
class Edit:
    id: str
    path: str  # as the call named it, or else as the log does
    diff: Diff
    time: float
    finished: bool  # if not, grok stopped without saying whether it had written the file
    may_have_been_empty: bool = False  # `search_replace` says "created" of an empty file too

    @property
    def is_placed(self) -> bool:
        return self.diff.whole_file or bool(self.diff.placements)

    @property
    def replaces_file(self) -> bool:
        return self.diff.whole_file

    @property
    def before(self) -> Content:
        return None if self.diff.creates else self.diff.old.encode()

    @property
    def after(self) -> bytes:
        return self.diff.new.encode()


def edits_of(entries: list[Entry]) -> list[Edit]:
    """In the order in which they reached the disk."""
    found = []
    for entry in entries:
        call = entry.tool
        if call is None or call.status == "failed":
            continue
        for diff in call.diffs:
            created = not diff.old and "has been created" in (call.result or "")[-60:]
            whole = diff.whole_file or created or call.name == "write" or not diff.old
            diff = diff._replace(whole_file=whole, creates=diff.creates or created)
            named = call.paths[0] if len(call.paths) == len(call.diffs) == 1 else diff.path
            time = (call.finished_ms or entry.time_ms) / 1000
            finished, doubtful = call.status == "completed", created and call.name != "write"
            edit = Edit(f"{call.id}@{entry.time_ms}", named, diff, time, finished, doubtful)
            found.append((not call.finished_at, call.finished_at, edit))
    return [edit for *_, edit in sorted(found, key=lambda ranked: ranked[:2])]


def taken_out(edit: Edit, content: Content) -> bytes | None:
    """The file without a fragment's replacement, or None if its place is in any doubt."""
    if content is None:
        return None
    for old, new, ending in _spellings(edit.diff):
        places = _recorded_places(content, new, edit.diff.placements, ending)
        if not places and put_in(edit, content) is None:
            places = _only_place(content, new, edit.diff.placements, ending)
        if places and not any(_is_doubtful(content, at, old, new) for at in places):
            for at in reversed(places):
                content = content[:at] + old + content[at + len(new) :]
            return content
    return None


def _is_doubtful(content: bytes, at: int, old: bytes, new: bytes) -> bool:
    if len(old) > len(new) and content.startswith(old, at):
        return True  # the edit may have been taken out already
    # The log does not say what followed on the line, but a longer word is likely the user's.
    return new[-1:].isalnum() and content[at + len(new) : at + len(new) + 1].isalnum()


def put_in(edit: Edit, content: Content) -> bytes | None:
    """The file with the edit made, or None unless it is just as the edit found it."""
    if edit.replaces_file:
        return edit.after if content == edit.before else None
    if content is None:
        return None
    for old, new, ending in _spellings(edit.diff):
        expected = len(edit.diff.placements) or 1
        if content.count(old) == expected:
            edited = content.replace(old, new)
            if _recorded_places(edited, new, edit.diff.placements, ending):
                return edited
    return None


def may_have_been_made(edit: Edit, content: Content) -> bool:
    if content is None or edit.replaces_file:
        return content == edit.after
    return any(
        new in content and not (new in old and old in content)
        for old, new, _ in _spellings(edit.diff)
    )


def _spellings(diff: Diff) -> list[tuple[bytes, bytes, bytes]]:
    """grok logs fragments with LF, whatever the file has."""
    old, new = diff.old.encode(), diff.new.encode()
    return [(_ended(old, ending), _ended(new, ending), ending) for ending in (b"\n", b"\r\n")]


def _ended(text: bytes, ending: bytes) -> bytes:
    return text.replace(b"\r\n", b"\n").replace(b"\n", ending)


def _lead_in(placement: Placement, ending: bytes) -> bytes:
    return _ended((placement.context_before + placement.prefix).encode(), ending)


def _fits(content: bytes, ending: bytes) -> bool:
    return (b"\r\n" in content) == (ending == b"\r\n")


def _recorded_places(
    content: bytes, new: bytes, placements: tuple[Placement, ...], ending: bytes
) -> list[int]:
    if not _fits(content, ending):
        return []
    places, line, line_start = [], 1, 0
    for placement in placements:
        while line < placement.line:
            line, line_start = line + 1, content.find(b"\n", line_start) + 1
            if not line_start:
                return []
        at = line_start + len(placement.prefix.encode())
        if not content.startswith(new, at) or not content.endswith(
            _lead_in(placement, ending), 0, at
        ):
            return []
        places.append(at)
    return places


def _only_place(
    content: bytes, new: bytes, placements: tuple[Placement, ...], ending: bytes
) -> list[int]:
    """Where the text has moved to, if it is in just one place, beside the lines that it had."""
    if len(placements) > 1 or not new or not _fits(content, ending):
        return []
    if not placements:
        return [content.index(new)] if content.count(new) == 1 else []
    lead_in, after = _lead_in(placements[0], ending), placements[0].context_after
    if (b"\n" + content).count(b"\n" + lead_in + new) != 1:
        return []
    at = (b"\n" + content).index(b"\n" + lead_in + new) + len(lead_in)
    next_line = content.find(b"\n", at + len(new) - 1) + 1
    followed_as_it_was = (
        after and next_line and content.startswith(_ended(after.encode(), ending), next_line)
    )
    return [at] if placements[0].context_before or followed_as_it_was else []
