"""What has been read of each file, for as long as the file is the same."""

import contextlib
import os
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from grokview.store.disk import writing
from grokview.store.disk.stamps import ChangeStamp, change_stamp

_T = TypeVar("_T")

_WORTH_KEEPING = 2 << 20  # bytes, in the files that have been read
_QUICKEST = 1  # of zlib's levels


class Memo(Generic[_T]):
    def __init__(self, read: Callable[[str], _T]) -> None:
        self._read = read
        self._known: dict[str, tuple[ChangeStamp | None, _T]] = {}
        self._new_bytes = 0

    def of(self, path: str) -> _T:
        now = change_stamp(path)
        if path in self._known:
            then, value = self._known[path]
            if then == now:
                return value
        value = self._read(path)
        self._known[path] = (now, value)
        self._new_bytes += now.size if now else 0
        return value


class KeptMemo(Memo[_T]):
    """One that the cache keeps from run to run. A file that cannot be used is passed over."""

    def __init__(self, read: Callable[[str], _T], shape: Any, file: Path | None) -> None:
        super().__init__(read)
        self._file = file
        if file:
            with contextlib.suppress(OSError, zlib.error, msgspec.DecodeError, UnicodeError):
                stored = zlib.decompress(file.read_bytes())
                whole = dict[str, tuple[ChangeStamp | None, shape]]
                self._known = msgspec.msgpack.decode(stored, type=whole)

    def keep(self) -> None:
        """Store it if that saves time, without what it knows of files that have gone."""
        if self._file is None or self._new_bytes < _WORTH_KEEPING:
            return
        self._new_bytes = 0
        known = {path: each for path, each in self._known.copy().items() if os.path.exists(path)}
        with contextlib.suppress(OSError, UnicodeError):
            writing.make_private_directory(self._file.parent)
            writing.replace(self._file, zlib.compress(msgspec.msgpack.encode(known), _QUICKEST))
