"""The files that a file's lines may have come from: in other checkouts, or by a move or a copy."""

import contextlib
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property

from grokview.store.disk.paths import find_checkout, is_within
from grokview.store.files.blame.events import Copy, Touched
from grokview.store.files.blame.prints import Prints, digest
from grokview.store.model.errors import StoreError
from grokview.store.model.project import Project


class RelatedFiles:
    def __init__(self, project: Project, cwds: set[str], touched: list[Touched]) -> None:
        """`cwds` are the directories of the project's own sessions."""
        self._project = project
        self._touched = touched
        self._copies = {copy for known in touched for copy in known.copies}
        self._targets = {copy.target for copy in self._copies}
        self._checkouts = sorted(self._find_checkouts(cwds), key=len, reverse=True)

    def _find_checkouts(self, cwds: set[str]) -> set[str]:
        """Return the project's checkouts, with those that have gone or are clones of it."""
        live = self._project.checkouts
        if not live:
            return set()
        directories = {os.path.realpath(cwd) for cwd in cwds if "\0" not in cwd}
        outside = (one for one in directories if not any(is_within(one, top) for top in live))
        return {*live, *map(self._top_of, outside)}

    def _top_of(self, cwd: str) -> str:
        """A session may have begun below the top of a worktree that has since been removed."""
        if os.path.isdir(cwd):
            return find_checkout(cwd) or cwd
        parts = cwd.split("/")
        for depth in range(2, len(parts)):
            if os.path.isdir(os.path.join(self._project.root, *parts[depth:])):
                return "/".join(parts[:depth])
        return cwd

    def siblings(self, path: str) -> list[str]:
        """Return the same file in each other checkout in which a session touched it."""
        own = next((top for top in self._checkouts if is_within(path, top)), None)
        if own is None:
            return []
        others = (top + path.removeprefix(own) for top in self._checkouts if top != own)
        return sorted(other for other in others if other in self._contents)

    def twins(self, path: str, states: Iterable[Prints]) -> list[str]:
        """Return the other files that have held just the lines of one of these states."""
        wanted = {digest(prints) for prints in states if prints}
        return sorted(
            other
            for other, contents in self._contents.items()
            if other != path and any(one in joined for joined in contents for one in wanted)
        )

    def copies_to(self, path: str) -> list[Copy]:
        """Return the commands that may have put another file at this path, each with that file."""
        return [
            Copy(copy.time, source, path)
            for copy in self._copies
            if is_within(path, copy.target)
            for source in _sources(copy, path)
            if source != path and (source in self._contents or self._is_a_target(source))
        ]

    def _is_a_target(self, path: str) -> bool:
        return path in self._targets or os.path.dirname(path) in self._targets

    @cached_property
    def _contents(self) -> dict[str, list[bytes]]:
        contents = defaultdict(list)
        for known in self._touched:
            for path, digests in known.contents.items():
                contents[path].append(digests)
        return dict(contents)

    def may_have_come_from(self, path: str, twin: str, time: float) -> bool:
        """Whether a file can be a move or a copy of one that has had its lines since that time.

        It cannot if it was there before. Then the agent's file is the copy.
        """
        from grokview.store.disk.posix import birth_time
        from grokview.store.files.git import Repository

        if os.path.lexists(twin):
            born_at = birth_time(path) if os.path.lexists(path) else None
            if born_at is None or born_at < time:
                return False
        if self._project.checkouts:
            git = Repository(self._project.root)
            with contextlib.suppress(StoreError):
                return path not in git.tree(git.commit_at(time))
        return True


def _sources(copy: Copy, path: str) -> Iterator[str]:
    """The target may be the new name, or a directory that the source was put in."""
    below = path.removeprefix(copy.target)
    yield copy.source + below
    directory, name = os.path.split(copy.source)
    if below and fnmatchcase(below.split("/")[1], name):
        yield directory + below
