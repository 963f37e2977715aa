"""The diffstats of the sessions on screen, worked out while the keys are quiet."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING

from grokview.screens.base import AnyScreen
from grokview.screens.picker.chore import Chore
from grokview.store.model.errors import StoreError
from grokview.store.model.session import Session

if TYPE_CHECKING:
    from grokview.store.api import Diffstats
    from grokview.store.model.diffs import Diffstat

_QUIET_SECONDS = 0.15
_REST_PER_BUSY_SECOND = 1000
_REST_PER_SLOW_SECOND = 400  # before a large session that keeps changing is worked out again


class RowDiffstats:
    def __init__(
        self,
        screen: AnyScreen,
        on_screen: Callable[[], list[Session]],
        redraw: Callable[[], None],
        is_working: Callable[[Session], bool],
    ) -> None:
        self._screen = screen
        self._on_screen = on_screen
        self._redraw = redraw
        self._is_working = is_working
        self._resting_until = 0.0
        self._stats: dict[str, Diffstat] = {}  # like the next three, by path
        self._versions: dict[str, str] = {}  # of which the diffstat was worked out, or failed to be
        self._taken_at: dict[str, float] = {}
        self._slow_again_at: dict[str, float] = {}
        self._in_process: str | None = None  # the path of the one that a process is working on
        self.chore = Chore(screen, self._load, quiet=_QUIET_SECONDS, every=2)

    @cached_property
    def _diffstats(self) -> Diffstats:
        return self._screen.store.diffstats()

    def of(self, session: Session) -> Diffstat | None:
        return self._stats.get(session.path)

    def hurry(self) -> None:
        """Look again soon, even at the large sessions."""
        self._slow_again_at = dict.fromkeys(self._slow_again_at, 0.0)
        self.chore.request()

    async def _load(self) -> None:
        traits = self._screen.store.traits
        sessions = [session for session in self._on_screen() if traits(session).can("read")]
        if self._in_process not in {session.path for session in sessions}:
            self._screen.workers.cancel_group(self._screen, "diffstat")
            self._in_process = None
        changed, cached = await asyncio.to_thread(self._look_up, sessions)
        for session, stat in cached.items():
            self._take(session, changed.pop(session), stat)
        if cached:
            self._redraw()
        if changed:
            await asyncio.sleep(_QUIET_SECONDS)  # more of it, since this is the costly part
        for session in sorted(changed, key=lambda one: self._taken_at.get(one.path, 0)):
            if self.chore.is_outdated:
                return
            if session.path in self._versions and self._is_working(session):
                await self._keep_up_with(session, changed[session])
            else:
                await self._work_out(session, changed[session])

    async def _keep_up_with(self, session: Session, version: str) -> None:
        """Sessions at work change all the time, so together they get a small share of a core."""
        if time.monotonic() >= self._resting_until:
            began = time.process_time()
            await self._work_out(session, version)
            rest = (time.process_time() - began) * _REST_PER_BUSY_SECOND
            self._resting_until = time.monotonic() + rest

    def _look_up(
        self, sessions: list[Session]
    ) -> tuple[dict[Session, str], dict[Session, Diffstat]]:
        """Return the versions that are new here, and the diffstats that the cache has for them."""
        changed = {
            session: version
            for session, version in self._diffstats.versions(sessions).items()
            if version != self._versions.get(session.path)
        }
        return changed, self._diffstats.cached(changed) if changed else {}

    async def _work_out(self, session: Session, version: str) -> None:
        if session.path not in self._slow_again_at:
            try:
                stat = await asyncio.to_thread(self._diffstats.work_out_quickly, session, version)
            except StoreError:  # the changes screen says why
                self._take(session, version, None)
                return
            if stat:
                self._take(session, version, stat)
                self._redraw()
                return
        again_at = self._slow_again_at.setdefault(session.path, 0.0)
        is_due = time.monotonic() >= again_at
        if is_due and self._in_process is None:
            self._in_process = session.path
            self._screen.attempt(partial(self._work_out_apart, session, version), "diffstat")

    async def _work_out_apart(self, session: Session, version: str) -> None:
        began = time.monotonic()
        try:
            stat = await self._diffstats.work_out_apart(session, version)
        except (StoreError, OSError):
            stat = None
        now = time.monotonic()
        self._slow_again_at[session.path] = now + (now - began) * _REST_PER_SLOW_SECOND
        self._in_process = None
        self._take(session, version, stat)
        self._redraw()
        self.chore.request()  # another may be waiting for its turn

    def _take(self, session: Session, version: str, stat: Diffstat | None) -> None:
        self._versions[session.path] = version
        self._taken_at[session.path] = time.monotonic()
        if stat:
            self._stats[session.path] = stat
        else:
            self._stats.pop(session.path, None)
