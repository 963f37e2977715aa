"""Work on another core, in a copy of this process. Ask `posix.can_fork` first."""

import weakref
from collections.abc import Callable, Iterable
from typing import BinaryIO

from grokview.store.disk import posix

_LENGTH_BYTES = 8


class Child:
    """Sends back each message that its work yields. It waits while too many are unread.

    It may fail to start, or end at any time, so its caller must be able to do the work too.
    """

    def __init__(self, work: Callable[[], Iterable[bytes]]) -> None:
        reading, writing = posix.wide_pipe()
        self._pipe = open(reading, "rb")  # noqa: SIM115
        with open(writing, "wb") as sender:
            child_id = posix.fork(lambda: self._send(work(), sender))
        self._end = weakref.finalize(self, _end, child_id, self._pipe)

    def _send(self, messages: Iterable[bytes], sender: BinaryIO) -> None:
        self._pipe.close()  # so that a write fails, and ends the child, once its parent is gone
        for message in messages:
            sender.write(len(message).to_bytes(_LENGTH_BYTES))
            sender.write(message)
            sender.flush()

    def receive(self) -> bytes | None:
        """Wait for the next message. Return None if the child has ended without it."""
        header = self._pipe.read(_LENGTH_BYTES)
        if len(header) < _LENGTH_BYTES:
            return None
        length = int.from_bytes(header)
        message = self._pipe.read(length)
        return message if len(message) == length else None

    def close(self) -> None:
        self._end()


def _end(child_id: int | None, pipe: BinaryIO) -> None:
    if child_id is not None:
        posix.end_child(child_id)
    pipe.close()
