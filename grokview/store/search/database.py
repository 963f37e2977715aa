"""The index's tables, and the changes that are made to them."""

import json
import sqlite3
from collections.abc import Iterator

from grokview.store.disk.values import encodable
from grokview.store.model.search import FIELDS, Bookmark, Document
from grokview.store.model.session import Session
from grokview.store.search.words import indexed_form

FILE_NAME = "search-1.sqlite"  # a change of the tables or of `indexed_form` needs a new name
ID_BITS = 26  # a document's id is its session's number, then its own

# A table for each field, so that a query can stop at the first rank that fills its page.
SCHEMA = ";".join(
    [
        "CREATE TABLE sessions(number INTEGER PRIMARY KEY, path BLOB UNIQUE, version TEXT,"
        " id TEXT, cwd TEXT, source TEXT, updated_at REAL, hidden INT, facts TEXT)",
        "CREATE TABLE bookmarks(session INTEGER PRIMARY KEY, abandoned TEXT, cursor BLOB)",
        "CREATE TABLE documents(id INTEGER PRIMARY KEY, key TEXT, field TEXT, position INT,"
        " prompt_index INT, text TEXT)",
        f"CREATE INDEX documents_by_key ON documents(id >> {ID_BITS}, key)",
        "CREATE TABLE facets(session INT, kind TEXT, value TEXT, document INT,"
        " PRIMARY KEY(kind, session, value)) WITHOUT ROWID",
        *(
            f"CREATE VIRTUAL TABLE {field}_words USING fts5(text, content='',"
            " tokenize='unicode61 remove_diacritics 2');"
            f"INSERT INTO {field}_words({field}_words, rank) VALUES ('hashsize', 16000000)"
            for field in FIELDS
        ),
    ]
)
_LONGEST_DOCUMENT = 1 << 16


class SessionRows:
    """One session's part of the index. The caller holds a transaction."""

    def __init__(self, database: sqlite3.Connection, path: bytes) -> None:
        self._run = database.execute
        self._run_many = database.executemany
        row = self._run("SELECT number, version FROM sessions WHERE path = ?", [path]).fetchone()
        if row is None:
            row = self._run("INSERT INTO sessions(path) VALUES (?)", [path]).lastrowid, None
        self.number: int = row[0]
        self.version: str | None = row[1]
        self._ids = self.number << ID_BITS, ((self.number + 1) << ID_BITS) - 1

    def cursor(self) -> bytes | None:
        row = self._run("SELECT cursor FROM bookmarks WHERE session = ?", [self.number]).fetchone()
        return row[0] if row else None

    def describe(self, session: Session) -> None:
        columns = session.id, encodable(session.cwd), session.source, session.updated_at
        self._run(
            "UPDATE sessions SET (id, cwd, source, updated_at, hidden, facts) = (?,?,?,?,?,?)"
            " WHERE number = ?",
            [*columns, session.hidden, json.dumps(session), self.number],
        )
        self.add([Document("title", "title", session.title)], replacing=True)

    def finish(self, version: str, bookmark: Bookmark | None) -> None:
        self._run("UPDATE sessions SET version = ? WHERE number = ?", [version, self.number])
        if bookmark:
            row = [self.number, json.dumps(bookmark.abandoned), bookmark.cursor]
            self._run("REPLACE INTO bookmarks VALUES (?, ?, ?)", row)

    def add(self, documents: list[Document], replacing: bool) -> None:
        for key in {document.key for document in documents} if replacing else ():
            self._delete(f"id >> {ID_BITS} = ? AND key = ?", self.number, key)
        last = self._run("SELECT max(id) FROM documents WHERE id BETWEEN ? AND ?", self._ids)
        next_id = (last.fetchone()[0] or self._ids[0]) + 1
        rows, facets = [], []
        for document in documents:
            named = [("tool", document.tool), *(("file", path) for path in document.files)]
            facets += [(self.number, kind, name.lower(), next_id) for kind, name in named if name]
            for text in _pieces(document.text):
                place = document.position, document.prompt_index
                rows.append((next_id, document.key, document.field, *place, text))
                next_id += 1
        self._run_many("INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?)", rows)
        self._run_many("REPLACE INTO facets VALUES (?, ?, ?, ?)", facets)
        for field in {row[2] for row in rows}:
            words = [(row[0], indexed_form(row[5])) for row in rows if row[2] == field]
            self._run_many(f"INSERT INTO {field}_words(rowid, text) VALUES (?, ?)", words)

    def clear(self, keep: str = "title") -> None:
        self._delete("id BETWEEN ? AND ? AND key != ?", *self._ids, keep)
        self._run(
            "DELETE FROM facets WHERE kind IN ('tool', 'file') AND session = ?", [self.number]
        )
        self._run("DELETE FROM bookmarks WHERE session = ?", [self.number])

    def remove(self) -> None:
        self.clear(keep="")
        self._run("DELETE FROM sessions WHERE number = ?", [self.number])

    def _delete(self, condition: str, *values: object) -> None:
        # The word tables keep no text, so they must be told which words to forget.
        found = self._run(f"SELECT id, field, text FROM documents WHERE {condition}", values)
        for number, field, text in found:
            self._run(
                f"INSERT INTO {field}_words({field}_words, rowid, text) VALUES ('delete', ?, ?)",
                [number, indexed_form(text)],
            )
        self._run(f"DELETE FROM documents WHERE {condition}", values)


def _pieces(text: str) -> Iterator[str]:
    """Long text is cut at spaces, so that making a snippet never means reading megabytes."""
    start = 0
    while len(text) - start > _LONGEST_DOCUMENT:
        limit = start + _LONGEST_DOCUMENT
        cut = max(text.rfind("\n", limit - 2000, limit), text.rfind(" ", limit - 2000, limit))
        yield text[start : cut if cut > 0 else limit]
        start = cut if cut > 0 else limit - 200  # overlap, in case a word is cut
    yield text[start:]
