"""A fresh look at one folder: what is in it, and which of that is to be stored."""

import contextlib
import os
import stat
import time
from typing import Literal

from grokview.store.checkpoints import stat_cache
from grokview.store.checkpoints.layout import is_git_name
from grokview.store.checkpoints.stat_cache import ITSELF, REPOSITORY, STAMP, Folder, split
from grokview.store.disk.posix import lstat_in

Reason = Literal["too_large", "ignored", "unreadable", "special"]


class Listing:
    def __init__(self, root: bytes, path: bytes, known: Folder | None) -> None:
        self.path = path
        self.entries: dict[bytes, os.stat_result] = {}
        self.ignored = set(split(known.ignored)) if known else set()
        self.left_out: dict[bytes, Reason] = {}
        self.stored_ignored = 0
        self.arrived = 0  # the ctime of a folder, this or one above, that is new in its place
        self._known_stamps = known.stamps_by_name() if known else {}
        seen_at = time.time_ns()
        self.itself, self.is_repository = self._read(root + path)
        self._stamps = {
            name: stat_cache.stamp_to_keep(status, seen_at)
            for name, status in {ITSELF: self.itself, **self.entries}.items()
        }
        self.ignored &= self.entries.keys()

    def _read(self, path: bytes) -> tuple[os.stat_result, bool]:
        """Fill `entries`. Return the folder's own status, and whether it has a `.git`."""
        folder = stat_cache.open_folder(path)
        try:
            itself = os.fstat(folder)  # first, so that a name added meanwhile shows next time
            names = sorted(map(os.fsencode, os.listdir(folder)))
            for name in names:
                if not is_git_name(name):
                    with contextlib.suppress(FileNotFoundError):
                        self.entries[name] = lstat_in(folder, name)
        finally:
            os.close(folder)
        return itself, b".git" in names

    @property
    def rules(self) -> bytes:
        ignore_file = self._stamps.get(b".gitignore", b"")
        return REPOSITORY + ignore_file if self.is_repository else ignore_file

    @property
    def changed_at(self) -> int:
        """The latest time at which the folder can have lost a name."""
        return max(self.itself.st_ctime_ns, self.arrived)

    @property
    def is_new_here(self) -> bool:
        """Whether the folder was made, or moved here with files whose own times are old."""
        known = self._known_stamps.get(ITSELF)
        return known is None or STAMP.unpack(known)[1] != self.itself.st_ino

    def new_names(self) -> list[bytes]:
        """Return those that git has not been asked about. A rule may be for directories only."""
        return [name for name in self.entries if not self._had_same_type(name)]

    def _had_same_type(self, name: bytes) -> bool:
        known = self._known_stamps.get(name)
        if known is None:
            return False
        return stat.S_ISDIR(STAMP.unpack(known)[0]) == stat.S_ISDIR(self.entries[name].st_mode)

    def is_unchanged(self, name: bytes) -> bool:
        return self._known_stamps.get(name) == stat_cache.stamp_of(self.entries[name])

    def as_folder(self) -> Folder:
        folder = Folder(self.path, b"\0".join(self._stamps), b"".join(self._stamps.values()))
        unwalked = [name for name in self.left_out if stat.S_ISDIR(self.entries[name].st_mode)]
        folder.unwalked = b"\0".join(unwalked)
        folder.ignored = b"\0".join(sorted(self.ignored))
        folder.rules = self.rules
        kept = [status for name, status in self.entries.items() if name not in self.left_out]
        folder.stored_bytes = sum(status.st_size for status in kept if stat.S_ISREG(status.st_mode))
        folder.stored_ignored = self.stored_ignored
        folder.is_partial = bool(self.ignored or self.left_out)
        return folder
