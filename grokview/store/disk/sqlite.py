"""SQLite files in our cache, which may be corrupt, shared or impossible to write."""

import contextlib
import os
import sqlite3
from pathlib import Path

from grokview.store.disk.writing import locked, make_private_directory, opened

_PRIMARY_CODE = 0xFF  # the part of an extended error code that is the plain one
_BUSY_SECONDS = 30


def is_corruption(error: sqlite3.Error) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & _PRIMARY_CODE
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def connect(path: Path, schema: str) -> sqlite3.Connection:
    """Open a cache, creating it if need be. A corrupt one is set aside and made anew."""
    make_private_directory(path.parent)
    with locked(path):
        try:
            return _open(path, schema)
        except sqlite3.DatabaseError as error:
            if not is_corruption(error):
                raise
            set_aside(path)
            return _open(path, schema)


def _open(path: Path, schema: str) -> sqlite3.Connection:
    if not path.exists():  # closing a file would drop the locks that SQLite holds on it
        with opened(path, os.O_RDWR | os.O_CREAT):
            pass  # SQLite gives its side files the mode of this one
    database = sqlite3.connect(
        path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )
    try:
        (has_tables,) = database.execute("PRAGMA user_version").fetchone()
        database.execute("PRAGMA synchronous = OFF")
        if not has_tables:
            database.execute("PRAGMA journal_mode = WAL")
            database.executescript(f"BEGIN; {schema}; PRAGMA user_version = 1; COMMIT")
    except sqlite3.Error:
        database.close()
        raise
    return database


def set_aside(path: Path) -> None:
    """Rename a corrupt database, and delete its side files."""
    for suffix in ("-wal", "-shm"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)
    with contextlib.suppress(FileNotFoundError):
        os.replace(path, f"{path}.corrupt")
