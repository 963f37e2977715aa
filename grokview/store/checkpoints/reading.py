"""A database that is only read, one short question at a time, so that no hook waits for it."""

import os
import sqlite3
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from grokview.store.checkpoints.database import has_tables, is_busy
from grokview.store.checkpoints.marks import DamagedCheckpointsError

_BUSY_SECONDS = 3


class ReadOnlyDatabase:
    def __init__(self, path: str) -> None:
        self.inode = 0  # of the file that is open
        self._path = path
        self._database: sqlite3.Connection | None = None
        self._one_thread = threading.Lock()

    def __del__(self) -> None:
        self.close()

    def close(self) -> None:
        with self._one_thread:
            if self._database:
                self._database.close()
                self._database = None

    def exists(self) -> bool:
        if not os.path.lexists(self._path):
            return False
        with self.snapshot() as database:
            return has_tables(database)

    @contextmanager
    def snapshot(self) -> Iterator[sqlite3.Connection]:
        """Hold the database still. A hook cannot commit meanwhile, so be brief."""
        with self._one_thread, self.checking():
            database = self._connect()
            database.execute("BEGIN")
            try:
                yield database
            finally:
                database.rollback()

    @contextmanager
    def checking(self) -> Iterator[None]:
        """Turn whatever is wrong with the file or its rows into a `DamagedCheckpointsError`."""
        try:
            yield
        except (sqlite3.Error, OSError, ValueError, RecursionError, MemoryError) as error:
            raise self._explain(error) from error

    def _connect(self) -> sqlite3.Connection:
        status = os.lstat(self._path)
        if not stat.S_ISREG(status.st_mode):
            raise ValueError("it is not a regular file")
        if self._database and self.inode == status.st_ino:
            return self._database
        if self._database:  # it has been set aside, or pruned away, and begun again
            self._database.close()
            self._database = None
        # Not `ro`, with which SQLite cannot roll back the half of a write that a kill has left.
        address = Path(self._path).absolute().as_uri() + "?mode=rw"
        database = sqlite3.connect(
            address, uri=True, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        database.execute("PRAGMA query_only = ON")
        self._database = database
        self.inode = status.st_ino
        return database

    def _explain(self, error: Exception) -> DamagedCheckpointsError:
        if is_busy(error):
            return DamagedCheckpointsError(
                f"Another process holds the checkpoints in {self._path}. Try again in a moment."
            )
        return DamagedCheckpointsError(
            f"The checkpoints in {self._path} are damaged ({error}). "
            "`grokview checkpoints prune` repairs what it can."
        )
