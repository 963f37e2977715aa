"""A file's lines, made only when they are asked for.

An object for each line of a long file outgrows the processor's cache, and then each costs more.
"""

from array import array
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import overload

_BLOCK_BYTES = 1 << 16


class LineList(Sequence[bytes]):
    """The same lines as `text.splitlines(keepends=True)` has."""

    def __init__(self, text: bytes) -> None:
        self._text = text
        self._starts = array("q", [0])  # of each line, and then the end of the last
        for lines in self._by_block():
            self._starts.extend(accumulate(map(len, lines), initial=self._starts.pop()))

    def _by_block(self) -> Iterator[list[bytes]]:
        start = 0
        while start < len(self._text):
            end = self._text.find(b"\n", start + _BLOCK_BYTES) + 1 or len(self._text)
            yield self._text[start:end].splitlines(keepends=True)
            start = end

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __iter__(self) -> Iterator[bytes]:
        for lines in self._by_block():
            yield from lines

    @overload
    def __getitem__(self, place: int) -> bytes: ...

    @overload
    def __getitem__(self, place: slice) -> list[bytes]: ...

    def __getitem__(self, place: int | slice) -> bytes | list[bytes]:
        if isinstance(place, slice):
            start, end, step = place.indices(len(self))
            assert step == 1
            return self.joined(start, end).splitlines(keepends=True)
        number = range(len(self))[place]
        return self.joined(number, number + 1)

    def joined(self, start: int, end: int) -> bytes:
        """Return the text of the lines `start:end`."""
        return self._text[self._starts[start] : self._starts[end]]
