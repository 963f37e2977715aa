"""Telling whether a file has changed, without reading it."""

import os
from pathlib import Path

Stamp = tuple[int, int, int]  # inode, size, modification time


def stamp(path: Path | str, directory: int | None = None) -> Stamp | None:
    try:
        status = os.stat(path, dir_fd=directory)
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
