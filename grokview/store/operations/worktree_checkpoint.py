"""Gives a new worktree exactly the files of a checkpoint."""

import os
import shutil
from pathlib import Path

from grokview.store.checkpoints.marks import DamagedCheckpointsError, PathState
from grokview.store.disk.paths import is_real_directory, is_within
from grokview.store.disk.states import read_in_place
from grokview.store.files.checkpointed.caveats import unstored_by_reason
from grokview.store.files.checkpointed.checkpoint import Checkpoint
from grokview.store.model.phrases import some_of


class CheckpointLayer:
    """`tree` is a fresh checkout, and `top` the checkout that the checkpoint is of."""

    def __init__(self, checkpoint: Checkpoint, top: str, tree: Path) -> None:
        self._checkpoint = checkpoint
        self._top = top
        self._tree = str(tree)
        self._missing: dict[str, PathState] = {}
        self._damaged: list[str] = []

    def lay(self) -> list[str]:
        """Return the warnings."""
        states = self._checkpoint.tree
        self._remove_others(self._top, states)
        for path, state in states.items():
            if state.kind == "directory":
                os.makedirs(self._target(path), exist_ok=True)
            elif state.kind == "unstored":
                self._lay_unstored(path, state)
            else:
                self._lay_file(path, state)
        # Last, since a mode may forbid writing.
        for path, state in reversed(states.items()):
            if state.kind == "directory" and state.mode is not None:
                os.chmod(self._target(path), state.mode)
        return self._warnings()

    def _target(self, path: str) -> str:
        return self._tree + path.removeprefix(self._top)

    def _remove_others(self, directory: str, states: dict[str, PathState]) -> None:
        """Remove what the commit has, and the checkpoint has not or has as another kind."""
        for name in os.listdir(self._target(directory)):
            path = f"{directory}/{name}"
            target = self._target(path)
            state = states.get(path)
            is_directory = is_real_directory(target)
            if state and state.is_directory == is_directory:
                if state.kind == "directory":
                    self._remove_others(path, states)
            elif is_directory:
                shutil.rmtree(target)
            elif name != ".git":
                os.unlink(target)

    def _lay_file(self, path: str, state: PathState) -> None:
        target = Path(self._target(path))
        try:
            stored = self._checkpoint.store.file_state(state)
        except DamagedCheckpointsError:
            if not self._copy_if_unchanged(path, state):
                self._damaged.append(os.path.relpath(path, self._top))
            return
        if stored == read_in_place(target) or stored.data is None:
            return
        target.unlink(missing_ok=True)
        if stored.is_link:
            os.symlink(stored.data, target)
            return
        target.touch(0o600)
        target.write_bytes(stored.data)
        target.chmod(stored.mode or 0)

    def _lay_unstored(self, path: str, state: PathState) -> None:
        if state.reason != "too_large" or not self._copy_if_unchanged(path, state):
            self._missing[path] = state

    def _copy_if_unchanged(self, path: str, state: PathState) -> bool:
        target = Path(self._target(path))
        try:
            is_own = is_within(os.path.realpath(os.path.dirname(path)), self._top)
            if state.is_directory or not is_own or os.lstat(path).st_ctime_ns != state.ctime_ns:
                return False
            target.unlink(missing_ok=True)
            shutil.copy2(path, target, follow_symlinks=False)
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            return False
        return True

    def _warnings(self) -> list[str]:
        warnings = [
            f"No checkpoint stored these, since they were {why}, so the worktree has only what "
            f"was committed of them: {names}."
            for why, names in unstored_by_reason(self._missing, self._top).items()
        ]
        if self._damaged:
            warnings.append(
                "The checkpoint's copies of these are damaged, so the worktree has only what was "
                f"committed of them: {some_of(self._damaged)}."
            )
        return warnings
