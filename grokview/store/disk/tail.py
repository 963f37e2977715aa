"""The lines that are added to a file."""

import os

from grokview.store.disk.posix import read_at


class Tail:
    def __init__(self, path: str, most_bytes: int) -> None:
        """Of more than `most_bytes` that are new, only the last are read."""
        self._path = path
        self._most_bytes = most_bytes
        self._inode = 0
        self._size = 0
        self._offset = 0  # after the last whole line that was returned

    def read(self) -> bytes:
        """Return the lines since the last call. The first may lack its start; the last is whole."""
        try:
            status = os.stat(self._path)
            if status.st_ino != self._inode or status.st_size < self._size:
                self._offset = 0
            elif status.st_size == self._size:
                return b""
            start = max(self._offset, status.st_size - self._most_bytes)
            with open(self._path, "rb", buffering=0) as file:
                added = read_at(file.fileno(), start, status.st_size - start)
        except (OSError, ValueError):
            return b""
        whole = added.rfind(b"\n") + 1
        self._inode = status.st_ino
        self._size = status.st_size
        self._offset = start + whole
        return added[:whole]
