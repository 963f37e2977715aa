"""The end of a log in memory, for one who will scan it and then read all of it."""

import contextlib
import os
from bisect import bisect_left
from pathlib import Path

from grokview.store.disk.lines import Line, read_lines
from grokview.store.sources.grok.log.records import Record, read_record

_MOST_BYTES = 1 << 23
# Most updates of a running call are never read, as the next repeats them. They say so early on.
_RUNNING = b'"in_progress"'
_STATUS_REACH = 400


class DecodedLog:
    """It spares reading and decoding each line twice. What it lacks is read from the file."""

    def __init__(self, lines: list[Line]) -> None:
        self._lines = lines
        self._starts = [start for start, _, _ in lines]
        self.records: dict[int, Record | None] = {  # by offset
            start: read_record(line)
            for start, _, line in lines
            if line and line.find(_RUNNING, 0, _STATUS_REACH) < 0 and line.endswith(b"\n")
        }

    @classmethod
    def of(cls, log: Path, start: int) -> "DecodedLog":
        """Return the lines from an offset on; none if they are too many, or cannot be read."""
        with contextlib.suppress(OSError):
            size = os.stat(log).st_size
            if size - start <= _MOST_BYTES:
                return cls(list(read_lines(log, start, size)))
        return NOTHING_DECODED

    def lines(self, start: int, end: int) -> list[Line]:
        """Return the lines from one's start to another's end; none unless it has them all."""
        found = self._lines[bisect_left(self._starts, start) : bisect_left(self._starts, end)]
        is_whole = found and found[0][0] == start and found[-1][1] == end
        return found if is_whole else []


NOTHING_DECODED = DecodedLog([])
