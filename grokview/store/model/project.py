"""A project: a git repository with its worktrees, or else one directory."""

import os
from functools import cached_property
from pathlib import Path

from grokview.store.disk.paths import find_checkout, is_within


class Project:
    def __init__(self, directory: str) -> None:
        self.directory = directory
        self._real = os.path.realpath(directory)
        self._checkout = find_checkout(self._real)

    @property
    def root(self) -> str:
        return self._checkout or self.directory

    @cached_property
    def checkouts(self) -> frozenset[str]:
        """The real paths of the repository's main checkout and of its worktrees."""
        if self._checkout is None:
            return frozenset()
        shared = _shared_git_directory(Path(self._checkout))
        found = {self._checkout}
        if shared.name == ".git":
            found.add(str(shared.parent))
        for pointer in shared.glob("worktrees/*/gitdir"):
            if target := _first_line(pointer):
                found.add(os.path.realpath((pointer.parent / target).parent))
        return frozenset(found)

    def is_here(self, cwd: str) -> bool:
        """Whether `cwd` is the very directory that this project was found from."""
        if cwd == self.directory:
            return True
        return _is_local(cwd) and os.path.realpath(cwd) == self._real

    def contains(self, cwd: str) -> bool:
        if not _is_local(cwd):
            return False
        real = os.path.realpath(cwd)
        if real == self._real or real in self.checkouts:
            return True
        if not any(is_within(real, checkout) for checkout in self.checkouts):
            return False
        nearest = find_checkout(real)  # it may be another repository, inside ours
        return nearest is None or nearest in self.checkouts


def current_project() -> Project:
    try:
        return Project(os.getcwd())
    except OSError:  # the directory has been deleted
        return Project(os.environ.get("PWD", "/"))


def _is_local(cwd: str) -> bool:
    """Whether it could be a path on this machine, unlike one that Windows recorded."""
    return os.path.isabs(cwd) and "\0" not in cwd


def _shared_git_directory(checkout: Path) -> Path:
    """Return the `.git` folder that all of a repository's worktrees share."""
    git = checkout / ".git"
    if pointer := _first_line(git).removeprefix("gitdir:").strip():
        git = checkout / pointer
    return Path(os.path.realpath(git / _first_line(git / "commondir")))


def _first_line(path: Path) -> str:
    try:
        text = os.fsdecode(path.read_bytes())
    except OSError:
        return ""
    line, _, _ = text.partition("\n")
    return line.strip()
