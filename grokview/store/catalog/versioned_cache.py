"""A cache of what has been worked out of each session, for as long as the session is the same."""

import contextlib
import sqlite3
import zlib
from pathlib import Path
from typing import TypeVar

import msgspec

from grokview.store.disk.sqlite import connect, is_corruption, set_aside
from grokview.store.model.errors import StoreError

_T = TypeVar("_T")

_SCHEMA = "CREATE TABLE known(session TEXT, file TEXT, value BLOB, UNIQUE(session, file))"
_QUICKEST = 1  # of zlib's levels


class VersionedCache:
    """Each value is stored with its key, its version and a checksum. Anything wrong is a miss."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._database: sqlite3.Connection | None = None
        with contextlib.suppress(OSError, sqlite3.Error, StoreError):
            self._database = connect(self._path, _SCHEMA)

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    def get(self, session: str, file: str, version: str, shape: type[_T]) -> _T | None:
        """`session` is its path. `file` is "" for what is known of the session as a whole."""
        rows = self._run("SELECT value FROM known WHERE session = ? AND file = ?", session, file)
        if not rows:
            return None
        try:
            value = zlib.decompress(rows[0][0])
            label = _label(session, file, version)
            if value.startswith(label):
                return msgspec.msgpack.decode(value[len(label) :], type=shape)
        except (zlib.error, TypeError, msgspec.DecodeError):
            pass
        return None

    def put(self, session: str, file: str, version: str, value: object) -> None:
        with contextlib.suppress(UnicodeError):  # a name that is not UTF-8 is read each time
            labelled = _label(session, file, version) + msgspec.msgpack.encode(value)
            packed = zlib.compress(labelled, _QUICKEST)
            self._run("REPLACE INTO known VALUES (?, ?, ?)", session, file, packed)

    def forget(self, session: str) -> None:
        self._run("DELETE FROM known WHERE session = ?", session)

    def _run(self, statement: str, *values: object) -> list[sqlite3.Row]:
        try:
            return self._database.execute(statement, values).fetchall() if self._database else []
        except UnicodeError:
            return []
        except sqlite3.Error as error:
            self.close()  # so that a locked or full one is not waited for again and again
            if is_corruption(error):
                with contextlib.suppress(OSError):
                    set_aside(self._path)
            return []


def _label(session: str, file: str, version: str) -> bytes:
    return msgspec.msgpack.encode((session, file, version))
