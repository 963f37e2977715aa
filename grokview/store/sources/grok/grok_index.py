"""A session's row in grok's own search index.

Every grok mends the index when it starts, so a failure here is none. The row is changed for those
that are running already, and only in the version of the index that we know.
"""

import contextlib
import sqlite3
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from pathlib import Path

_KNOWN_VERSION = "4"
_BUSY_SECONDS = 2
_COLUMNS = "session_id, cwd, updated_at, title, content, content_hash"


@dataclass(frozen=True)
class IndexRow:
    session_id: str
    cwd: str
    updated_at: int
    title: str
    content: str
    content_hash: str


def read_row(root: Path, session_id: str) -> IndexRow | None:
    query = f"SELECT {_COLUMNS} FROM session_docs WHERE session_id = ?"
    rows = _run(root, query, session_id)
    return IndexRow(*rows[0]) if rows else None


def retitle_row(root: Path, session_id: str, title: str, time: float) -> None:
    from blake3 import blake3

    if row := read_row(root, session_id):
        content_hash = blake3(f"{title}\0{row.content}".encode()).hexdigest()
        statement = (
            "UPDATE session_docs SET title = ?, updated_at = ?, content_hash = ?"
            " WHERE session_id = ? AND content_hash = ?"
        )
        _run(root, statement, title, int(time), content_hash, session_id, row.content_hash)


def remove_row(root: Path, session_id: str) -> None:
    _run(root, "DELETE FROM session_docs WHERE session_id = ?", session_id)


def add_row(root: Path, row: IndexRow) -> None:
    statement = f"INSERT OR IGNORE INTO session_docs({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)"
    _run(root, statement, *astuple(row))


def _run(root: Path, statement: str, *values: object) -> list[sqlite3.Row]:
    with contextlib.suppress(sqlite3.Error, UnicodeError), _opened(root) as database:
        query = "SELECT value FROM meta WHERE key = 'session_search_schema_version'"
        if database.execute(query).fetchall() == [(_KNOWN_VERSION,)]:
            return database.execute(statement, values).fetchall()
    return []


@contextlib.contextmanager
def _opened(root: Path) -> Iterator[sqlite3.Connection]:
    address = f"{(root / 'session_search.sqlite').as_uri()}?mode=rw"  # which creates none
    database = sqlite3.connect(address, _BUSY_SECONDS, isolation_level=None, uri=True)
    with contextlib.closing(database):
        yield database
