"""All that is known of a workspace's checkpoints, whichever turns are asked about."""

import os
from functools import cached_property
from typing import NamedTuple

from grokview.store.checkpoints.marks import DamagedCheckpointsError, Mark
from grokview.store.checkpoints.reader import Checkpoints
from grokview.store.files.checkpointed.checkpoint import Checkpoint
from grokview.store.files.checkpointed.intervals import Row, Touched
from grokview.store.files.checkpointed.rivals import Rival, rivals_in
from grokview.store.model.work import Checkpointing, TurnWork
from grokview.store.model.workspace import Workspace


class Marked(NamedTuple):
    row: Row
    mark: Mark


class Record:
    """The marks are read once, when they are first needed."""

    def __init__(self, source: Checkpointing, workspace: Workspace, touched: Touched) -> None:
        self.source = source
        self.store = Checkpoints(source.home, workspace.root)
        self._workspace = workspace
        self._touched = touched
        self._rows: dict[str, Row] = {}
        self._rivals: dict[Row, list[Rival]] = {}

    @property
    def own_row(self) -> Row:
        return self._row(self._workspace.root)

    def has_marks(self) -> bool:
        try:
            return bool(self.own_row.marks or self._workspace.former_cwds)
        except DamagedCheckpointsError:
            return False

    def _row(self, root: str) -> Row:
        if root not in self._rows:
            marks = self.store.marks(root)
            self._rows[root] = Row(self.store, marks, self._workspace.root, self._touched)
        return self._rows[root]

    def prompts(self, prompt_ids: list[str]) -> dict[str, Marked]:
        """Return the marks of prompts, by id. A fork's first turns may have run elsewhere."""
        found = {id: self._own_prompts[id] for id in prompt_ids if id in self._own_prompts}
        missing = [id for id in prompt_ids if id and id not in found]
        if missing and self._workspace.former_cwds:
            for mark in self.store.find(missing):
                if mark.event == "prompt" and mark.prompt_id and self._was_the_root(mark.root):
                    found[mark.prompt_id] = Marked(self._row(mark.root), mark)
        return found

    @cached_property
    def _own_prompts(self) -> dict[str, Marked]:
        row = self.own_row
        prompts = (mark for mark in row.marks if mark.event == "prompt")
        return {mark.prompt_id: Marked(row, mark) for mark in prompts if mark.prompt_id}

    def _was_the_root(self, root: str) -> bool:
        return os.path.normpath(self._workspace.spelled_here(f"{root}/")) == self._workspace.root

    def checkpoint_at(self, time: float, turns: list[TurnWork]) -> Checkpoint | None:
        """Return the checkpoint of the prompt that was sent at a time, or else the last before."""
        sent = [turn for turn in turns if turn.time == time]
        prompts = self.prompts([turn.prompt_id for turn in sent])
        for turn in sent:
            marked = prompts.get(turn.prompt_id)
            if marked and marked.mark.is_whole:
                origin = f"the checkpoint before #{turn.prompt_index}"
                return Checkpoint(marked.row, marked.mark, origin, is_exact=True)
        earlier = [mark for mark in self.own_row.marks if mark.is_whole and mark.time < time]
        if not earlier:
            return None
        return Checkpoint(self.own_row, earlier[-1], "an earlier checkpoint", is_exact=False)

    def rivals(self, row: Row) -> list[Rival]:
        if row not in self._rivals:
            self._rivals[row] = rivals_in(row.marks, self.source)
        return self._rivals[row]
