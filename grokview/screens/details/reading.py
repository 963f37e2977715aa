"""Reads a session's details in stages, so that the quick ones show before the slow ones."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from grokview.screens.jobs import Job
from grokview.store.api import Store
from grokview.store.model.details import Details, last_todos
from grokview.store.model.diffs import Changes, Diffstat, stat_of
from grokview.store.model.progress import Progress
from grokview.store.model.session import Session

_T = TypeVar("_T")


class DetailsReader:
    """Each of its results is None until it has been read."""

    def __init__(self, store: Store, session: Session, on_change: Callable[[], None]) -> None:
        self._store = store
        self._session = session
        self._on_change = on_change
        self.details: Details | None = None
        self.todos: str | None = None
        self.changes: Changes | None = None
        self.stat: Diffstat | None = None

    async def read(self) -> None:
        details = await _in_background(
            lambda progress: self._store.details(self._session, progress=progress)
        )
        self.details = details
        self._on_change()
        conversation = details.conversation
        self.todos = await _in_background(lambda progress: last_todos(conversation, progress))
        self._on_change()

        def read_changes(progress: Progress) -> tuple[Changes, Diffstat]:
            changes = self._store.changes(conversation).of_all(progress)
            return changes, stat_of(
                changes, progress
            )  # which is too slow to work out while drawing

        self.changes, self.stat = await _in_background(read_changes)
        self._on_change()


async def _in_background(work: Callable[[Progress], _T]) -> _T:
    """Run work in a thread, which stops with its screen. It leaves the key bar to the keys."""
    job = Job("Reading")
    try:
        return await asyncio.to_thread(work, job.report)
    finally:
        job.cancelled.set()
