"""Background work ends with whoever waits for it, and gives way to what the user asked for."""

import asyncio
import threading

import pytest

from grokview.screens.jobs import Jobs

PATIENCE = 10  # seconds; only a failure waits for so long


class EndlessWork:
    def __init__(self):
        self.started = threading.Semaphore(0)
        self.stopped = threading.Semaphore(0)
        self.may_end = threading.Event()

    def __call__(self, progress):
        self.started.release()
        try:
            while not self.may_end.wait(0.001):
                progress(0)
        finally:
            self.stopped.release()
        return "done"


@pytest.fixture
def work():
    endless = EndlessWork()
    yield endless
    endless.may_end.set()


async def happens(signal):
    return await asyncio.to_thread(signal.acquire, timeout=PATIENCE)


async def test_background_work_stops_when_its_worker_is_cancelled(work):
    worker = asyncio.create_task(Jobs(lambda: None).in_background(work))
    assert await happens(work.started)
    worker.cancel()
    assert await happens(work.stopped)


async def test_background_work_gives_way_to_a_slow_job(work):
    jobs = Jobs(lambda: None)
    worker = asyncio.create_task(jobs.in_background(work))
    assert await happens(work.started)
    with jobs.track("Planning") as job:
        job.began -= 1
        assert await happens(work.stopped)
        assert not work.started.acquire(blocking=False)
    assert await happens(work.started)
    work.may_end.set()
    assert await worker == "done"
