"""The index's tables."""

import os
import sqlite3

from grokview.store.model.search import FIELDS
from grokview.store.search.words import TOKENISER

FILE_NAME = "search-2.sqlite"  # a change of the tables or of `indexed_form` needs a new name
PAGE_BYTES = 1 << 15  # most rows are kilobytes of text, and large pages take those in faster
ID_BITS = 26  # a document's id is its session's number, then its own

# A table for each field, so that a query can stop at the first rank that fills its page.
SCHEMA = ";".join(
    [
        "CREATE TABLE sessions(number INTEGER PRIMARY KEY, path BLOB UNIQUE, version TEXT,"
        " id TEXT, cwd TEXT, source TEXT, updated_at REAL, hidden INT, empty INT, facts TEXT)",
        "CREATE TABLE bookmarks(session INTEGER PRIMARY KEY, abandoned TEXT, cursor BLOB)",
        "CREATE TABLE documents(id INTEGER PRIMARY KEY, key TEXT, field TEXT, position INT,"
        " prompt_index INT, text TEXT)",
        f"CREATE INDEX documents_by_key ON documents(id >> {ID_BITS}, key)",
        "CREATE TABLE facets(session INT, kind TEXT, value TEXT, document INT,"
        " PRIMARY KEY(kind, session, value)) WITHOUT ROWID",
        *(
            f"CREATE VIRTUAL TABLE {field}_words USING fts5(text, content='',"
            f' tokenize="{TOKENISER}");'
            f"INSERT INTO {field}_words({field}_words, rank) VALUES"
            " ('hashsize', 16000000), ('crisismerge', 48)"
            for field in FIELDS
        ),
    ]
)
_SEGMENTS_MERGED = 4  # at a time, as SQLite has it by default


def first_id(session_number: int) -> int:
    """Return the id before those of a session's documents. It stands for the session itself."""
    return session_number << ID_BITS


def set_merging(database: sqlite3.Connection, is_put_off: bool) -> None:
    """Say whether the word tables merge their segments as they grow, or leave that for later."""
    segments = 0 if is_put_off else _SEGMENTS_MERGED
    for field in FIELDS:
        setting = f"INSERT INTO {field}_words({field}_words, rank) VALUES ('automerge', ?)"
        database.execute(setting, [segments])


def stored_versions(database: sqlite3.Connection) -> dict[str, str | None]:
    """Return the version that is indexed of each session, by its path."""
    rows = database.execute("SELECT path, version FROM sessions")
    return {os.fsdecode(path): version for path, version in rows}
