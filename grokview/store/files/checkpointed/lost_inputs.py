"""Finds what commands read that no checkpoint holds, and that has gone since."""

import glob
import os
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from grokview.store.checkpoints.marks import DamagedCheckpointsError
from grokview.store.disk.paths import is_within
from grokview.store.files.checkpointed.intervals import Interval
from grokview.store.files.checkpointed.joined import Joined
from grokview.store.files.checkpointed.pipelines import Pipeline, pipelines
from grokview.store.files.checkpointed.steps import Step
from grokview.store.model.work import Run

_REMOVERS = ("rm", "rmdir", "unlink", "git")
_COPIERS = ("cp", "mv")  # these may name only the folder that a file goes to
_UNPACKERS = ("unzip", "tar", "7z", "split", "rsync")  # and these not even that


class _LostInput(NamedTuple):
    path: str
    pipeline: Pipeline


class LostInputs:
    def __init__(self, joined: Joined) -> None:
        self._joined = joined
        self._found: dict[tuple[Interval, Run], list[_LostInput]] = {}

    def input_of(self, step: Step) -> str:
        """Return the path of a lost input from which a step's file may have been made, or ""."""
        assert step.verdict
        for claim in step.verdict.claims:
            for lost in self._of_run(step.interval, claim.run):
                if _may_have_made(lost, step):
                    return lost.path
        return ""

    def _of_run(self, interval: Interval, run: Run) -> list[_LostInput]:
        if (interval, run) not in self._found:
            self._found[interval, run] = [
                _LostInput(path, pipeline)
                for pipeline in self._pipelines(run)
                for path in pipeline.paths
                if self._was_unstored_input(path, pipeline, interval) and _is_gone(path)
            ]
        return self._found[interval, run]

    def _pipelines(self, run: Run) -> list[Pipeline]:
        return list(pipelines(run.text, self._joined.workspace.directory))

    def _was_unstored_input(self, path: str, pipeline: Pipeline, interval: Interval) -> bool:
        root = interval.row.root
        if pipeline.program in _REMOVERS or path == root:
            return False
        if not is_within(path, root):
            return pipeline.program in _COPIERS and not self._is_scratch(path, pipeline)
        try:
            state = interval.row.store.state(interval.earlier, os.path.relpath(path, root))
        except DamagedCheckpointsError:
            return True  # nothing shows that it can be put back
        return state.kind in ("unstored", "unknown")

    def _is_scratch(self, path: str, pipeline: Pipeline) -> bool:
        """Whether the agent may have made it, as in `sort a > /tmp/a && mv /tmp/a a`."""
        if os.path.realpath(path) in self._joined.evidence.clues:
            return True
        return self._first_named_by[path] != pipeline

    @cached_property
    def _first_named_by(self) -> dict[str, Pipeline]:
        runs = [run for turn in self._joined.evidence.turns for run in turn.runs]
        first: dict[str, Pipeline] = {}
        for run in sorted(runs, key=lambda run: run.started):
            for pipeline in self._pipelines(run):
                for path in pipeline.paths:
                    first.setdefault(path, pipeline)
        return first


def _is_gone(path: str) -> bool:
    return not os.path.lexists(path) and next(glob.iglob(path), None) is None


def _may_have_made(lost: _LostInput, step: Step) -> bool:
    program, paths = lost.pipeline
    if program in _COPIERS:
        return _is_copy(step, lost.path, target=paths[-1])
    is_new = step.transition.before.kind == "absent"
    return is_new and (program in _UNPACKERS or step.path in paths)


def _is_copy(step: Step, source: str, target: str) -> bool:
    if step.path == target:
        return True
    if not is_within(step.path, target):
        return False
    interval = step.interval
    folder = interval.changes.get(os.path.relpath(target, interval.row.root))
    if folder and not folder.before.is_directory:
        return True  # the target is the source under a new name
    top = os.path.relpath(step.path, target).split("/")[0]
    return fnmatchcase(top, os.path.basename(source))
