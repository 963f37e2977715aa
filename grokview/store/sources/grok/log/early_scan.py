"""Scans a long log on another core, while this process loads and reads all else that it needs."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import msgspec

from grokview.store.disk import posix
from grokview.store.disk.children import Child
from grokview.store.disk.stamps import target_stamp
from grokview.store.model.progress import Progress, Slices, finish
from grokview.store.sources.grok.log.index import LogIndex, ScanState

_WORTH_A_CHILD = 1 << 24  # bytes still to scan


class EarlyScan:
    """Goes on with an index from the moment that it is made, if that pays."""

    def __init__(self, index: LogIndex) -> None:
        self.index = index
        self._child: Child | None = None
        self.stamp = target_stamp(index.path)  # of the log, from before the scan
        if self.stamp and self.stamp.size - index.size > _WORTH_A_CHILD and posix.can_fork():
            self._child = Child(partial(_messages, index))

    @classmethod
    def of(cls, directory: Path) -> "EarlyScan":
        """Return the scan of a session's whole log."""
        return cls(LogIndex(directory))

    def finished(self, progress: Progress) -> LogIndex:
        """Return the index, once it has reached the end of the log."""
        finish(self.wait(), progress)
        finish(self.index.scan(), progress)
        return self.index

    def wait(self) -> Slices:
        """Bring the index as far as the child gets. Its own `scan` then does whatever is left."""
        try:
            while self._child and (message := self._child.receive()):
                news = msgspec.msgpack.decode(message, type=float | ScanState)
                if isinstance(news, float):
                    yield news
                    continue
                if news.mark.holds(self.index.path):
                    self.index.state = news
                return
        finally:
            self.close()

    def close(self) -> None:
        if self._child:
            self._child.close()
            self._child = None


def _messages(index: LogIndex) -> Iterator[bytes]:
    """Yield the share done after each slice, and then the state."""
    for share in index.scan():
        yield msgspec.msgpack.encode(share)
    yield msgspec.msgpack.encode(index.state)
