"""The one task that writes a recording's files, in the order in which it was asked to."""

import asyncio
import threading
from collections import deque
from collections.abc import Callable
from pathlib import Path

from grokview.store.disk import writing
from grokview.store.disk.values import Json, encode_document, read_object
from grokview.store.model.errors import StoreError, describe
from grokview.store.sources.grok.layout import SUMMARY

_Job = Callable[[], None]


class Persistence:
    """Queues writes, and does them in a thread. Only `flush` and `close` wait for them."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._backlog: deque[_Job] = deque()
        self._waiters: list[asyncio.Future[None]] = []
        self._summary_fields: Json = {}
        self._failure: Exception | None = None
        self._wanted = asyncio.Event()
        self._working = threading.Lock()  # a cancelled task leaves its thread at work
        self._task = asyncio.create_task(self._serve())
        self._task.add_done_callback(lambda _: self._wake())

    def append(self, name: str, lines: bytes) -> None:
        self._locked(name, lambda path: writing.append(path, lines))

    def replace(self, name: str, content: bytes) -> None:
        self._locked(name, lambda path: writing.replace(path, content))

    def _locked(self, name: str, write: Callable[[Path], None]) -> None:
        def job() -> None:
            with writing.locked(self.directory / name):
                write(self.directory / name)

        self.run(job)

    def update_summary(self, **fields: object) -> None:
        """Set fields of `summary.json`. The file is written once for each batch of jobs."""
        self.run(lambda: self._summary_fields.update(fields))

    def run(self, job: _Job) -> None:
        """Queue a job, to run after all the earlier ones."""
        self._backlog.append(job)
        self._wake()

    def _wake(self) -> None:
        self._wanted.set()
        if self._task.done():  # cancelled, as at Ctrl-C, so the caller does the work itself
            self._report(self._work(), len(self._waiters))

    async def flush(self) -> None:
        """Wait until all that was asked for is on disk, or raise why it is not."""
        done = asyncio.get_running_loop().create_future()
        self._waiters.append(done)
        self._wake()
        await done
        failure = self._failure
        if failure is not None:
            cause = describe(failure) if isinstance(failure, OSError) else str(failure)
            raise StoreError(
                f"Cannot record the session ({cause}). Put that right, then flush again."
            ) from failure

    async def close(self) -> None:
        try:
            await self.flush()
        finally:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def _serve(self) -> None:
        while True:
            await self._wanted.wait()
            self._wanted.clear()
            waiting = len(self._waiters)  # later ones may wait for jobs that this batch misses
            failure = await asyncio.to_thread(self._work)
            self._report(failure, waiting)

    def _report(self, failure: Exception | None, waiting: int) -> None:
        """Note how a batch ended, and release the first `waiting` callers of `flush`."""
        self._failure = failure
        for waiter in self._waiters[:waiting]:
            if not waiter.done():
                waiter.set_result(None)
        del self._waiters[:waiting]

    def _work(self) -> Exception | None:
        """Run the queued jobs, and return the error that stopped them, if any.

        A job that fails stays first in line, so that the files never have a gap.
        """
        try:
            with self._working:
                for _ in range(len(self._backlog)):
                    job = self._backlog[0]
                    job()
                    self._backlog.popleft()
                if self._summary_fields:
                    patch_summary(self.directory, self._summary_fields)
                    self._summary_fields.clear()
        except Exception as error:
            return error
        return None


def patch_summary(directory: Path, fields: Json) -> None:
    """Change only these fields, since grok or the user may have changed others."""
    path = directory / SUMMARY
    with writing.locked(path):
        summary = read_object(path)
        if summary is None:
            raise StoreError(f"{path} is missing or unreadable")
        writing.replace(path, encode_document(summary | fields))


def quarantine(path: Path) -> None:
    """Keep a damaged file's original beside it. Only the first one is kept."""
    copy = path.with_name(f"{path.name}.corrupt")
    if not copy.exists():
        writing.replace(copy, path.read_bytes())
