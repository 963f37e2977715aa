"""Turns one session's `FileHistory` into the events that blame replays."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from grokview.store.disk.stamps import ChangeStamp, change_stamp
from grokview.store.disk.states import FileState
from grokview.store.files.blame.commands import brings_from_git, copyings
from grokview.store.files.blame.events import Call, Copy, Event, EventKind, Touched
from grokview.store.files.blame.prints import Printer, Prints, digest, each, is_wordy, text_lines
from grokview.store.files.history import FileHistory
from grokview.store.files.trail import Change
from grokview.store.model.evidence import START, Clue, Edit, Fragment, Sighting, Witness
from grokview.store.model.progress import Progress, between

_LEAST_SHARE_OF_A_MOVE = 0.5  # of a new file's lines, as for git


class FileEvents(NamedTuple):
    events: list[Event]
    leans_on_disk: bool  # they may come out differently once the file has changed
    stamp: ChangeStamp | None  # of the file, from before it was read


class _Removal(NamedTuple):
    path: str
    before: Prints


class SessionReading:
    def __init__(self, witness: Witness, printer: Printer, progress: Progress) -> None:
        self._workspace = witness.workspace
        self._period = FileHistory(witness).since(START, between(progress, 0, 0.6))
        self._rewound = witness.rewound()
        self._printer = printer
        self._stamps: dict[str, ChangeStamp | None] = {}
        self._changes: dict[str, list[Change]] = {}
        paths = list(dict.fromkeys([*self._period.evidence.clues, *self._rewound.edits]))
        for done, path in enumerate(paths):
            progress(0.6 + 0.4 * done / len(paths))
            if not self._workspace.is_private(path):
                self._stamps[path] = change_stamp(path)
                trail = self._period.trail(path)
                self._changes[path] = trail.changes if trail else []

    def touched(self) -> Touched:
        contents = {path: self._digests(changes) for path, changes in self._changes.items()}
        copies = [
            Copy(command.time, *copying)
            for command in self._period.evidence.commands
            for copying in copyings(command.text, self._workspace.directory)
            if copying.source and copying.target
        ]
        return Touched(contents, copies)

    def _digests(self, changes: list[Change]) -> bytes:
        """States that were read from the disk, or worked back from it, would go out of date."""
        states = [change.after for change in changes if change.after and not _is_up_to_now(change)]
        prints = (self._prints(state) for state in states if not state.may_be_lossy)
        return b"".join(dict.fromkeys(digest(lines) for lines in prints if lines))

    def of_file(self, path: str) -> FileEvents:
        changes = self._changes.get(path, [])
        clues = self._period.evidence.clues.get(path, [])
        edits = {clue.id: clue for clue in clues if isinstance(clue, Edit)}
        seen_at = {
            following.id
            for clue, following in pairwise(clues)
            if isinstance(clue, Sighting) and clue.state.may_be_lossy  # just before an edit
        }
        events: list[Event] = []
        for change, following in zip(changes, [*changes[1:], None], strict=False):
            if change.author == "agent":
                edit = edits.get(change.edit_id)
                fragment = edit.fragment if edit else None
                events += self._by_agent(path, change, fragment, change.edit_id in seen_at)
            elif change.author == "revert":
                events.append(self._by_revert(change))
            elif not _is_up_to_now(change) and not (following and following.end == change.end):
                events.append(Event("seen", change.end, after=self._prints(change.after)))
        standing = {change.edit_id for change in changes}
        for edit_id, time in self._rewound.edits.get(path, {}).items():
            if edit_id not in standing:
                events.append(Event("taken_back", time))
        return FileEvents(events, _leans_on_disk(clues, changes), self._stamps.get(path))

    def _by_agent(
        self, path: str, change: Change, fragment: Fragment | None, was_seen: bool
    ) -> Iterator[Event]:
        event = Event(self._kind(path, change), change.end, call=self._call(path, change))
        if fragment and change.after is None:
            if event.call and self._is_confirmed(path, change):
                yield from self._unplaced(event, fragment)
            return
        event.before = self._prints(change.before)
        event.after = self._prints(change.after)
        if change.command:
            event.started = change.start
        if fragment and change.after:
            event.is_worked_backwards = change.after.may_be_lossy
            event.is_worked_out = event.is_worked_backwards or not was_seen
            event.last_lines_kept = _lines_after(fragment, event.after or b"")
        elif event.after and (removal := self._moved_here(change, event)):
            if event.kind == "carried" and not brings_from_git(change.command):
                event.kind = "wrote"  # all that was carried is known, so the rest is new
            event.moved_from = removal.path
            event.before = removal.before
        yield event

    def _by_revert(self, change: Change) -> Event:
        event = Event(
            "reverted", change.end, self._prints(change.before), self._prints(change.after)
        )
        if removal := self._moved_here(change, event):
            event.moved_from = removal.path
            event.before = removal.before
        return event

    def _is_confirmed(self, path: str, change: Change) -> bool:
        clues = self._period.evidence.clues[path]
        return any(isinstance(c, Edit) and c.id == change.edit_id and c.is_confirmed for c in clues)

    def _kind(self, path: str, change: Change) -> EventKind:
        if not change.is_proven:
            return "seen"
        command = change.command
        if not command or _spells_out(command, change):
            return "wrote"
        copies = copyings(command, self._workspace.directory)
        is_carried = brings_from_git(command) or any(copy.may_write(path) for copy in copies)
        return "carried" if is_carried else "wrote"

    def _call(self, path: str, change: Change) -> Call:
        # A pair of snapshots that no logged edit goes with has no id.
        edit_id = change.edit_id or f"@{change.end}"
        for turn in self._rewound.turns:
            if turn.start <= change.start < turn.end and turn.counts_under == change.prompt_index:
                return Call(edit_id, change.call_id, None, True, turn.branch, turn.position)
        return Call(edit_id, change.call_id, change.prompt_index)

    def _unplaced(self, event: Event, fragment: Fragment) -> Iterator[Event]:
        """Yield the piece of the file around each of an edit's places."""
        sides = [(at.context_before + at.prefix, at.context_after) for at in fragment.placements]
        for above, below in sides or [("", "")]:
            before, after = (
                self._printer.prints(_with_context(above, text, below))
                for text in (fragment.old, fragment.new)
            )
            yield Event("fragment", event.time, before, after, event.call)

    def _moved_here(self, change: Change, event: Event) -> _Removal | None:
        """Return the file that the same call removed, if most of this one's lines were its."""
        removals = self._removals.get((change.call_id, change.end), [])
        if not removals or event.after is None:
            return None
        for removal in removals:
            if removal.before == event.after:
                return removal
        lines = set(filter(is_wordy, each(event.after)))
        best = max(removals, key=lambda removal: len(lines.intersection(each(removal.before))))
        shared = len(lines.intersection(each(best.before)))
        already_here = len(lines.intersection(each(event.before or b"")))
        is_moved = shared > already_here and shared >= _LEAST_SHARE_OF_A_MOVE * len(lines)
        return best if is_moved else None

    @cached_property
    def _removals(self) -> dict[tuple[str, float], list[_Removal]]:
        """The files that each call removed, by its id and time."""
        removals = defaultdict(list)
        for path, changes in self._changes.items():
            for change in changes:
                is_removal = change.after is not None and not change.after.exists
                is_by_call = change.call_id or change.author == "revert"
                if is_by_call and is_removal and (before := self._prints(change.before)):
                    removals[change.call_id, change.end].append(_Removal(path, before))
        return removals

    def _prints(self, state: FileState | None) -> Prints | None:
        if state is None:
            return None
        return b"" if state.is_link else self._printer.prints(state.data or b"")


