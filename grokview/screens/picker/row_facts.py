"""What the picker learns of a session only once it is on screen: its counts and its preview."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

from grokview.screens.jobs import in_slices
from grokview.store.api import Store
from grokview.store.model.session import Session
from grokview.store.model.source import Counts

if TYPE_CHECKING:
    from grokview.store.model.details import Exchange

_PREVIEW_DELAY = 0.06  # a held key passes over rows without reading them


class RowFacts:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._counts = store.count_cache()
        self._counting: dict[str, asyncio.Task[None]] = {}
        self._previewed: Session | None = None
        self._exchanges: list[Exchange] = []

    def close(self) -> None:
        for task in self._counting.values():
            task.cancel()
        self._counts.close()

    def counts(self, session: Session) -> Counts | None:
        return self._counts.last_known(session)

    def exchanges(self, session: Session) -> list[Exchange]:
        if self._previewed and self._previewed.path == session.path:
            return self._exchanges
        return []

    async def load_preview(self, session: Session | None) -> None:
        await asyncio.sleep(_PREVIEW_DELAY)
        if session and session != self._previewed and self._store.traits(session).can("read"):
            self._exchanges = await asyncio.to_thread(self._store.last_exchanges, session)
            self._previewed = session

    async def load_counts(self, session: Session) -> bool:
        """Bring the session's counts up to date, and return whether they were out of date."""
        if not self._counts.is_stale(session):
            return False
        if session.path not in self._counting:
            task = asyncio.create_task(in_slices(self._counts.update(session)))
            task.add_done_callback(lambda _: self._counting.pop(session.path))
            self._counting[session.path] = task
        # Shielded, so that a move of the cursor does not start the count over.
        await asyncio.shield(self._counting[session.path])
        return True
