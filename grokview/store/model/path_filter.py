"""Which files a request is about, going by the paths that the user gave."""

import os
from collections.abc import Iterable

from grokview.store.disk.paths import is_within
from grokview.store.disk.places import StrPath
from grokview.store.model.errors import UsageError
from grokview.store.model.workspace import Workspace


class PathFilter:
    """Each path is a file or a directory: absolute, or from the session's directory."""

    def __init__(self, workspace: Workspace, paths: Iterable[StrPath]) -> None:
        self.given = [os.fspath(path) for path in paths]
        if "" in self.given:
            raise UsageError("A path is empty. Name a file or a directory.")
        self._workspace = workspace
        self._wanted = {spelling for path in self.given for spelling in self._spellings(path)}

    def _spellings(self, path: str) -> set[str]:
        """A link stands for itself, and for what it leads to."""
        spelled = os.path.normpath(self._workspace.spelled_here(path))
        directory, name = os.path.split(spelled)
        itself = os.path.join(self._workspace.resolve(directory), name)
        return {spelled, itself, self._workspace.resolve(path)}

    def matches(self, path: str) -> bool:
        """Whether a file is wanted. If no paths were given, every file is."""
        absolute = os.path.normpath(os.path.join(self._workspace.directory, path))
        return not self.given or any(is_within(absolute, wanted) for wanted in self._wanted)
