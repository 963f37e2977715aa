"""Making and unmaking an edit of which the log holds only the replaced piece of text."""

from typing import NamedTuple

from grokview.store.files import hunks
from grokview.store.model.entries import Placement
from grokview.store.model.evidence import Fragment


class _Spelled(NamedTuple):
    """A fragment with the line ends that it has in one file."""

    old: bytes
    new: bytes
    is_crlf: bool  # its line ends were converted

    def encode(self, text: str) -> bytes:
        return _with_crlf(text.encode()) if self.is_crlf else text.encode()


def put_in(fragment: Fragment, content: bytes, anywhere: bool = False) -> bytes | None:
    """Return the file with the edit made, or None unless it is just as the edit found it.

    With `anywhere`, the old text may have moved to another line.
    """
    if fragment.is_hunk:
        return hunks.put_in(fragment, content)
    spelled = _spell(fragment, content)
    if spelled.is_crlf:
        content = _with_crlf(content)
    if content.count(spelled.old) != max(1, len(fragment.placements)):
        return None
    edited = content.replace(spelled.old, spelled.new)
    if anywhere or not fragment.placements or _recorded_places(fragment, spelled, edited):
        return edited
    return None


def take_out(fragment: Fragment, content: bytes) -> bytes | None:
    """Return the file without the edit, or None if the edit's place is in any doubt."""
    if fragment.is_hunk:
        return hunks.take_out(fragment, content)
    spelled = _spell(fragment, content)
    places = _recorded_places(fragment, spelled, content)
    if not places and put_in(fragment, content) is None:
        places = _moved_place(fragment, spelled, content)
    if not places or any(_is_lookalike(spelled, content, place) for place in places):
        return None
    for place in reversed(places):
        content = content[:place] + spelled.old + content[place + len(spelled.new) :]
    return content


def may_be_in(fragment: Fragment, content: bytes) -> bool:
    """Whether the file looks at all as if the edit had been made."""
    old, new, _ = _spell(fragment, content)
    is_only_the_old_text = new in old and old in content
    return new in content and not is_only_the_old_text


def _spell(fragment: Fragment, content: bytes) -> _Spelled:
    old = fragment.old.encode()
    new = fragment.new.encode()
    if fragment.evens_line_ends and b"\r\n" in content:
        return _Spelled(_with_crlf(old), _with_crlf(new), is_crlf=True)
    return _Spelled(old, new, is_crlf=False)


def _with_crlf(text: bytes) -> bytes:
    return text.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")


def _is_lookalike(spelled: _Spelled, content: bytes, place: int) -> bool:
    """Whether the text at a place may be somebody else's, though it reads like the edit's."""
    old, new, _ = spelled
    if len(old) > len(new) and content.startswith(old, place):
        return True  # the edit may have been taken out already
    # The log does not say what followed on the line, but a longer word is not the edit's.
    following = content[place + len(new) : place + len(new) + 1]
    return new[-1:].isalnum() and following.isalnum()


def _lead_in(placement: Placement, spelled: _Spelled) -> bytes:
    return spelled.encode(placement.context_before + placement.prefix)


def _recorded_places(fragment: Fragment, spelled: _Spelled, content: bytes) -> list[int]:
    """Return the offsets at which the log puts the new text, if it is at every one of them."""
    places = []
    line = 1
    line_start = 0
    for placement in fragment.placements:
        while line < placement.line:
            line += 1
            line_start = content.find(b"\n", line_start) + 1
            if not line_start:
                return []
        place = line_start + len(placement.prefix.encode())
        follows_lead_in = content.endswith(_lead_in(placement, spelled), 0, place)
        if not follows_lead_in or not content.startswith(spelled.new, place):
            return []
        places.append(place)
    return places


def _moved_place(fragment: Fragment, spelled: _Spelled, content: bytes) -> list[int]:
    """Return where the new text is, if it is in just one place, beside the lines that it had."""
    new = spelled.new
    if len(fragment.placements) > 1 or not new:
        return []
    if not fragment.placements:
        return [content.index(new)] if content.count(new) == 1 else []
    placement = fragment.placements[0]
    lead_in = _lead_in(placement, spelled)
    padded = b"\n" + content  # so that the first line begins as the others do
    if padded.count(b"\n" + lead_in + new) != 1:
        return []
    place = padded.index(b"\n" + lead_in + new) + len(lead_in)
    if placement.context_before:
        return [place]
    next_line = content.find(b"\n", place + len(new) - 1) + 1
    following = spelled.encode(placement.context_after)
    return [place] if following and next_line and content.startswith(following, next_line) else []
