"""`PromptHistory`: each file's changes during one prompt, whatever has become of them since.

`FileHistory.since` follows a file up to now, which a write needs. This reads one prompt, and looks
beyond it only for a file whose records there do not hold its whole text.
"""

import contextlib
import heapq
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Literal

from grokview.store.checkpoints.marks import DamagedCheckpointsError, Mark
from grokview.store.disk.states import ABSENT, FileState
from grokview.store.files.chain import Chain, ChainTracer, state_after
from grokview.store.files.checkpointed.checkpoint import Checkpoint
from grokview.store.files.checkpointed.joined import Joined
from grokview.store.files.checkpointed.record import Record
from grokview.store.files.history import FileHistory
from grokview.store.files.moves import with_moved_text
from grokview.store.files.nearby import NearbyClues
from grokview.store.files.prompt_marks import PromptMarks, marks_of, record_of_gone, with_others
from grokview.store.files.reverts import with_reverts
from grokview.store.files.trail import Change
from grokview.store.files.unrecorded import Surveyor
from grokview.store.files.versions import EarlierVersions
from grokview.store.model.errors import StoreError
from grokview.store.model.evidence import Clue, Edit, Sighting
from grokview.store.model.progress import Progress, unreported
from grokview.store.model.prompt_evidence import PromptEvidence, PromptWitness
from grokview.store.model.reverts import Revert

# How far to look for what others did to files that the agent left alone: nowhere, to the end of
# the turn, or up to the next prompt.
Reach = Literal["none", "turn", "next_prompt"]

_CACHED_PROMPTS = 16


class PromptHistory:
    def __init__(self, witness: PromptWitness) -> None:
        self.witness = witness
        self._files = FileHistory(witness.witness)
        self.workspace = self._files.workspace
        self._periods: dict[int, PromptPeriod] = {}  # the one used last is last
        self.nearby = NearbyClues(witness, self.during)

    @cached_property
    def record(self) -> Record | None:
        """The checkpoints, which outlast the workspace."""
        source = self.witness.witness.checkpointing
        if source is None or not self.workspace.why_unusable():
            return self._files.record
        return record_of_gone(source, self.workspace)

    def reverts(self, path: str) -> list[Revert]:
        try:
            return self.witness.witness.reverts().get(path, [])
        except StoreError:
            return []  # then they show as the user's edits, which they are too

    def during(self, prompt_index: int, progress: Progress = unreported) -> "PromptPeriod":
        period = self._periods.pop(prompt_index, None)
        if period is None:
            period = PromptPeriod(self, prompt_index, self.witness.during(prompt_index), progress)
        self._periods[prompt_index] = period
        if len(self._periods) > _CACHED_PROMPTS:
            del self._periods[next(iter(self._periods))]
        return period

    def versions(self, prompt_index: int, time: float) -> EarlierVersions:
        """Return what the records before a prompt know of files, and git at a time."""
        return EarlierVersions(_EarlierClues(self, prompt_index), self._files.git, time)

    def touched_since(self, marks: PromptMarks, progress: Progress) -> set[str]:
        """Return the files whose times say that they may have changed after a turn."""
        git = self._files.git
        time = marks.end.time
        checkpoint = Checkpoint(marks.row, marks.end, "the turn's last checkpoint", is_exact=True)
        earlier = EarlierVersions(_EarlierClues(self, 0), git, time, checkpoint)
        touched = Surveyor(self.workspace, git, earlier, time).touched(progress)
        return {path for path in touched if not self.workspace.is_private(path)}

    def earlier(self, prompt_index: int, path: str, oldest: int = 0) -> Iterator["PromptPeriod"]:
        """Yield the earlier prompts that have clues about a file, the nearest first."""
        return (self.during(index) for index, _ in self.nearby.before(prompt_index, path, oldest))

    def later_clues(self, prompt_index: int, path: str, time: float) -> Iterator[Clue]:
        """Yield a file's clues from later prompts, with its reverts after a time."""
        clues = (clue for _, found in self.nearby.after(prompt_index, path) for clue in found)
        reverts = with_reverts([], self.reverts(path), time, math.inf)
        return heapq.merge(clues, reverts, key=lambda clue: clue.time)


class _EarlierClues:
    """The clues from before a prompt, as `EarlierVersions` asks for them."""

    def __init__(self, history: PromptHistory, prompt_index: int) -> None:
        self._history = history
        self._prompt_index = prompt_index

    def paths(self) -> Iterable[str]:
        return ()

    def clues(self, path: str) -> list[Clue]:
        found: list[Clue] = []
        for _, clues in self._history.nearby.before(self._prompt_index, path):
            found = clues + found
            if any(state_after(clue) for clue in clues):
                break
        return found


