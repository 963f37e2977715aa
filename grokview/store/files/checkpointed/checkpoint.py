"""One checkpoint, as versions of files."""

import contextlib
from functools import cached_property, partial

from grokview.store.checkpoints.marks import DamagedCheckpointsError, Mark, PathState
from grokview.store.disk.states import ABSENT
from grokview.store.files.checkpointed.intervals import Row, is_stored
from grokview.store.model.changes import Version


class Checkpoint:
    def __init__(self, row: Row, mark: Mark, origin: str, is_exact: bool) -> None:
        """It is exact if it was taken at the very moment that is asked about."""
        self.mark = mark
        self.is_exact = is_exact
        self.store = row.store
        self._root = row.root
        self._origin = origin

    @cached_property
    def tree(self) -> dict[str, PathState]:
        """All that it has, by real path."""
        tree = self.store.tree(self.mark)
        return {f"{self._root}/{name}": state for name, state in tree.items()}

    @property
    def files(self) -> list[str]:
        with contextlib.suppress(DamagedCheckpointsError):  # then other records have to do
            return [path for path, state in self.tree.items() if state.kind in ("file", "link")]
        return []

    @property
    def unstored(self) -> dict[str, PathState]:
        return {path: state for path, state in self.tree.items() if state.kind == "unstored"}

    def version(self, path: str) -> Version | None:
        """Return None for a file that was not stored."""
        if not path.startswith(f"{self._root}/"):
            return None
        try:
            state = self.store.state(self.mark, path.removeprefix(f"{self._root}/"))
        except DamagedCheckpointsError:
            return None
        if state.kind in ("file", "link"):
            load = partial(self.store.file_state, state)
            return Version("checkpoint", self._origin, True, load, self.is_exact)
        if is_stored(state):
            return Version("checkpoint", self._origin, False, lambda: ABSENT, self.is_exact)
        return None
