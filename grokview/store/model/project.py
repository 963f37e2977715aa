"""A project: a git repository with its worktrees, or else one directory."""

import os
import re
from functools import cached_property
from pathlib import Path

from grokview.store.disk.paths import find_checkout, is_within

# Of git's config file.
_REMOTE_SECTION = r"(?ms)^\s*\[remote\b(.*?)(?=^\s*\[|\Z)"
_URL_SETTING = r'(?m)^\s*url\s*=\s*"?([^"\n]+)'


class Project:
    def __init__(self, directory: str) -> None:
        self.directory = directory
        self._real = os.path.realpath(directory)
        self._checkout = find_checkout(self._real)

    @property
    def root(self) -> str:
        return self._checkout or self.directory

    @property
    def main_root(self) -> str:
        """The root of the main checkout, which is the same from each of its worktrees."""
        if self._checkout is None:
            return self._real
        shared = _shared_git_directory(Path(self._checkout))
        return str(shared.parent) if shared.name == ".git" else self._checkout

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

    def has_remote(self, url: str) -> bool:
        """Whether the repository has this remote, under whichever protocol and user name."""
        return _host_and_path(url) in self._remotes

    @cached_property
    def _remotes(self) -> frozenset[str]:
        sections = re.findall(_REMOTE_SECTION, self._git_file("config"))
        urls = re.findall(_URL_SETTING, "\n".join(sections))
        return frozenset(_host_and_path(url) for url in urls)

    def branch_was_at(self, branch: str, commit: str) -> bool:
        """Whether the repository's log of this branch has the commit."""
        if not branch or not commit or ".." in branch:
            return False
        return commit in self._git_file(f"logs/refs/heads/{branch}").split()

    def _git_file(self, name: str) -> str:
        if self._checkout is None:
            return ""
        return _text(_shared_git_directory(Path(self._checkout)) / name)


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


def _host_and_path(url: str) -> str:
    """Return `host/me/shop` for both `git@host:me/shop.git` and `https://host/me/shop`."""
    _, _, address = url.strip().rpartition("://")
    _, _, address = address.rpartition("@")
    return address.replace(":", "/").rstrip("/").removesuffix(".git")


def _first_line(path: Path) -> str:
    line, _, _ = _text(path).partition("\n")
    return line.strip()


def _text(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes())
    except (OSError, ValueError):  # a name from a session may hold a NUL
        return ""
