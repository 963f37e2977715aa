"""Spares a search the listing of another tool's store, while nothing in it has changed.

Listing needs a parser, and takes as long as all the rest of a search. Looking at stamps does not.
"""

import contextlib
import json
import os
import time
import zlib
from pathlib import Path
from typing import NamedTuple

from grokview.store.disk import writing
from grokview.store.model.session import Session
from grokview.store.sources.foreign.scans import Versions

_SETTLED_SECONDS = 2  # a file that changed since then may change again, and keep its time
_UNLISTED_FOLDER = "tool-results"  # it can hold thousands of files, none of which a listing reads


class Basis(NamedTuple):
    """All that a listing depends on."""

    root: Path
    names: tuple[str, ...]  # the starts of the names in `root` that it reads, all the way down
    settings: str
    oldest: float  # a session that was last active before this is not listed


class KeptVersions:
    """Make it before listing, so that it can tell what changed meanwhile."""

    def __init__(self, file: Path, basis: Basis) -> None:
        self._file = file
        self._basis = basis
        self._began = time.time()

    def load(self) -> Versions | None:
        """Return what was kept, if listing again would give the same."""
        basis = self._basis
        try:
            settings, mark, rows, bounds = json.loads(zlib.decompress(self._file.read_bytes()))
            sessions = [(Session(*facts), version) for facts, version in rows]
            versions = Versions(sessions, frozenset(bounds))
            if settings != basis.settings or mark != _mark(_statuses(basis)):
                return None
        except (OSError, zlib.error, ValueError, TypeError):
            return None
        times = [session.updated_at for session, _ in sessions if not session.is_subagent]
        return versions if all(moment >= basis.oldest for moment in times) else None

    def keep(self, versions: Versions) -> None:
        with contextlib.suppress(OSError):
            self._file.unlink(missing_ok=True)
            if not versions.sessions:
                return
            statuses = _statuses(self._basis)
            latest = max(max(status.st_mtime, status.st_ctime) for status in statuses)
            if latest > self._began - _SETTLED_SECONDS:
                return
            bounds = sorted(versions.hidden_by)
            stored = json.dumps([self._basis.settings, _mark(statuses), versions.sessions, bounds])
            writing.make_private_directory(self._file.parent)
            writing.replace(self._file, zlib.compress(stored.encode()))


def _mark(statuses: list[os.stat_result]) -> int:
    """Names are left out: to add, remove or rename a file is to change its folder."""
    stamps = [(each.st_ino, each.st_size, each.st_mtime_ns, each.st_ctime_ns) for each in statuses]
    return hash(tuple(stamps))


def _statuses(basis: Basis) -> list[os.stat_result]:
    found = [os.stat(basis.root)]
    for name in os.listdir(basis.root):
        if name.startswith(basis.names):
            path = f"{basis.root}/{name}"
            found.append(os.stat(path))
            if os.path.isdir(path):
                found += _statuses_below(path)
    return found


def _statuses_below(folder: str) -> list[os.stat_result]:
    found = []
    # Relative to an open directory, the kernel has far less of each path to walk.
    with writing.opened(folder, os.O_RDONLY) as base, os.scandir(base) as children:
        for child in children:
            found.append(child.stat())
            if child.is_dir(follow_symlinks=False) and child.name != _UNLISTED_FOLDER:
                found += _statuses_below(f"{folder}/{child.name}")
    return found
