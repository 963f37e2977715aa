"""Telling whether a file has changed, without reading it."""

import os
from pathlib import Path
from typing import NamedTuple


class Stamp(NamedTuple):
    inode: int
    size: int
    modified_ns: int


def stamp(path: Path | str) -> Stamp | None:
    try:
        status = os.stat(path)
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


def target_stamp(path: Path) -> ChangeStamp | None:
    """The same, for the file that a link leads to."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return ChangeStamp(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
