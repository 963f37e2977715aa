"""Reads one session's `FileHistory` for blame: which files it touched, and their events."""

import math
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from grokview.store.disk.stamps import ChangeStamp, change_stamp
from grokview.store.files.blame.commands import copyings
from grokview.store.files.blame.events import Copy, Event, Touched
from grokview.store.files.blame.prints import Printer, digest
from grokview.store.files.blame.translation import Removal, Removals, Translation, is_placed_later
from grokview.store.files.git import Repository
from grokview.store.files.history import FileHistory
from grokview.store.files.trail import Change
from grokview.store.model.evidence import START, Clue, Edit, Witness
from grokview.store.model.progress import Progress, between
from grokview.store.model.workspace import Workspace


class FileEvents(NamedTuple):
    events: list[Event]
    leans_on_disk: bool  # they may come out differently once the file has changed
    stamp: ChangeStamp | None  # of the file, from before it was read


class Shared:
    """What the readings of one blame need not work out again for each session."""

    def __init__(self) -> None:
        self.printer = Printer()
        self._repositories: dict[str, Repository] = {}

    def repository_of(self, workspace: Workspace) -> Repository | None:
        if workspace.root != workspace.checkout:
            return None
        return self._repositories.setdefault(workspace.root, Repository(workspace.root))


class SessionReading:
    def __init__(
        self, witness: Witness, has_checkpoints: bool, shared: Shared, progress: Progress
    ) -> None:
        history = FileHistory(witness, shared.repository_of(witness.workspace))
        if not has_checkpoints:
            history.record = None  # which would read every other session's marks for nothing
        self._period = history.since(START, between(progress, 0, 0.6))
        self._joined = self._period.joined
        self._rewound = witness.rewound()
        self._printer = shared.printer
        self._stamps: dict[str, ChangeStamp | None] = {}
        self._changes: dict[str, list[Change]] = {}
        paths = [*self._period.paths, *self._rewound.edits, *self._joined.taken_back]
        tracing = between(progress, 0.6, 1)
        for done, path in enumerate(dict.fromkeys(paths)):
            tracing(done / len(paths))
            self._stamps[path] = change_stamp(path)
            # Even a private file counts: a subagent's worktree may be merged.
            trail = self._period.any_trail(path)
            self._changes[path] = trail.changes if trail else []

    @property
    def damage(self) -> str:
        """What is wrong with its checkpoints, if anything is."""
        return self._joined.damage

    def touched(self) -> Touched:
        contents = {path: self._digests(changes) for path, changes in self._changes.items()}
        copies = [
            Copy(command.time, *copying)
            for command in self._period.evidence.commands
            for copying in copyings(command.text, self._joined.workspace.directory)
            if copying.source and copying.target
        ]
        return Touched(contents, copies)

    def _digests(self, changes: list[Change]) -> bytes:
        """States that were read from the disk, or worked back from it, would go out of date."""
        lasting = (change for change in changes if change.end < math.inf and not change.doubt)
        states = (c.after for c in lasting if c.after and not c.after.may_be_lossy)
        prints = map(self._printer.of_state, states)
        return b"".join(dict.fromkeys(digest(lines) for lines in prints if lines))

    def of_file(self, path: str) -> FileEvents:
        changes = self._changes.get(path, [])
        clues = self._joined.clues(path)
        translation = Translation(
            path, self._joined, clues, self._rewound.turns, self._removals, self._printer
        )
        events = translation.events(changes)
        standing = {change.edit_id for change in changes}
        for edit_id, time in self._maybe_taken_back(path).items():
            if edit_id not in standing:
                events.append(Event("taken_back", time))
        is_open = any(step.interval.later is None for step in self._joined.steps(path))
        return FileEvents(events, is_open or _leans_on_disk(clues, changes), self._stamps.get(path))

    def _maybe_taken_back(self, path: str) -> dict[str, float]:
        """Return the time of each such edit, by its id."""
        steps = self._joined.steps(path)
        abandoned = {step.id: step.interval.start for step in steps if step.abandoned_at}
        by_commands = self._joined.taken_back.get(path, {})
        return self._rewound.edits.get(path, {}) | by_commands | abandoned

    @cached_property
    def _removals(self) -> Removals:
        removals = defaultdict(list)
        for path, changes in self._changes.items():
            for change in changes:
                is_removal = change.after is not None and not change.after.exists
                is_by_call = bool(change.call_id) or change.author == "revert"
                if is_by_call and is_removal and (before := self._printer.of_state(change.before)):
                    removals[change.call_id, change.end].append(Removal(path, before))
        return removals


def _leans_on_disk(clues: list[Clue], changes: list[Change]) -> bool:
    """Whether the trail needed the file as it is now, to place an edit or to believe one."""
    later = {clue.id for clue in clues if isinstance(clue, Edit) and is_placed_later(clue)}
    edits = [clue for clue in clues if isinstance(clue, Edit) and clue.id not in later]
    if edits and edits[-1] is clues[-1] and edits[-1].fragment:
        return True
    is_in_doubt = any(edit.creation or not edit.is_confirmed for edit in edits)
    return is_in_doubt or not all(change.is_proven or change.edit_id in later for change in changes)
