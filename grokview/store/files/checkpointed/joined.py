"""Some turns' evidence, with all that checkpoints add to it and make exact."""

import contextlib
import heapq
import math
import os
from collections import defaultdict
from functools import cached_property

from grokview.store.checkpoints.marks import DamagedCheckpointsError, PathState
from grokview.store.disk.spelling import are_one_file, folded
from grokview.store.files.checkpointed.coverage import Coverage
from grokview.store.files.checkpointed.intervals import Interval, is_stored
from grokview.store.files.checkpointed.logged import place_of
from grokview.store.files.checkpointed.on_disk import LARGEST_READ
from grokview.store.files.checkpointed.record import Record
from grokview.store.files.checkpointed.steps import Step, still_standing
from grokview.store.model.evidence import Clue, Command, Edit, Evidence, Sighting
from grokview.store.model.progress import Progress, between, unreported
from grokview.store.model.workspace import Workspace

_RESPELLED = "a command changed only the spelling of its name, which cannot be taken back here"


class Joined:
    """Without checkpoints, it is the evidence just as it was given. Content is read by the file."""

    def __init__(
        self,
        evidence: Evidence,
        workspace: Workspace,
        record: Record | None,
        until: float = math.inf,
        progress: Progress = unreported,
    ) -> None:
        self.evidence = evidence
        self.workspace = workspace
        self.damage = ""  # what was found to be wrong with the store, so far
        self.coverage: Coverage | None = None
        self._forget_checkpoints()
        if record is None or not evidence.turns:
            return
        try:
            self.coverage = Coverage(record, evidence.turns, until)
            self._add_commands(self.coverage, progress)
            self._doubt_respellings()
            self._move_logged_edits(self.coverage)
        except DamagedCheckpointsError as error:
            self.damage = str(error)
            self._forget_checkpoints()

    def _forget_checkpoints(self) -> None:
        self.coverage = None
        self.unstored: dict[str, PathState] = {}  # what commands changed, and no checkpoint holds
        self.directories: list[Step] = []  # that commands made, removed or changed
        # By real path, and then by id: when each change began that a rewind has taken back.
        self.taken_back: dict[str, dict[str, float]] = defaultdict(dict)
        self._steps: dict[str, dict[Interval, Step]] = defaultdict(dict)
        self._unplaced: dict[str, list[Clue]] = self.evidence.clues
        self._ids: dict[str, set[str]] = defaultdict(set)

    def _add_commands(self, coverage: Coverage, progress: Progress) -> None:
        intervals = sorted(coverage.claims, key=lambda interval: interval.start)
        for done, interval in enumerate(intervals):
            share = (done + 1) / len(intervals)
            changes = interval.read_changes(between(progress, done / len(intervals), share))
            for name, transition in changes.items():
                progress(share)
                path = interval.path_of(name)
                verdict = coverage.verdict(interval, transition)
                if verdict is None:
                    continue
                if interval.id_of(name) in self.evidence.taken_back:
                    self.taken_back[path][interval.id_of(name)] = interval.start
                elif not self.workspace.is_private(path):
                    self._add_step(path, Step(interval, name, transition, verdict))

    def _add_step(self, path: str, step: Step) -> None:
        before, after = step.transition
        for state in (after, before):
            if state.kind == "unstored":
                self.unstored.setdefault(path, state)
        if "directory" in (before.kind, after.kind):
            self.directories.append(step)
        if before.kind in ("file", "link"):
            is_restorable = (after.size or 0) <= LARGEST_READ
        else:  # what was merely not stored, or is not stored now, is never deleted
            is_restorable = is_stored(before) and after.kind in ("file", "link")
        if is_restorable:
            self._steps[path][step.interval] = step

    def _doubt_respellings(self) -> None:
        """Where `a` and `A` name one file, deleting the new name would delete the old one too."""
        spellings = defaultdict(list)
        for path in self._steps:
            spellings[folded(path)].append(path)
        for paths in spellings.values():
            if len(paths) > 1 and are_one_file(paths):
                for step in (step for path in paths for step in self.steps(path)):
                    assert step.verdict
                    step.verdict = step.verdict._replace(doubt=_RESPELLED)

    def _move_logged_edits(self, coverage: Coverage) -> None:
        if not coverage.turns:
            return
        self._unplaced = {}
        for path, clues in self.evidence.clues.items():
            left = [clue for clue in clues if not self._place(path, clue, coverage)]
            # Checkpoints outrank the snapshots of their turns, unless they did not store the file.
            if not any(isinstance(clue, Edit) and coverage.turn_at(clue.time) for clue in left):
                self._ids[path].update(clue.id for clue in left if clue.id)
                left = [clue for clue in left if not coverage.turn_at(clue.time)]
            if left:
                self._unplaced[path] = left

    def _place(self, path: str, clue: Clue, coverage: Coverage) -> bool:
        """Add a logged edit to its step. Return False if it has none."""
        marked = coverage.turn_at(clue.time)
        if marked is None or isinstance(clue, Sighting):
            return False
        if not clue.call_id and not clue.is_confirmed and path in self._steps:
            self._ids[path].add(clue.id)
            return True  # two snapshots differ, and a command is now known to be the cause
        spelled = self.workspace.spelled_here(clue.path) if clue.path else path
        if folded(spelled) == folded(path):
            spelled = path  # as the disk spells it
        place = place_of(clue, spelled, marked.row)
        if place is None:
            return False
        interval, name = place
        steps = self._steps[interval.path_of(name)]
        if interval not in steps:
            steps[interval] = Step(interval, name, interval.transition(name))
        steps[interval].logged.append(clue)
        return True

    @cached_property
    def paths(self) -> list[str]:
        """The real path of every file that has clues."""
        return list(dict.fromkeys([*self._unplaced, *self._steps]))

    @property
    def has_checkpoints(self) -> bool:
        return bool(self.coverage and (self.coverage.turns or self.coverage.runs))

    def is_checkpointed(self, path: str) -> bool:
        """Whether checkpoints hold the file, so that its mode and its being a link are known."""
        return path in self._steps

    def was_too_large(self, path: str, edit_id: str) -> bool:
        """Whether a file was past the size limit before or after a command's edit."""
        steps = (step for step in self.steps(path) if step.id == edit_id)
        return any(state.reason == "too_large" for step in steps for state in step.transition)

    def has_clues(self, path: str) -> bool:
        return path in self._steps or path in self._unplaced

    def name_of(self, path: str) -> str:
        if self.is_checkpointed(path):
            return os.path.relpath(path, self.workspace.directory)
        return self.workspace.name_of(self.evidence.recorded_paths[path])

    def steps(self, path: str) -> list[Step]:
        return sorted(self._steps.get(path, {}).values(), key=lambda step: step.interval.start)

    def clues(self, path: str) -> list[Clue]:
        """Return a file's clues, the oldest first."""
        unplaced = self._unplaced.get(path, [])
        steps = self.steps(path)
        with contextlib.suppress(DamagedCheckpointsError):  # reading the steps will say so
            steps = still_standing(steps)
        edits: list[Clue] = [edit for step in steps for edit in self._edits_of(step)]
        if not unplaced:
            return edits
        return list(heapq.merge(unplaced, edits, key=lambda clue: clue.time))

    def _edits_of(self, step: Step) -> list[Edit]:
        try:
            return step.edits()
        except DamagedCheckpointsError as error:
            self.damage = str(error)
            return step.edits_between(None, None)

    def edit_ids(self, path: str) -> set[str]:
        """Return the ids under which to note that all of a file's edits have been taken back."""
        ids = self._ids.get(path, set()) | {clue.id for clue in self._unplaced.get(path, [])}
        for step in self.steps(path):
            ids |= {step.id, *(edit.id for edit in step.logged)}
            # The rewind's own write falls in the last interval, to which a task may have a claim.
            last = step.interval.row.intervals[-1]
            if self.coverage and last.later is None and last in self.coverage.claims:
                ids.add(last.id_of(step.name))
        return ids - {""}

    @cached_property
    def uncovered_commands(self) -> list[Command]:
        """The commands of whose effects nothing is known. The user's own are among them."""
        runs = self.coverage.runs if self.coverage else ()
        covered = {(run.text, run.started) for run in runs}
        return [each for each in self.evidence.commands if (each.text, each.time) not in covered]