class PromptPeriod:
    """The time from one prompt up to the next."""

    def __init__(
        self, history: PromptHistory, prompt_index: int, found: PromptEvidence, progress: Progress
    ) -> None:
        self.prompt_index = prompt_index
        self.subagent_ids = found.subagent_ids
        self._history = history
        self._found = found
        self._chains: dict[str, Chain] = {}
        self.marks = self._find_marks()
        self.turn_start = (
            min(found.turn_start, self.marks.start.time) if self.marks else found.turn_start
        )
        self.turn_end = self.marks.end.time if self.marks else found.turn_end
        self._joined = self._join(progress)
        self.unseen_commands = self._joined.uncovered_commands  # no record has their effects
        self.unstored = self._joined.unstored  # what commands changed, and no checkpoint holds

    def _find_marks(self) -> PromptMarks | None:
        record = self._history.record
        if record is None or not record.has_marks():
            return None
        next_id = self._history.witness.prompt_id(self.prompt_index + 1)
        with contextlib.suppress(DamagedCheckpointsError):  # the join tells of the damage
            return marks_of(record, self._found.prompt_id, next_id)
        return None

    def _join(self, progress: Progress) -> Joined:
        history = self._history
        evidence = self._found.evidence
        following = self.marks.following if self.marks else None
        until = following.time if following else self._found.end
        joined = Joined(evidence, history.workspace, history.record, until, progress)
        # Only an abandoned turn's commands are left out for having been taken back.
        steps = (step for path in joined.paths for step in joined.steps(path))
        taken_back = self._found.taken_back & {step.id for step in steps if step.abandoned_at}
        if not taken_back:
            return joined
        evidence = replace(evidence, taken_back=taken_back)
        return Joined(evidence, history.workspace, history.record, until)

    def warnings(self) -> list[str]:
        """Ask this after the files, since damage shows only when they are read."""
        joined = self._joined
        warnings = list(joined.evidence.warnings)
        if joined.damage:
            warnings.append(f"Some checkpoints cannot be read, so less is known. {joined.damage}")
        return warnings

    def paths(self, reach: Reach = "none") -> list[str]:
        """Return the real paths of the files that may have changed."""
        paths = [*self._joined.paths, *self._unstored_files]
        if self.marks:
            with self._noting_damage():
                paths += self.marks.changed_paths(self._marks_within(reach))
        return [p for p in dict.fromkeys(paths) if not self._history.workspace.is_private(p)]

    @cached_property
    def _unstored_files(self) -> set[str]:
        """The files that a command changed, and that would be in the diff had they been stored."""
        return {
            path
            for path, state in self.unstored.items()
            if state.reason in ("too_large", "unreadable") and not state.is_directory
        }

    def _marks_within(self, reach: Reach) -> list[Mark]:
        if self.marks is None or reach == "none":
            return []
        marks = [self.marks.start, self.marks.end]
        if reach == "next_prompt" and self.marks.following:
            marks.append(self.marks.following)
        return marks

    @contextlib.contextmanager
    def _noting_damage(self) -> Iterator[None]:
        try:
            yield
        except DamagedCheckpointsError as error:
            self._joined.damage = str(error)

    def paths_with_clues(self) -> set[str]:
        return set(self._joined.paths)

    def clues(self, path: str) -> list[Clue]:
        # The command of an earlier prompt's subagent may have begun in that prompt's time.
        clues = [
            clue
            for clue in self._joined.clues(path)
            if not (isinstance(clue, Edit) and clue.command and self._is_earlier(clue))
        ]
        # A revert may fall in the time of a background task.
        reverts = self._history.reverts(path) if clues else []
        return with_reverts(clues, reverts, self.turn_start, clues[-1].time) if reverts else clues

    def _is_earlier(self, edit: Edit) -> bool:
        start = self.marks.start.time if self.marks else self.turn_start
        return self.prompt_index > 0 and edit.time <= start

    def chain(self, path: str, reach: Reach = "none") -> Chain:
        if path not in self._chains:
            self._chains[path] = self._trace(path)
        chain = self._chains[path]
        if self.marks:
            with self._noting_damage():
                sightings = self.marks.sightings(self._marks_within(reach), path)
                changes = with_others(chain.changes, sightings)
                return replace(chain, changes=[self.with_its_doubt(change) for change in changes])
        return chain

    def state_at_end(self, path: str) -> FileState | None:
        """Return a file as the turn's last checkpoint has it, if it does."""
        with self._noting_damage():
            return self.marks.state(self.marks.end, path) if self.marks else None
        return None

    def _trace(self, path: str) -> Chain:
        clues = self.clues(path)
        if not clues:
            return Chain([self._unstored_change(path)] if path in self._unstored_files else [])
        history = self._history
        tracer = ChainTracer(
            path,
            [self._with_moved_text(clue) for clue in clues],
            earlier=history.versions(self.prompt_index, clues[0].time),
            later=lambda: history.later_clues(self.prompt_index, path, clues[-1].time),
        )
        return tracer.chain(self.unseen_commands, self.turn_end)

    def _with_moved_text(self, clue: Clue) -> Clue:
        if isinstance(clue, Sighting) or clue.move is None:
            return clue
        history = self._history
        source, target = clue.move
        earlier = history.versions(self.prompt_index, clue.time)
        later = history.later_clues(self.prompt_index, target, clue.time)
        return with_moved_text(clue, self.clues(source), self.clues(target), earlier, later)

    def _unstored_change(self, path: str) -> Change:
        time = self.turn_end
        change = Change(None, None, "agent", time, time, prompt_index=self.prompt_index)
        with self._noting_damage():
            if self.marks and self.marks.was_absent(self.marks.start, path):
                change = replace(change, before=ABSENT)
            if self.marks and self.marks.was_absent(self.marks.end, path):
                change = replace(change, after=ABSENT)
        return change

    def with_its_doubt(self, change: Change) -> Change:
        """Another's change may be that of a background task, or of another session."""
        record = self._history.record
        if change.author == "agent" or record is None or self.marks is None:
            return change
        own_ids = {turn.prompt_id for turn in self._found.evidence.turns}
        for rival in record.rivals(self.marks.row):
            if rival.start < change.end and rival.end > change.start and rival.id not in own_ids:
                return replace(change, is_proven=False)
        return change
