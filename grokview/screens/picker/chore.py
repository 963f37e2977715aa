"""Background work that waits for the keys to be quiet, and is repeated at little cost."""

import asyncio
import contextlib
import time

from grokview.screens.base import AnyScreen
from grokview.screens.jobs import Work

_REST_PER_BUSY_SECOND = 1000  # so that repeating one uses a tenth of a percent of a core
_MOST_INTERVALS_OF_REST = 10


class Chore:
    """A round is never cancelled half-way, so on a slow machine it still gets to its end."""

    def __init__(self, screen: AnyScreen, work: Work, *, quiet: float, every: float) -> None:
        """A round starts `quiet` seconds after the last request, and again `every` so many."""
        self._screen = screen
        self._work = work
        self._quiet = quiet
        self._every = every
        self._requested = asyncio.Event()

    @property
    def is_outdated(self) -> bool:
        """Whether another round has been asked for, so that this one should end soon."""
        return self._requested.is_set() or not self._screen.is_current

    def request(self) -> None:
        self._requested.set()

    def start(self) -> None:
        self._screen.attempt(self._repeat)

    async def _repeat(self) -> None:
        last_busy = 0.0
        while True:
            while self._requested.is_set():
                self._requested.clear()
                await asyncio.sleep(self._quiet)
            began = time.process_time()
            if self._screen.is_current:
                await self._screen.tell_failure(self._work)
            busy = time.process_time() - began
            usual_busy = min(busy, last_busy)  # one slow round, as the first is, earns no rest
            last_busy = busy
            rest = min(usual_busy * _REST_PER_BUSY_SECOND, self._every * _MOST_INTERVALS_OF_REST)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(max(self._every, rest)):
                    await self._requested.wait()
