"""Parses the JSON that grok gives a hook.

SQLite does it, being loaded anyway. Importing `json` would take as long as a whole checkpoint
of a thousand files.
"""

import sqlite3
from contextlib import closing

_DEPTH = 3  # the deepest that the hook looks is `backgroundTasks[0].id`


def parse_payload(data: bytes) -> dict[str, object]:
    """Return the fields of a JSON object. True is 1, and what is nested deeply stays text."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.text_factory = _decode
        return _members(database, _decode(data), _DEPTH)


def _members(database: sqlite3.Connection, text: str, depth: int) -> dict[str, object]:
    members = {}
    for key, kind, value in database.execute("SELECT key, type, value FROM json_each(?)", (text,)):
        if kind == "object" and depth > 1:
            value = _members(database, value, depth - 1)
        elif kind == "array" and depth > 1:
            value = list(_members(database, value, depth - 1).values())
        members[key] = value
    return members


def _decode(data: bytes) -> str:
    return data.decode(errors="replace")
