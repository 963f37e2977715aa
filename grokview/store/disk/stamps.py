"""Telling whether a file has changed, without reading it."""

import os
from pathlib import Path
from typing import NamedTuple

from grokview.store.disk.posix import stat_in


class Stamp(NamedTuple):
    inode: int
    size: int
    modified_ns: int


def stamp(path: Path | str, directory: int | None = None) -> Stamp | None:
    """With an open `directory`, the path starts from that."""
    try:
        status = os.stat(path) if directory is None else stat_in(directory, str(path))
    except (OSError, ValueError):
        return None
    return Stamp(status.st_ino, status.st_size, status.st_mtime_ns)


class ChangeStamp(NamedTuple):
    inode: int
    size: int
    written_ns: int
    changed_ns: int


def change_stamp(path: str) -> ChangeStamp | None:
    """Return something that changes whenever the file or link at a path does."""
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return ChangeStamp(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
