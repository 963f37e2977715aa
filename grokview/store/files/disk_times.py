"""What the disk's own times say: whether a path is as it was at some time."""

import os
from collections.abc import Callable

CLOCK_TICK = 0.02  # seconds by which a file's times may lag
COARSE_TICK = 2.0  # seconds, on file systems that keep no fractions


def is_missing(path: str) -> bool:
    """Whether nothing is at a path. One that may not be looked at is not missing."""
    try:
        os.lstat(path)
    except PermissionError:
        return False
    except OSError:
        return True
    return False


class DiskTimes:
    def __init__(self, root: str, time: float) -> None:
        self._root = root
        self._time = time
        self._directories: dict[str, os.stat_result] = {}

    def may_have_changed(self, path: str) -> bool:
        """Whether a path may have been written, made, moved or removed since the time."""
        while is_missing(path):
            path = os.path.dirname(path)  # removing it would have changed that
        try:
            return self._is_later(os.lstat(path)) or self._any_above(path, self._was_moved)
        except OSError:
            return True

    def may_have_come_in_a_directory(self, path: str) -> bool:
        """Whether a directory above a path may have been moved there, and changed afterwards."""
        try:
            return self._any_above(path, self._may_have_been_moved)
        except OSError:
            return False  # it is not there

    def _is_later(self, status: os.stat_result) -> bool:
        # Programs can set the modification time, but not the time of the last change.
        latest = max(status.st_mtime, status.st_ctime)
        if status.st_ctime_ns % 10**9 == 0:
            latest += COARSE_TICK
        return latest > self._time

    def _any_above(self, path: str, is_so: Callable[[str], bool]) -> bool:
        directory = os.path.dirname(path)
        while len(directory) > len(self._root):
            if is_so(directory):
                return True
            directory = os.path.dirname(directory)
        return False

    def _was_moved(self, directory: str) -> bool:
        """Moving a directory changes neither its modification time nor the times inside it."""
        status = self._status(directory)
        return self._is_later(status) and status.st_ctime_ns > status.st_mtime_ns

    def _may_have_been_moved(self, directory: str) -> bool:
        parent = os.path.dirname(directory)
        return self._is_later(self._status(directory)) and self._is_later(self._status(parent))

    def _status(self, directory: str) -> os.stat_result:
        if directory not in self._directories:
            self._directories[directory] = os.lstat(directory)
        return self._directories[directory]