def _is_up_to_now(change: Change) -> bool:
    return change.end == float("inf")


def _leans_on_disk(clues: list[Clue], changes: list[Change]) -> bool:
    """Whether the trail needed the file as it is now, to place an edit or to believe one."""
    edits = [clue for clue in clues if isinstance(clue, Edit)]
    if edits and edits[-1] is clues[-1] and edits[-1].fragment:
        return True
    is_in_doubt = any(edit.creation or not edit.is_confirmed for edit in edits)
    return is_in_doubt or not all(change.is_proven for change in changes)


def _spells_out(command: str, change: Change) -> bool:
    """Whether the command's own text has every line that it added, as a heredoc has."""
    old, new = (text_lines(s.data or b"") if s else [] for s in (change.before, change.after))
    added = set(new).difference(old)
    return bool(added) and all(line.strip() in command for line in added)


def _lines_after(fragment: Fragment, after: Prints) -> int:
    if not fragment.placements:
        return 0
    last_line = fragment.placements[-1].line + fragment.new.count("\n")
    if fragment.new.endswith("\n") and fragment.old.endswith("\n"):
        last_line -= 1
    return max(0, len(each(after)) - last_line)


def _with_context(above: str, text: str, below: str) -> bytes:
    """The log does not have the rest of the last line. If there was any, that line won't match."""
    ending = "" if text.endswith("\n") else "\n"
    return f"{above}{text}{ending}{below}".encode()
