"""Each session's prompt count and usage, which take a scan of its files, and so are cached."""

import contextlib
import sqlite3
import zlib
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from grokview.store.disk.sqlite import connect
from grokview.store.model.errors import StoreError
from grokview.store.model.periods import week_start
from grokview.store.model.progress import Slices
from grokview.store.model.session import Session
from grokview.store.model.source import Counts
from grokview.store.sources.registry import Sources

if TYPE_CHECKING:
    from grokview.store.model.spending import UsageRow
    from grokview.store.model.usage import Usage

_SCHEMA = (
    "CREATE TABLE counts"
    "(path TEXT PRIMARY KEY, stamp TEXT, prompts, cost, partial, inherited, usage BLOB)"
)
_QUICKEST = 1  # of zlib's levels
_LONGEST_TURN_SECONDS = 24 * 3600  # a session's time may be that of its last prompt


class _Known(NamedTuple):
    version: str
    counts: Counts
    usage: bytes  # packed, with a checksum. It has figures, ids and the names of models


class CountCache:
    """If the cache cannot be written, the counts are kept in memory."""

    def __init__(self, cache: Path, sources: Sources) -> None:
        self._path = cache / "counts-4.sqlite"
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
        counts, usage = yield from source.count(session, may_grow=has_changed)
        packed = _packed(usage)
        self._known[session.path] = _Known(version, counts, packed)
        row = (session.path, version, *counts, packed)
        self._run("REPLACE INTO counts VALUES (?, ?, ?, ?, ?, ?, ?)", *row)

    def read_all(self) -> None:
        """Read the whole cache at once, which is quicker than asking for each session in turn."""
        self._known.update((row[0], _known_of(row)) for row in self._run("SELECT * FROM counts"))

    def last_usage(self, session: Session) -> "Usage | None":
        """Return the cached usage of every turn, however old. A damaged one becomes stale."""
        known = self._look_up(session) if self._can_count(session) else None
        usage = _unpacked(known.usage) if known else None
        if usage is None:
            self._known[session.path] = None
        return usage

    def of_this_week(self, sessions: list[Session]) -> list[Session]:
        """Return those that may have spent something since Monday."""
        earliest = week_start() - _LONGEST_TURN_SECONDS
        return [each for each in sessions if each.updated_at >= earliest and self._can_count(each)]

    def this_week(self, sessions: list[Session]) -> "UsageRow":
        """Return what these have spent since Monday, as far as they have been counted."""
        from grokview.store.catalog.charges import charges
        from grokview.store.catalog.spending import Spending

        cached = {session: self.last_usage(session) for session in self.of_this_week(sessions)}
        usages = {session: usage for session, usage in cached.items() if usage}
        start = week_start()
        recent = [each for each in charges(usages) if not 0 < each.turn.time_ms < start * 1000]
        # A parent that is not among them may be in another project, and not deleted.
        parents = {each.session for each in recent if each.is_deleted}
        elsewhere = {
            each for each in parents if self._sources.readable(each).relative(each, each.id)
        }
        return Spending([each for each in recent if each.session not in elsewhere], []).total(start)

    def forget(self, session_path: str) -> None:
        self._known.pop(session_path, None)
        self._run("DELETE FROM counts WHERE path = ?", session_path)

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
    _, version, prompts, cost, is_partial, inherited, usage = row
    return _Known(version, Counts(prompts, cost, bool(is_partial), inherited), usage)


def _packed(usage: "Usage") -> bytes:
    import msgspec

    return zlib.compress(msgspec.msgpack.encode(usage), _QUICKEST)


def _unpacked(packed: bytes) -> "Usage | None":
    import msgspec

    from grokview.store.model.usage import Usage

    try:
        return msgspec.msgpack.decode(zlib.decompress(packed), type=Usage)
    except (zlib.error, TypeError, msgspec.DecodeError):
        return None
