"""Turns the changes of one file's trail into the events that blame replays."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import zip_longest
from typing import NamedTuple

from grokview.store.files.blame.commands import brings_from_git, copyings
from grokview.store.files.blame.events import Call, Event, EventKind
from grokview.store.files.blame.prints import Printer, Prints, each, is_wordy, text_lines
from grokview.store.files.checkpointed.joined import Joined
from grokview.store.files.trail import Change
from grokview.store.model.evidence import AbandonedTurn, Clue, Edit, Fragment

_LEAST_SHARE_OF_A_MOVE = 0.5  # of a new file's lines, as for git


class Removal(NamedTuple):
    path: str
    before: Prints


Removals = Mapping[tuple[str, float], list[Removal]]  # by the id and the time of the call


@dataclass
class Translation:
    path: str
    joined: Joined
    clues: list[Clue]
    abandoned_turns: list[AbandonedTurn]
    removals: Removals
    printer: Printer

    def events(self, changes: list[Change]) -> list[Event]:
        events: list[Event] = []
        for change, following in zip_longest(changes, changes[1:]):
            logged = self._logged.get(change.edit_id)
            if change.author == "unknown":
                is_told_again = following is not None and following.end == change.end
                if change.end < math.inf and not is_told_again:
                    after = self.printer.of_state(change.after)
                    events.append(Event("seen", change.end, after=after))
            elif logged and is_placed_later(logged):
                events += self._to_be_placed(change, logged)
            elif logged and logged.fragment and change.after is None:
                if logged.is_confirmed:
                    events += self._unplaced(change, logged.fragment)
            else:
                events.append(self._event(change, logged.fragment if logged else None))
        return events

    @cached_property
    def _logged(self) -> dict[str, Edit]:
        """The edits as the log has them, by id. Checkpoints turn fragments into whole states."""
        clues = self.joined.evidence.clues.get(self.path, [])
        return {clue.id: clue for clue in clues if isinstance(clue, Edit) and clue.id}

    @cached_property
    def _last_seen(self) -> dict[str, float]:
        """When the whole file was last seen before each edit, by the edit's id."""
        times = {}
        seen_at = 0.0
        for clue in self.clues:
            if isinstance(clue, Edit) and clue.fragment:
                times[clue.id] = seen_at
            else:
                seen_at = clue.time
        for step in self.joined.steps(self.path):
            ids = [step.id, *(edit.id for edit in step.logged)]
            times |= dict.fromkeys(ids, step.interval.start)
        return times

    def _event(self, change: Change, fragment: Fragment | None) -> Event:
        event = Event(
            self._kind(change),
            change.end,
            before=self.printer.of_state(change.before),
            after=self.printer.of_state(change.after),
            call=self._call(change) if change.author == "agent" else None,
            last_seen=self._last_seen.get(change.edit_id, change.end),
        )
        if fragment and change.after:
            event.is_worked_backwards = change.after.may_be_lossy
            event.last_lines_kept = _lines_after(fragment, event.after or b"")
        elif removal := self._moved_here(change, event):
            if event.kind == "carried" and not brings_from_git(_commands_of(change)):
                event.kind = "wrote"  # all that was carried is known, so the rest is new
            event.moved_from = removal.path
            event.before = removal.before
        return event

    def _kind(self, change: Change) -> EventKind:
        if change.author == "revert":
            return "reverted"
        logged = self._logged.get(change.edit_id)
        if logged and logged.is_blind and logged.after:
            return "wrote"  # every line, whatever the file held
        if not change.is_proven:
            return "seen"
        commands = _commands_of(change)
        if not commands or _spells_out(commands, change):
            return "wrote"
        copies = copyings(commands, self.joined.workspace.directory)
        is_carried = brings_from_git(commands) or any(copy.may_write(self.path) for copy in copies)
        return "carried" if is_carried else "wrote"

    def _call(self, change: Change) -> Call:
        # A command's change is dated by the checkpoint after it, which may be the next prompt's.
        edits = (clue for clue in self.clues if isinstance(clue, Edit) and clue.command)
        started = next((e.started for e in edits if e.id == change.edit_id), change.start)
        logged = self._logged.get(change.edit_id)
        is_unique = logged is not None and logged.has_unique_id
        call = partial(Call, change.key, change.call_id, has_unique_id=is_unique)
        for turn in self.abandoned_turns:
            if turn.start <= started < turn.end and turn.counts_under == change.prompt_index:
                return call(None, turn.position, abandoned=True)
        return call(change.prompt_index)

    def _to_be_placed(self, change: Change, logged: Edit) -> Iterator[Event]:
        call = self._call(change)
        if logged.move and logged.move.target == self.path:
            yield Event("moved", change.end, call=call, moved_from=logged.move.source)
        elif (hunk := logged.fragment) and logged.is_confirmed:
            before = self.printer.prints(hunk.old.encode())
            after = self.printer.prints(hunk.new.encode())
            line = hunk.placements[0].line if hunk.placements else 0
            yield Event("hunk", change.end, before, after, call, line=line)

    def _unplaced(self, change: Change, fragment: Fragment) -> Iterator[Event]:
        """Yield the piece of the file around each of an edit's places."""
        sides = [(at.context_before + at.prefix, at.context_after) for at in fragment.placements]
        for above, below in sides or [("", "")]:
            before = self.printer.prints(_with_context(above, fragment.old, below))
            after = self.printer.prints(_with_context(above, fragment.new, below))
            yield Event("fragment", change.end, before, after, self._call(change))

    def _moved_here(self, change: Change, event: Event) -> Removal | None:
        """Return the file that the same call removed, if most of this one's lines were its."""
        removals = self.removals.get((change.call_id, change.end))
        if not removals or not event.after:
            return None
        lines = set(filter(is_wordy, each(event.after)))
        name = self.path.rpartition("/")[2]

        def likeness(removal: Removal) -> tuple[bool, int, bool]:
            shared = len(lines.intersection(each(removal.before)))
            return removal.before == event.after, shared, removal.path.endswith(f"/{name}")

        best = max(removals, key=likeness)
        is_equal, shared, _ = likeness(best)
        already_here = len(lines.intersection(each(event.before or b"")))
        is_similar = shared > already_here and shared >= _LEAST_SHARE_OF_A_MOVE * len(lines)
        return best if is_equal or is_similar else None


def is_placed_later(edit: Edit) -> bool:
    """Whether its event needs no state of the file, which those of other sessions may give."""
    return edit.move is not None or (edit.fragment is not None and edit.fragment.is_hunk)


def _commands_of(change: Change) -> str:
    return "\n".join([change.command, *change.parallel]).strip()


def _spells_out(command: str, change: Change) -> bool:
    """Whether the command's own text has every line that it added, as a heredoc has."""
    old, new = (text_lines(s.data or b"") if s else [] for s in (change.before, change.after))
    added = set(new).difference(old)
    is_written_here = ">" in command or "sed " in command or "tee " in command
    return is_written_here and bool(added) and all(line.strip() in command for line in added)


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
