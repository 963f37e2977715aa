"""SQLite files in our cache, which may be corrupt, shared or impossible to write."""

import contextlib
import os
import re
import sqlite3
from pathlib import Path

from grokview.store.disk.mounts import is_on_network
from grokview.store.disk.writing import locked, make_private_directory, opened

_PRIMARY_CODE = 0xFF  # the part of an extended error code that is the plain one
_BUSY_SECONDS = 30
# A cache, such as `search-2.sqlite`, or a file that goes with it.
_CACHE_FILE = r"(?P<name>[a-z]+)-(?P<version>[0-9]+)\.(sqlite|feed)\b.*"


def is_corruption(error: sqlite3.Error) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & _PRIMARY_CODE
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def connect(path: Path, schema: str, page_bytes: int = 4096) -> sqlite3.Connection:
    """Open a cache, creating it if need be. A corrupt one is set aside and made anew."""
    make_private_directory(path.parent)
    with locked(path):
        try:
            return _open(path, schema, page_bytes)
        except sqlite3.DatabaseError as error:
            if not is_corruption(error):
                raise
            set_aside(path)
            return _open(path, schema, page_bytes)


def _open(path: Path, schema: str, page_bytes: int) -> sqlite3.Connection:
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
            _remove_earlier_versions(path)
            database.execute(f"PRAGMA page_size = {page_bytes}")
            # WAL needs memory that all users of the file share, which two machines cannot.
            # The file keeps its mode, so later starts do not have to ask.
            if not is_on_network(path):
                database.execute("PRAGMA journal_mode = WAL")
            database.executescript(f"BEGIN; {schema}; PRAGMA user_version = 1; COMMIT")
    except sqlite3.Error:
        database.close()
        raise
    return database


def _remove_earlier_versions(path: Path) -> None:
    current = re.fullmatch(_CACHE_FILE, path.name)
    assert current, "a cache has its version in its name"
    for other in path.parent.glob(f"{current['name']}-*"):
        found = re.fullmatch(_CACHE_FILE, other.name)
        if found and int(found["version"]) < int(current["version"]):
            with contextlib.suppress(OSError):  # it only takes up room
                other.unlink()


def set_aside(path: Path) -> None:
    """Rename a corrupt database, and delete its side files."""
    for suffix in ("-wal", "-shm", "-journal"):
        Path(f"{path}{suffix}").unlink(missing_ok=True)
    with contextlib.suppress(FileNotFoundError):
        os.replace(path, f"{path}.corrupt")
