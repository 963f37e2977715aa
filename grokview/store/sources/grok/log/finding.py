"""Finds the few lines of a long log that have a word, without decoding the rest."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from grokview.store.disk.lines import read_lines
from grokview.store.disk.stamps import stamp
from grokview.store.model.progress import Slices

_BLOCK_BYTES = 1 << 20

Words = tuple[bytes, ...]


class Mentions:
    """Where the lines begin that have any of some words. It goes on as the log grows."""

    def __init__(self, log: Path, words: Sequence[bytes]) -> None:
        self.offsets: list[int] = []
        self.size = 0  # the offset after the last newline that has been reached
        self._log = log
        self._words = words

    def scan(self) -> Slices:
        found = stamp(self._log)
        end = found.size if found else 0
        for block in _blocks(self._log, self.size, end):
            if not block.is_ended:
                return
            self.offsets += _starts_in(block, self._words)
            self.size = block.end
            yield self.size / end

    def before(self, end: int) -> list[int]:
        """Return the offsets below `end`, with those that `scan` has not reached."""
        offsets = self.offsets[: bisect_left(self.offsets, end)]
        for block in _blocks(self._log, self.size, end):
            offsets += _starts_in(block, self._words)
        return offsets


class _Block(NamedTuple):
    """Some whole lines. Its data may go on past them."""

    start: int
    end: int
    data: bytes
    is_ended: bool  # by a newline


def _blocks(log: Path, start: int, end: int) -> Iterator[_Block]:
    if start >= end:
        return
    with open(log, "rb", buffering=0) as file:
        while start < end:
            file.seek(start)
            data = file.read(min(_BLOCK_BYTES, end - start))
            block = _Block(start, start + data.rfind(b"\n") + 1, data, is_ended=True)
            if block.end == start:  # a line that is longer than a block, or the last one
                _, line_end, line = next(read_lines(log, start), (start, end, b""))
                block = _Block(start, line_end, line or b"", line is None or line.endswith(b"\n"))
            yield block
            start = block.end


def _starts_in(block: _Block, words: Sequence[bytes]) -> list[int]:
    """Return the offset of each line in a block that has any of the words."""
    data = block.data
    length = block.end - block.start
    starts = set()
    for word in words:
        place = data.find(word, 0, length)
        while place >= 0:
            starts.add(block.start + data.rfind(b"\n", 0, place) + 1)
            line_end = data.find(b"\n", place) + 1 or length
            place = data.find(word, line_end, length)
    return sorted(starts)
