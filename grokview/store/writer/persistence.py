"""The one task that writes a recording's files, in the order in which it was asked to."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from grokview.store.disk import writing
from grokview.store.disk.values import Json, encode_document, read_object
from grokview.store.errors import StoreError, describe
from grokview.store.layout import SUMMARY

_Job = Callable[[], None]


class Persistence:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._queue: asyncio.Queue[_Job | asyncio.Future[None]] = asyncio.Queue()
        self._backlog: list[_Job] = []
        self._summary_fields: Json = {}
        self._failure: Exception | None = None
        self._task = asyncio.create_task(self._serve())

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
        """Written once for each batch of jobs, however often it is called."""
        self.run(lambda: self._summary_fields.update(fields))

    def run(self, job: _Job) -> None:
        self._queue.put_nowait(job)

    async def flush(self) -> None:
        """Wait until all that was asked for is on disk, or raise why it is not."""
        done = asyncio.get_running_loop().create_future()
        self._queue.put_nowait(done)
        await done
        if (failure := self._failure) is not None:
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
            batch = [await self._queue.get()]
            while not self._queue.empty():
                batch.append(self._queue.get_nowait())
            self._backlog += [job for job in batch if not isinstance(job, asyncio.Future)]
            self._failure = await asyncio.to_thread(self._work)
            for waiter in batch:
                if isinstance(waiter, asyncio.Future) and not waiter.done():
                    waiter.set_result(None)

    def _work(self) -> Exception | None:
        """A job that fails stays first in line, so the files never have a gap."""
        try:
            while self._backlog:
                self._backlog[0]()
                del self._backlog[0]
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
