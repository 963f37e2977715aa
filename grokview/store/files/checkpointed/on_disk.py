"""Describes a path on the disk as a checkpoint would, for the time after the last one."""

import os
import stat

from grokview.store.checkpoints.marks import PathState
from grokview.store.disk.paths import is_reached_directly

LARGEST_READ = 256 << 20  # bytes; a plan holds its files in memory


def state_on_disk(path: str) -> PathState:
    if not is_reached_directly(path):
        return PathState("absent")
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return PathState("absent")
    except OSError:
        return PathState("unstored", reason="unreadable")
    mode = stat.S_IMODE(status.st_mode)
    if stat.S_ISDIR(status.st_mode):
        return PathState("directory", mode=mode, is_directory=True)
    if stat.S_ISLNK(status.st_mode):
        return PathState("link")
    if not stat.S_ISREG(status.st_mode):
        return PathState("unstored", reason="special")
    if status.st_size > LARGEST_READ:
        return PathState("unstored", size=status.st_size, reason="too_large")
    return PathState("file", mode=mode, size=status.st_size)
