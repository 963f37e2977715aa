"""Slow work, kept from freezing the screen: in a thread, or in slices between keys."""

import asyncio
import contextlib
import threading
import time
from collections.abc import Callable, Coroutine, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from textual.dom import DOMNode
from textual.worker import Worker

from grokview.store.model.progress import Progress, Slices

_T = TypeVar("_T")
Work = Callable[[], Coroutine[None, None, None]]
_QUIET_SECONDS = 0.3
_SLICE_SECONDS = 0.002
_TICK = 0.1


class JobCancelledError(Exception):
    pass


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
    def __init__(self, on_change: Callable[[], None]) -> None:
        self._running: list[Job] = []
        self._on_change = on_change

    def _slow(self) -> list[Job]:
        now = time.monotonic()
        return [job for job in self._running if now - job.began > _QUIET_SECONDS]

    def status(self) -> str:
        slow = self._slow()
        text = " · ".join(f"{job.label}… {job.share:.0%}" for job in slow)
        return text + " (esc cancels)" * bool(slow)

    def cancel_newest(self) -> bool:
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
            await asyncio.sleep(_TICK)
            self._on_change()

    async def in_thread(self, label: str, work: Callable[[Progress], _T]) -> _T:
        with self.track(label) as job:
            return await asyncio.to_thread(work, job.report)


def start_worker(owner: DOMNode, work: Work, group: str, exclusive: bool = False) -> None:
    """The work is cancelled when its owner goes."""
    _: Worker[None] = owner.run_worker(work, group=group, exclusive=exclusive)


async def in_slices(steps: Slices, progress: Progress | None = None) -> None:
    """A thread that parses would hold the interpreter; slices let every key through."""
    pause = time.perf_counter() + _SLICE_SECONDS
    for share in steps:
        if time.perf_counter() > pause:
            if progress:
                progress(share)
            await _until_idle()
            pause = time.perf_counter() + _SLICE_SECONDS


async def _until_idle() -> None:
    """A key takes a dozen turns of the loop to reach the screen, and should not wait at each."""
    for _ in range(50):
        before = time.perf_counter()
        await asyncio.sleep(0)
        await asyncio.sleep(0)
        if time.perf_counter() - before < 0.0001:
            return
