"""Processes that read sessions for the one that writes the index.

They are new programs, not forks, so it does not matter what the caller's main module does or which
threads it has. They only save time: whatever one fails to deliver is read by the caller instead.
"""

import contextlib
import gc
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Iterator
from queue import Queue

from grokview.store.disk.posix import lower_priority, wide_pipe
from grokview.store.disk.programs import own_command
from grokview.store.disk.writing import write_all
from grokview.store.search.jobs import Job, Reading, read

# A helper may be so many blocks ahead, which keeps it busy while the index is being committed.
_BLOCK_BYTES = 1 << 18
_MOST_BLOCKS = 256
_END_OF_JOB = None
_PICKLING_ERRORS = (pickle.PicklingError, TypeError, AttributeError)


def helped_readings(jobs: list[Job], helper_count: int) -> Iterator[Reading]:
    """Yield a reading for each job, in order, which is how SQLite takes them in fastest."""
    helper_count = min(helper_count, len(jobs))
    with contextlib.ExitStack() as stack:
        try:
            helpers = [_Helper(stack) for _ in range(helper_count)]
        except OSError:  # no more processes are allowed, or Python is not a program of its own
            yield from map(read, jobs)
            return
        for number, helper in enumerate(helpers):
            helper.give(jobs[number::helper_count])
        for number, job in enumerate(jobs):
            yield helpers[number % helper_count].reading(job)


class _Helper:
    def __init__(self, stack: contextlib.ExitStack) -> None:
        """Start the process. Leaving `stack` ends it."""
        self._has_failed = False
        our_end, its_end = wide_pipe()  # not its output, to which anything might print
        self._answers = stack.enter_context(os.fdopen(our_end, "rb"))
        try:
            self._process = subprocess.Popen(
                own_command(__name__, str(its_end)),
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[its_end],
            )
        finally:
            os.close(its_end)
        stack.enter_context(self._process)
        stack.callback(self._process.kill)

    def give(self, jobs: list[Job]) -> None:
        """If they do not arrive whole, the process ends, and `reading` sees to them."""
        assert self._process.stdin
        with contextlib.suppress(BrokenPipeError, *_PICKLING_ERRORS), self._process.stdin as orders:
            pickle.dump(jobs, orders)

    def reading(self, job: Job) -> Reading:
        """Yield what has been read for the next of its jobs."""
        if self._has_failed:
            yield from read(job)
            return
        try:
            while (answer := pickle.load(self._answers)) is not _END_OF_JOB:
                yield answer
        except (EOFError, pickle.UnpicklingError):
            self._has_failed = True
            yield from read(job._replace(cursor=None))  # which replaces what has come so far


def main() -> None:
    lower_priority()  # or the writer falls behind, and has to finish on one core
    gc.set_threshold(50_000, 20, 100)  # reading builds many objects and few cycles
    blocks: Queue[bytes] = Queue(_MOST_BLOCKS)
    threading.Thread(target=_send, args=[blocks, int(sys.argv[1])], daemon=True).start()
    for job in pickle.load(sys.stdin.buffer):
        for answer in read(job):
            _post(blocks, answer)
        _post(blocks, _END_OF_JOB)
    blocks.join()


def _post(blocks: Queue[bytes], answer: object) -> None:
    data = pickle.dumps(answer, pickle.HIGHEST_PROTOCOL)
    for start in range(0, len(data), _BLOCK_BYTES):
        blocks.put(data[start : start + _BLOCK_BYTES])


def _send(blocks: Queue[bytes], descriptor: int) -> None:
    try:
        while True:
            write_all(descriptor, blocks.get())
            blocks.task_done()
    finally:
        os._exit(0)  # the caller has gone
