"""The status of every running session, polled once for all who watch it, and the bell."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from grokview.store.api import Store

if TYPE_CHECKING:
    from grokview.store.api import StatusWatcher
    from grokview.store.model.status import Status

_POLL_SECONDS = 0.45  # a wait takes nearly as long again to show, and both must fit in a second


class Statuses:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._latest: Mapping[str, Status] = {}
        self._due_at = 0.0
        self._polling = asyncio.Lock()

    @cached_property
    def _watcher(self) -> StatusWatcher:
        return self._store.status_watcher()

    async def next(self) -> Mapping[str, Status]:
        """Wait for the next poll, and return each running session's status by its id."""
        due_at = self._due_at
        await asyncio.sleep(due_at - time.monotonic())
        async with self._polling:
            if due_at == self._due_at:  # otherwise another who waited for it has made it
                next_at = time.monotonic() + _POLL_SECONDS
                self._latest = await asyncio.to_thread(lambda: self._watcher.poll())
                self._due_at = next_at
        return self._latest


def needs_in(statuses: Mapping[str, Status]) -> dict[str, Status]:
    """Return those that wait for the user. A subagent's wait counts once, as its parent's."""
    waiting = {one: status for one, status in statuses.items() if status.kind == "waiting"}
    told_by_parents = {status.subagent_id for status in waiting.values()}
    return {one: status for one, status in waiting.items() if one not in told_by_parents}


async def ring_for_needs(statuses: Statuses, ring: Callable[[], None]) -> None:
    """Ring once for each need that arises from now on."""
    began = time.time()
    known: set[tuple[str, float]] | None = None
    while True:
        waiting = needs_in(await statuses.next())
        needs = {(status.subagent_id or one, status.since) for one, status in waiting.items()}
        if known is None:
            known = {(one, since) for one, since in needs if since < began}
        for _ in needs - known:
            ring()
        known = needs
