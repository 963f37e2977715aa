"""The changes that are made to the index's tables."""

import json
import sqlite3

from grokview.store.disk.values import encodable
from grokview.store.model.search import Bookmark, Document
from grokview.store.model.session import Session
from grokview.store.search.additions import Additions, additions_of
from grokview.store.search.database import ID_BITS, first_id
from grokview.store.search.words import indexed_form

_TITLE_KEY = "title"


def stored_cursor(database: sqlite3.Connection, path: bytes) -> bytes | None:
    """Return where the last reading of a session ended, in its source's own terms."""
    statement = "SELECT cursor FROM sessions JOIN bookmarks ON session = number WHERE path = ?"
    row = database.execute(statement, [path]).fetchone()
    return row[0] if row else None


class SessionRows:
    """One session's part of the index. The caller holds a transaction."""

    def __init__(self, database: sqlite3.Connection, path: bytes) -> None:
        self._run = database.execute
        self._run_many = database.executemany
        row = self._run("SELECT number FROM sessions WHERE path = ?", [path]).fetchone()
        if row is None:
            number = self._run("INSERT INTO sessions(path) VALUES (?)", [path]).lastrowid
            assert number is not None
        else:
            (number,) = row
        self._number: int = number
        self._first_id = first_id(number)
        self._last_id = first_id(number + 1) - 1

    def describe(self, session: Session) -> None:
        """Store the session's facts, and index its title."""
        columns = session.id, encodable(session.cwd), session.source, session.updated_at
        self._run(
            "UPDATE sessions SET (id, cwd, source, updated_at, hidden, empty, facts)"
            " = (?,?,?,?,?,?,?) WHERE number = ?",
            [*columns, session.hidden, session.is_empty, json.dumps(session), self._number],
        )
        title = "" if session.is_empty else session.title  # so that only its id finds it
        document = Document(key=_TITLE_KEY, field="title", text=title)
        self.add(additions_of([document]), replacing=True)

    def finish(self, version: str, bookmark: Bookmark | None) -> None:
        """Note that this version of the session is indexed, and where the reading ended."""
        self._run("UPDATE sessions SET version = ? WHERE number = ?", [version, self._number])
        if bookmark:
            row = [self._number, json.dumps(bookmark.abandoned), bookmark.cursor]
            self._run("REPLACE INTO bookmarks VALUES (?, ?, ?)", row)

    def add(self, additions: Additions, replacing: bool) -> None:
        """With `replacing`, earlier documents with the same keys are deleted first."""
        if not additions.rows:
            return
        if replacing:
            for key in additions.document_keys():
                self._delete(f"id >> {ID_BITS} = ? AND key = ?", self._number, key)
        base = self._next_id()
        rows = [(base + number, *columns) for number, *columns in additions.rows]
        self._run_many("INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?)", rows)
        facets = [
            (self._number, kind, value, base + number)
            for (kind, value), number in additions.facets.items()
        ]
        self._run_many("REPLACE INTO facets VALUES (?, ?, ?, ?)", facets)
        for field, forms in additions.words.items():
            words = [(base + number, form) for number, form in forms]
            self._run_many(f"INSERT INTO {field}_words(rowid, text) VALUES (?, ?)", words)

    def _next_id(self) -> int:
        statement = "SELECT max(id) FROM documents WHERE id BETWEEN ? AND ?"
        (highest,) = self._run(statement, [self._first_id, self._last_id]).fetchone()
        return (highest or self._first_id) + 1

    def clear(self) -> None:
        """Forget all that was read of the session but its title."""
        self._delete("id BETWEEN ? AND ? AND key != ?", self._first_id, self._last_id, _TITLE_KEY)
        self._run(
            "DELETE FROM facets WHERE kind IN ('tool', 'file') AND session = ?", [self._number]
        )
        self._run("DELETE FROM bookmarks WHERE session = ?", [self._number])

    def remove(self) -> None:
        self.clear()
        self._delete("id BETWEEN ? AND ?", self._first_id, self._last_id)
        self._run("DELETE FROM sessions WHERE number = ?", [self._number])

    def _delete(self, condition: str, *values: object) -> None:
        # The word tables keep no text, so they must be told which words to forget.
        found = self._run(f"SELECT id, field, text FROM documents WHERE {condition}", values)
        for number, field, text in found:
            self._run(
                f"INSERT INTO {field}_words({field}_words, rowid, text) VALUES ('delete', ?, ?)",
                [number, indexed_form(text)],
            )
        self._run(f"DELETE FROM documents WHERE {condition}", values)
