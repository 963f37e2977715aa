"""Reads a session's changes off the screen's thread, and keeps the last few."""

from __future__ import annotations

import asyncio
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from grokview.screens.changes.scopes import RowTally, Scope
from grokview.screens.jobs import Job, Jobs
from grokview.store.model.diffs import Changes, stat_of
from grokview.store.model.progress import Progress, between

if TYPE_CHECKING:
    from grokview.store.api import SessionChanges

_T = TypeVar("_T")

_KEPT_SCOPES = 8


class ChangesReader:
    """It has one thread, so work that is cancelled while it waits its turn never starts."""

    def __init__(self, changes: SessionChanges, jobs: Jobs) -> None:
        self.tallies: dict[Scope, RowTally] = {}  # an old one shows until the new one is known
        self._changes = changes
        self._jobs = jobs
        self._thread = ThreadPoolExecutor(max_workers=1)
        self._kept: OrderedDict[Scope, Changes] = OrderedDict()
        self._counted: set[Scope] = set()  # since the session last changed

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    def known(self, scope: Scope) -> Changes | None:
        return self._kept.get(scope)

    def is_counted(self, scope: Scope) -> bool:
        return scope in self._counted

    async def refresh(self) -> None:
        """Catch up with the session."""
        try:
            await self._in_thread(lambda _progress: self._changes.refresh())
        finally:
            self._kept.clear()
            self._counted.clear()

    async def read(self, scope: Scope, job: Job | None = None) -> Changes:
        """Return a scope's changes. A job shows the progress, and lets the user cancel."""
        if scope not in self._kept:
            changes, tally = await self._in_thread(lambda report: self._read(scope, report), job)
            self._keep(scope, changes, tally)
        self._kept.move_to_end(scope)
        return self._kept[scope]

    async def read_ahead(self, scope: Scope) -> Changes:
        """The same, for a scope that the user has not chosen yet."""
        changes, tally = await self._jobs.in_background(partial(self._read, scope), self._thread)
        self._keep(scope, changes, tally)
        return changes

    def _keep(self, scope: Scope, changes: Changes, tally: RowTally) -> None:
        self._kept[scope] = changes
        self._record(scope, tally)
        if len(self._kept) > _KEPT_SCOPES:
            self._kept.popitem(last=False)

    async def count(self, scope: Scope) -> None:
        """Work out a row's tally, without keeping the files."""
        tally = await self._jobs.in_background(partial(self._count, scope), self._thread)
        self._record(scope, tally)

    def _record(self, scope: Scope, tally: RowTally) -> None:
        self.tallies[scope] = tally
        self._counted.add(scope)

    def _count(self, scope: Scope, progress: Progress) -> RowTally:
        if scope.kind == "prompts":
            return RowTally(self._changes.stat(scope.first, progress))
        _, tally = self._read(scope, progress)
        return tally

    def _read(self, scope: Scope, progress: Progress) -> tuple[Changes, RowTally]:
        if scope.kind == "between":
            changes = Changes(self._changes.before(scope.first, progress))
            return changes, RowTally(changes.stat, all(file.mixed for file in changes.files))
        if scope.kind == "since":
            changes = Changes(self._changes.since(progress))
            return changes, RowTally(changes.stat)
        if scope.kind == "all":
            changes = self._changes.of_all(progress=progress)
        else:
            changes = self._changes.of_prompts(scope.first, scope.last, progress=progress)
        at_end = between(progress, 1, 1)
        for file in changes.by_others:
            at_end(0)
            _ = file.hunks  # worked out here, so that drawing need not
        return changes, RowTally(stat_of(changes, at_end))

    async def _in_thread(self, work: Callable[[Progress], _T], job: Job | None = None) -> _T:
        job = job or Job("")
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, work, job.report)
        finally:
            job.cancelled.set()  # stops the work, if whoever waited has gone
