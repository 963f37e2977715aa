"""What the disk's own times say: whether a path is as it was at some time."""

import os

_COARSE_TICK = 2.0  # seconds, on file systems that keep no fractions


class DiskTimes:
    def __init__(self, root: str, time: float) -> None:
        self._root = root
        self._time = time
        self._moved: dict[str, bool] = {}

    def may_have_changed(self, path: str) -> bool:
        """Whether a path may have been written, made, moved or removed since the time."""
        directory = os.path.dirname(path)
        try:
            status = os.lstat(path)
        except OSError:
            return self.may_have_changed(directory)  # removing it would have changed that
        return self._is_later(status) or self._was_moved(directory)

    def _is_later(self, status: os.stat_result) -> bool:
        # Programs can set the modification time, but not the time of the last change.
        latest = max(status.st_mtime, status.st_ctime)
        if status.st_ctime_ns % 10**9 == 0:
            latest += _COARSE_TICK
        return latest > self._time

    def _was_moved(self, directory: str) -> bool:
        """Moving a directory leaves the times of all that is in it, and its own of writing."""
        if len(directory) <= len(self._root):
            return False
        if directory not in self._moved:
            status = os.lstat(directory)
            is_moved = self._is_later(status) and status.st_ctime_ns > status.st_mtime_ns
            self._moved[directory] = is_moved or self._was_moved(os.path.dirname(directory))
        return self._moved[directory]
