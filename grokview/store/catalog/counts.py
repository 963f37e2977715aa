"""Each session's prompt count and cost, which take a scan of its log, and so are cached."""

import contextlib
import sqlite3
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from grokview.store.disk.sqlite import connect
from grokview.store.disk.stamps import stamp
from grokview.store.errors import StoreError
from grokview.store.layout import CHAT, LOG, USAGE
from grokview.store.progress import Steps
from grokview.store.session import Session

if TYPE_CHECKING:
    from grokview.store.log.index import LogIndex

_SCHEMA = "CREATE TABLE counts(path TEXT PRIMARY KEY, stamp TEXT, prompts, cost, partial)"
_GROWING_LOGS = 8


class Counts(NamedTuple):
    prompts: int
    cost: float | None
    cost_is_partial: bool


def _version(session: Session) -> str:
    log = stamp(f"{session.path}/{LOG}") or stamp(f"{session.path}/{CHAT}")
    return repr((log, stamp(f"{session.path}/{USAGE}")))


class CountCache:
    """Without a cache that can be written it still answers, from memory."""

    def __init__(self, cache: Path) -> None:
        self._path = cache / "counts-1.sqlite"
        self._known: dict[str, tuple[str, Counts] | None] = {}
        self._indexes: dict[str, LogIndex] = {}

    @cached_property
    def _database(self) -> sqlite3.Connection | None:
        try:
            return connect(self._path, _SCHEMA)
        except (OSError, sqlite3.Error, StoreError):
            return None

    def close(self) -> None:
        if database := self.__dict__.pop("_database", None):
            database.close()

    def last_known(self, session: Session) -> Counts | None:
        if session.path not in self._known:
            self._known[session.path] = None
            for row in self._run("SELECT * FROM counts WHERE path = ?", session.path):
                self._known[session.path] = row[1], Counts(row[2], row[3], bool(row[4]))
        known = self._known[session.path]
        return known[1] if known else None

    def is_current(self, session: Session) -> bool:
        self.last_known(session)
        known = self._known[session.path]
        return known is not None and known[0] == _version(session)

    def update(self, session: Session) -> Steps:
        known, now = self.last_known(session), _version(session)
        from grokview.store.catalog.usage import session_usage
        from grokview.store.chat.alignment import outline_to_use
        from grokview.store.chat.sources import ChatFile
        from grokview.store.log.index import LogIndex

        index = self._indexes.pop(session.path, None)
        if index is None or index.is_rewritten():
            index = LogIndex(session.directory)
        yield from index.scan()
        chat = ChatFile(session.directory)
        if not index.outline.prompt_count():
            yield from chat.scan()
        usage = session_usage(session.directory, index.outline)
        prompts = outline_to_use(index.outline, chat).prompt_count()
        counts = Counts(prompts, usage.cost, usage.cost_is_partial)
        self._known[session.path] = now, counts
        self._run("REPLACE INTO counts VALUES (?, ?, ?, ?, ?)", session.path, now, *counts)
        if known:  # it has changed once, so it is likely to again
            self._indexes[session.path] = index
            if len(self._indexes) > _GROWING_LOGS:
                del self._indexes[next(iter(self._indexes))]

    def _run(self, statement: str, *values: object) -> list[sqlite3.Row]:
        with contextlib.suppress(sqlite3.Error, UnicodeError):
            if self._database:
                return self._database.execute(statement, values).fetchall()
        return []
