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
        return cwd == self.directory or (_is_local(cwd) and os.path.realpath(cwd) == self._real)

    def contains(self, cwd: str) -> bool:
        if not _is_local(cwd):
            return False
        real = os.path.realpath(cwd)
        if real == self._real or real in self.checkouts:
            return True
        if not any(is_within(real, checkout) for checkout in self.checkouts):
            return False
        return find_checkout(real) in (*self.checkouts, None)  # not a repository inside ours


def current_project() -> Project:
    try:
        return Project(os.getcwd())
    except OSError:  # the directory has been deleted
        return Project(os.environ.get("PWD", "/"))


def _is_local(cwd: str) -> bool:
    return os.path.isabs(cwd) and "\0" not in cwd


def _shared_git_directory(checkout: Path) -> Path:
    git = checkout / ".git"
    if pointer := _first_line(git).removeprefix("gitdir:").strip():
        git = checkout / pointer
    return Path(os.path.realpath(git / _first_line(git / "commondir")))


def _first_line(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes()).partition("\n")[0].strip()
    except OSError:
        return ""
