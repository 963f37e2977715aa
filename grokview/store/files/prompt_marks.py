"""The checkpoints around one prompt's turn, which show what others changed in that time."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from grokview.store.checkpoints.layout import database_file
from grokview.store.checkpoints.marks import Mark, PathState
from grokview.store.checkpoints.reader import Checkpoints
from grokview.store.disk.states import FileState
from grokview.store.files.checkpointed.intervals import Row
from grokview.store.files.checkpointed.record import Record
from grokview.store.files.trail import Change
from grokview.store.model.evidence import Sighting
from grokview.store.model.work import Checkpointing
from grokview.store.model.workspace import Workspace


@dataclass(frozen=True)
class PromptMarks:
    """Each of them is whole."""

    row: Row
    start: Mark
    end: Mark  # the last one of the turn
    following: Mark | None  # that of the next prompt
    # By position and name: what `changed_paths` has seen, which saves a query for each file.
    _seen: dict[int | None, dict[str, PathState]] = field(default_factory=dict, compare=False)

    def changed_paths(self, marks: Sequence[Mark]) -> list[str]:
        names = [name for pair in pairwise(marks) for name in self._compare(*pair)]
        return [f"{self.row.root}/{name}" for name in names]

    def _compare(self, earlier: Mark, later: Mark) -> list[str]:
        """Return the names that differ, and note their states."""
        changes = self.row.changes(earlier, later)
        before = self._seen.setdefault(earlier.position, {})
        after = self._seen.setdefault(later.position, {})
        # Only what has content carries over: an absent path may become unknown with no change.
        after.update({name: state for name, state in before.items() if state.hash})
        for name, transition in changes.items():
            before[name] = transition.before
            after[name] = transition.after
        return list(changes)

    def state(self, mark: Mark, path: str) -> FileState | None:
        """Return None for a file that was not stored."""
        name = path.removeprefix(f"{self.row.root}/")
        if name == path:
            return None
        seen = self._seen.get(mark.position, {}).get(name)
        return self.row.read(seen or self.row.store.state(mark, name))

    def was_absent(self, mark: Mark, path: str) -> bool:
        return self.row.store.state(mark, path.removeprefix(f"{self.row.root}/")).kind == "absent"

    def sightings(self, marks: Sequence[Mark], path: str) -> list[Sighting]:
        states = ((self.state(mark, path), mark.time) for mark in marks)
        return [Sighting(state, time) for state, time in states if state]


def record_of_gone(source: Checkpointing, workspace: Workspace) -> Record:
    """Return the checkpoints of a workspace that is no longer there."""
    record = Record(source, workspace, touched=lambda _time: ())
    # Those of a worktree are kept with those of the checkout that it was made from.
    formers = (Path(os.path.realpath(cwd)) for cwd in workspace.former_cwds)
    roots = (str(root) for former in formers for root in (former, *former.parents))
    for root in (workspace.root, *roots):
        if os.path.exists(database_file(source.home, root)):
            record.store = Checkpoints(source.home, root)
            break
    return record


def marks_of(record: Record, prompt_id: str, next_prompt_id: str) -> PromptMarks | None:
    """Return None unless a checkpoint was taken of the prompt."""
    prompts = record.prompts([prompt_id, next_prompt_id])
    if prompt_id not in prompts or not prompts[prompt_id].mark.is_whole:
        return None
    row, start = prompts[prompt_id]
    end = start
    for mark in row.after(start):
        if mark.session_id == start.session_id:
            if mark.event == "prompt":
                break
            # A session may end, or be rewound, long after its last turn.
            if mark.is_whole and mark.event not in ("session_end", "before_rewind", "after_rewind"):
                end = mark
    following = prompts.get(next_prompt_id)
    if following and following.row is row and following.mark.is_whole:
        return PromptMarks(row, start, end, following.mark)
    return PromptMarks(row, start, end, None)


def with_others(changes: list[Change], sightings: list[Sighting]) -> list[Change]:
    """Return a file's changes, with one by someone unknown wherever the sightings call for it."""
    if not sightings:
        return changes
    events: list[Change | Sighting] = [change for change in changes if change.author == "agent"]
    events = sorted([*events, *sightings], key=_time_of)
    filled = []
    state: FileState | None = None
    time = 0.0
    for event in events:
        found = event.state if isinstance(event, Sighting) else event.before
        if state and found and not state.matches(found):
            filled.append(Change(state, found, "unknown", time, _time_of(event)))
        if isinstance(event, Change):
            filled.append(event)
        state = event.state if isinstance(event, Sighting) else event.after
        time = _time_of(event)
    return filled


def _time_of(event: Change | Sighting) -> float:
    return event.time if isinstance(event, Sighting) else event.end
