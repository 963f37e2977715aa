"""Each session's prompt count and cost, which take a scan of its files, and so are cached."""

import contextlib
import sqlite3
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from grokview.store.disk.sqlite import connect
from grokview.store.model.errors import StoreError
from grokview.store.model.progress import Slices
from grokview.store.model.session import Session
from grokview.store.model.source import Counts
from grokview.store.sources.registry import Sources

_SCHEMA = (
    "CREATE TABLE counts(path TEXT PRIMARY KEY, stamp TEXT, prompts, cost, partial, inherited)"
)


class _Known(NamedTuple):
    version: str
    counts: Counts


class CountCache:
    """If the cache cannot be written, the counts are kept in memory."""

    def __init__(self, cache: Path, sources: Sources) -> None:
        self._path = cache / "counts-3.sqlite"
        self._sources = sources
        self._known: dict[str, _Known | None] = {}

    @cached_property
    def _database(self) -> sqlite3.Connection | None:
        try:
            return connect(self._path, _SCHEMA)
        except (OSError, sqlite3.Error, StoreError):
            return None

    def close(self) -> None:
        database = self.__dict__.pop("_database", None)  # there only if it was ever opened
        if database:
            database.close()

    def last_known(self, session: Session) -> Counts | None:
        """Return the cached counts, however old they are."""
        if not self._can_count(session):
            return None
        known = self._look_up(session)
        return known.counts if known else None

    def is_stale(self, session: Session) -> bool:
        if not self._can_count(session):
            return False
        known = self._look_up(session)
        return known is None or known.version != self._sources.readable(session).version(session)

    def update(self, session: Session) -> Slices:
        source = self._sources.readable(session)
        version = source.version(session)
        has_changed = self._look_up(session) is not None  # so it is likely to change again
        counts = yield from source.count(session, may_grow=has_changed)
        self._known[session.path] = _Known(version, counts)
        self._run("REPLACE INTO counts VALUES (?, ?, ?, ?, ?, ?)", session.path, version, *counts)

    def _can_count(self, session: Session) -> bool:
        return self._sources.of(session).traits.can("read")

    def _look_up(self, session: Session) -> _Known | None:
        if session.path not in self._known:
            rows = self._run("SELECT * FROM counts WHERE path = ?", session.path)
            self._known[session.path] = _known_of(rows[0]) if rows else None
        return self._known[session.path]

    def _run(self, statement: str, *values: object) -> list[sqlite3.Row]:
        with contextlib.suppress(sqlite3.Error, UnicodeError):
            if self._database:
                return self._database.execute(statement, values).fetchall()
        return []


def _known_of(row: sqlite3.Row) -> _Known:
    _, version, prompts, cost, is_partial, inherited = row
    return _Known(version, Counts(prompts, cost, bool(is_partial), inherited))
