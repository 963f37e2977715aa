"""Slow work, kept from freezing the screen: in a thread, or in slices between keys."""

import asyncio
import contextlib
import threading
import time
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import TypeVar

from textual.dom import DOMNode
from textual.worker import Worker

from grokview.screens.closing import ClosingScreen
from grokview.store.model.progress import Progress, Slices

_T = TypeVar("_T")
Work = Callable[[], Coroutine[None, None, None]]
_QUIET_SECONDS = 0.3  # a quicker job shows no progress, and cannot be cancelled
_SLICE_SECONDS = 0.002
_PROGRESS_SECONDS = 0.1  # between two paints of the progress
_MOST_WAITS = 50
_IDLE_SECONDS = 0.0001  # two turns of the event loop take less when it has nothing to do


class JobCancelledError(Exception):
    """Raised inside a job, at its next report, once the user has cancelled it."""


class _GiveWayError(Exception):
    """Raised inside background work while the user waits for a job."""


@dataclass(eq=False)
class Job:
    label: str
    share: float = 0.0
    began: float = field(default_factory=time.monotonic)
    cancelled: threading.Event = field(default_factory=threading.Event)

    def report(self, share: float) -> None:
        self.share = share
        if self.cancelled.is_set():
            raise JobCancelledError


class Jobs:
    """The jobs that are running. `on_change` is called when their progress needs painting."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self._running: list[Job] = []
        self._on_change = on_change

    def _slow(self) -> list[Job]:
        now = time.monotonic()
        return [job for job in self._running if now - job.began > _QUIET_SECONDS]

    def status(self) -> str:
        """Return the progress of the slow jobs, or "" if there is none."""
        return " · ".join(f"{job.label}… {job.share:.0%}" for job in self._slow())

    def cancel_newest(self) -> bool:
        """Return whether there was a slow job to cancel."""
        jobs = [job for job in self._slow() if not job.cancelled.is_set()]
        if jobs:
            jobs[-1].cancelled.set()
        return bool(jobs)

    @contextlib.contextmanager
    def track(self, label: str) -> Iterator[Job]:
        job = Job(label)
        self._running.append(job)
        ticker = asyncio.create_task(self._tick())
        try:
            yield job
        finally:
            job.cancelled.set()  # stops its thread, if whoever waited has gone
            ticker.cancel()
            self._running.remove(job)
            self._on_change()

    async def _tick(self) -> None:
        while True:
            await asyncio.sleep(_PROGRESS_SECONDS)
            self._on_change()

    async def in_thread(self, label: str, work: Callable[[Progress], _T]) -> _T:
        with self.track(label) as job:
            return await asyncio.to_thread(work, job.report)

    async def in_background(
        self, work: Callable[[Progress], _T], thread: Executor | None = None
    ) -> _T:
        """Run work that nobody asked for. It stops for a slow job, and starts again afterwards."""
        job = Job("")

        def report(share: float) -> None:
            job.report(share)
            if self._slow():
                raise _GiveWayError  # if it only waited, it might hold a lock that the job needs

        try:
            while True:
                while self._slow():
                    await asyncio.sleep(_PROGRESS_SECONDS)
                with contextlib.suppress(_GiveWayError):
                    return await asyncio.get_running_loop().run_in_executor(thread, work, report)
        finally:
            job.cancelled.set()  # stops its thread, if whoever waited has gone


def start_worker(owner: DOMNode, work: Work, group: str, exclusive: bool = False) -> None:
    """Start work that is cancelled when its owner goes. A closed screen starts none."""
    if isinstance(owner, ClosingScreen) and owner.is_closed:
        return
    _: Worker[None] = owner.run_worker(work, group=group, exclusive=exclusive)


async def in_slices(slices: Slices, progress: Progress | None = None) -> None:
    """Run work, and let keys through between its slices. A thread would hold the interpreter."""
    pause_at = time.perf_counter() + _SLICE_SECONDS
    for share in slices:
        if time.perf_counter() > pause_at:
            if progress:
                progress(share)
            await _until_idle()
            pause_at = time.perf_counter() + _SLICE_SECONDS


async def _until_idle() -> None:
    """Wait until the event loop is idle, since a key takes a dozen turns to reach the screen."""
    for _ in range(_MOST_WAITS):
        before = time.perf_counter()
        await asyncio.sleep(0)
        await asyncio.sleep(0)
        if time.perf_counter() - before < _IDLE_SECONDS:
            return
