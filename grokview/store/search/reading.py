"""Reads sessions for the index: in this process or, once that proves slow, on every core."""

import time
from collections.abc import Generator

from grokview.store.disk.posix import usable_cores
from grokview.store.search.jobs import Job, Reading, read

_MANY_JOBS = 200
_TRIAL_SECONDS = 0.1  # of reading fewer here, which tells how long the rest will take
_WORTH_HELPERS = 0.5  # seconds of work left
_MOST_HELPERS = 4  # more would only wait for the one process that writes


def readings(jobs: list[Job]) -> Generator[Reading, None, None]:
    """Yield a reading for each job, in order. Each must be used up before the next is taken."""
    began = time.thread_time()
    helper_count = min(usable_cores(), _MOST_HELPERS)
    for done, job in enumerate(jobs):
        spent = time.thread_time() - began
        if helper_count > 1 and _is_slow(spent, done, len(jobs) - done):
            from grokview.store.search.helpers import helped_readings

            yield from helped_readings(jobs[done:], helper_count)
            return
        yield read(job)


def _is_slow(spent: float, done: int, left: int) -> bool:
    if left >= _MANY_JOBS:
        return True
    return spent >= _TRIAL_SECONDS and spent * left >= _WORTH_HELPERS * done
