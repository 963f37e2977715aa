"""Walks a workspace, and lists each folder that has changed. No file is read yet."""

import errno
import os
import stat
from collections import defaultdict
from typing import TYPE_CHECKING, NamedTuple

from grokview.store.checkpoints.deadline import Deadline
from grokview.store.checkpoints.listing import Listing, Reason
from grokview.store.checkpoints.problems import TooLargeError
from grokview.store.checkpoints.stat_cache import Folder, open_folder
from grokview.store.disk.config import CheckpointSettings

if TYPE_CHECKING:
    from grokview.store.checkpoints.ignoring import Ignores

KB = 2**10
MB = 2**20

_MOST_IGNORED_FILES = 2000  # beyond these, only those whose names begin with a dot are stored
_LARGEST_FILE_MB = 512  # SQLite takes no value much larger
_GONE = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP)


class _Visit(NamedTuple):
    path: bytes
    repository: bytes  # the folder whose git decides what is ignored here
    has_new_rules: bool
    arrived: int


class Survey:
    def __init__(
        self,
        root: bytes,
        own_folders: set[bytes],
        known: dict[bytes, Folder],
        limits: CheckpointSettings,
        deadline: Deadline,
    ) -> None:
        """`own_folders` are grok's and ours, and are not walked. Paths end in a slash."""
        self.listings: dict[bytes, Listing] = {}
        self.unreached = set(known)  # in the end, those that have gone or are no longer walked
        self.largest_file = int(min(limits.max_file_mb, _LARGEST_FILE_MB) * MB)
        self._root = root
        self._own_folders = own_folders
        self._known = known
        self._limits = limits
        self._deadline = deadline
        self._ignores: dict[bytes, Ignores] = {}
        self._files = 0
        self._bytes = 0
        self._stored_ignored = sum(folder.stored_ignored for folder in known.values())

    def walk(self, stale: set[bytes], doubted: set[bytes]) -> None:
        """List the stale folders and all that is new. Ask git again about the doubted ones."""
        level = [_Visit(b"", repository=b"", has_new_rules=False, arrived=0)]
        while level:
            # One level at a time, so that git is started once for many folders.
            reached = [self._look(visit, stale, doubted) for visit in level]
            visits = [visit for visit in reached if visit]
            self._ask_git(visits, doubted)
            level = [below for visit in visits for below in self._finish(visit)]

    def _look(self, visit: _Visit, stale: set[bytes], doubted: set[bytes]) -> _Visit | None:
        """List a folder if need be. Return the visit as what is there changes it."""
        path = visit.path
        known = self._known.get(path)
        if known and not (visit.has_new_rules or visit.arrived or path in stale or path in doubted):
            self._count(files=known.names.count(b"\0"))
            return visit._replace(repository=path) if known.is_repository else visit
        self._deadline.check()
        try:
            listing = Listing(self._root, path, known)
        except OSError as error:
            if path and error.errno in _GONE:
                return None
            raise
        self.listings[path] = listing
        self._count(files=len(listing.entries))
        listing.arrived = visit.arrived
        if listing.is_new_here:
            listing.arrived = max(visit.arrived, listing.itself.st_ctime_ns)
        return _Visit(
            path,
            repository=path if listing.is_repository else visit.repository,
            has_new_rules=visit.has_new_rules or not known or known.rules != listing.rules,
            arrived=listing.arrived,
        )

    def _ask_git(self, visits: list[_Visit], doubted: set[bytes]) -> None:
        asked: defaultdict[bytes, dict[bytes, tuple[Listing, bytes]]] = defaultdict(dict)
        for visit in visits:
            listing = self.listings.get(visit.path)
            if listing is None:
                continue
            asks_all = visit.has_new_rules or visit.path in doubted
            folder = visit.path.removeprefix(visit.repository)
            names = list(listing.entries) if asks_all else listing.new_names()
            for name in names:
                listing.ignored.discard(name)
                asked[visit.repository][folder + name] = (listing, name)
        for repository, entries in asked.items():
            self._deadline.check()
            for path in self._ignores_of(repository).among(list(entries)) & entries.keys():
                listing, name = entries[path]
                listing.ignored.add(name)

    def _ignores_of(self, repository: bytes) -> "Ignores":
        from grokview.store.checkpoints.ignoring import Ignores  # most changes add no name

        if repository not in self._ignores:
            self._ignores[repository] = Ignores(self._root + repository, self._deadline)
        return self._ignores[repository]

    def _finish(self, visit: _Visit) -> list[_Visit]:
        """Return the visits to a folder's subfolders."""
        self.unreached.discard(visit.path)
        if listing := self.listings.get(visit.path):
            self._choose(listing)
            folder = listing.as_folder()
        else:
            folder = self._known[visit.path]
        self._count(size=folder.stored_bytes)
        return [visit._replace(path=visit.path + name + b"/") for name in folder.subfolders()]

    def _choose(self, listing: Listing) -> None:
        """Decide which of a folder's entries are left out."""
        if known := self._known.get(listing.path):
            self._stored_ignored -= known.stored_ignored
        for name in listing.entries:
            if reason := self._why_left_out(listing, name):
                listing.left_out[name] = reason
            elif name in listing.ignored:
                listing.stored_ignored += 1
                self._stored_ignored += 1

    def _why_left_out(self, listing: Listing, name: bytes) -> Reason | None:
        status = listing.entries[name]
        if stat.S_ISDIR(status.st_mode):
            path = self._root + listing.path + name + b"/"
            if name in listing.ignored or path in self._own_folders:
                return "ignored"
            return None if _can_walk(path) else "unreadable"
        if not stat.S_ISREG(status.st_mode) and not stat.S_ISLNK(status.st_mode):
            return "special"
        if name in listing.ignored:
            has_room = self._stored_ignored < _MOST_IGNORED_FILES or name.startswith(b".")
            if not has_room or status.st_size > self._limits.max_ignored_file_kb * KB:
                return "ignored"
        return "too_large" if status.st_size > self.largest_file else None

    def _count(self, files: int = 0, size: int = 0) -> None:
        self._files += files
        self._bytes += size
        limits = self._limits
        if self._files > limits.max_workspace_files:
            raise _too_large(f"{limits.max_workspace_files:,} files", "max_workspace_files")
        if self._bytes > limits.max_workspace_mb * MB:
            raise _too_large(f"{limits.max_workspace_mb:g} MB", "max_workspace_mb")
        if self._bytes > limits.max_total_mb * MB:  # pruning might only throw the copy away
            raise _too_large(f"{limits.max_total_mb:g} MB", "max_total_mb")


def _can_walk(path: bytes) -> bool:
    try:
        os.close(open_folder(path + b"."))  # this takes the rights both to enter and to list
    except OSError:
        return False
    return True


def _too_large(amount: str, setting: str) -> TooLargeError:
    return TooLargeError(
        f"The workspace holds more than {amount}, so it gets no checkpoints. "
        f"Have git ignore what is generated, or raise `{setting}` in config.toml."
    )
