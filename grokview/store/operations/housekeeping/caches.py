"""Takes sessions out of the caches, so that not a byte of them stays in any file."""

import contextlib
import os
import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path

from grokview.store.disk import writing
from grokview.store.model.errors import RefusedError
from grokview.store.model.search import FIELDS
from grokview.store.search.database import FILE_NAME as SEARCH_INDEX
from grokview.store.search.rows import SessionRows
from grokview.store.sources.grok.offsets.shelf import clear_shelves, shelved_sessions

_BUSY_SECONDS = 2
# Every other cache has the path of a row's session in a column with one of these names.
_PATH_COLUMNS = ("path", "session")
_SIDE_FILES = ("-wal", "-shm", "-journal")

_Forget = Callable[[sqlite3.Connection, list[str]], None]


def cached_paths(cache: Path) -> set[str]:
    """Return the path of every session that a cache has a row for."""
    found = shelved_sessions(cache)
    for path in cache.glob("*.sqlite"):
        with contextlib.suppress(sqlite3.Error), _opened(path) as database:
            for table, column in _path_columns(database):
                rows = database.execute(f'SELECT DISTINCT "{column}" FROM "{table}"')
                found.update(os.fsdecode(name) for (name,) in rows if isinstance(name, str | bytes))
    return found


def scrub_caches(cache: Path, session_paths: list[str]) -> None:
    """It also wipes what is left of rows that were deleted earlier."""
    for session_path in session_paths:
        clear_shelves(cache, session_path)
    for path in cache.glob("*.sqlite.corrupt"):
        path.unlink()
    for path in cache.glob("*.sqlite"):
        forget = _forget_in_index if path.name == SEARCH_INDEX else _forget_rows
        try:
            with writing.locked(path.with_suffix(".feed") if path.name == SEARCH_INDEX else path):
                is_wiped = _scrub(path, forget, session_paths)
        except (sqlite3.Error, RefusedError, UnicodeError):
            is_wiped = False
        if not is_wiped:  # busy, damaged or on a full disk, and a cache can always be made again
            for suffix in ("", *_SIDE_FILES):
                Path(f"{path}{suffix}").unlink(missing_ok=True)


def _scrub(path: Path, forget: _Forget, session_paths: list[str]) -> bool:
    with _opened(path) as database:
        database.execute("BEGIN IMMEDIATE")
        forget(database, session_paths)
        database.execute("COMMIT")
        database.execute("VACUUM")
        is_busy, _, _ = database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        return not is_busy


def _forget_in_index(database: sqlite3.Connection, session_paths: list[str]) -> None:
    for session_path in session_paths:
        SessionRows(database, os.fsencode(session_path)).remove()
    for field in FIELDS:  # until its segments are merged, a table only notes that a word has gone
        database.execute(f"INSERT INTO {field}_words({field}_words) VALUES ('optimize')")


def _forget_rows(database: sqlite3.Connection, session_paths: list[str]) -> None:
    for table, column in _path_columns(database):
        for session_path in session_paths:
            database.execute(f'DELETE FROM "{table}" WHERE "{column}" = ?', [session_path])


def _path_columns(database: sqlite3.Connection) -> list[tuple[str, str]]:
    query = """SELECT tables.name, columns.name
               FROM sqlite_master AS tables, pragma_table_info(tables.name) AS columns
               WHERE tables.type = 'table' AND columns.type != 'INT'"""
    return [(table, name) for table, name in database.execute(query) if name in _PATH_COLUMNS]


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    address = f"{path.as_uri()}?mode=rw"
    database = sqlite3.connect(address, _BUSY_SECONDS, isolation_level=None, uri=True)
    with contextlib.closing(database):
        yield database
