"""Finds the few lines of a long log that have a word, without decoding the rest."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from grokview.store.disk.lines import read_lines

_BLOCK_BYTES = 1 << 20


def lines_with(log: Path, words: Sequence[bytes], end: int) -> Iterator[tuple[int, bytes]]:
    """Yield the offset and the bytes of each line before `end` that has any of the words."""
    if not end:
        return
    start = 0
    with open(log, "rb", buffering=0) as file:
        while start < end:
            file.seek(start)
            block = file.read(min(_BLOCK_BYTES, end - start))
            length = block.rfind(b"\n") + 1  # of its whole lines
            if not length:  # a line that is longer than a block, or the last one
                _, line_end, line = next(read_lines(log, start), (start, end, None))
                block = line or b""
                length = line_end - start
            for first, last in _lines_in(block, length, words):
                yield start + first, block[first:last]
            start += length


def _lines_in(block: bytes, length: int, words: Sequence[bytes]) -> list[tuple[int, int]]:
    """Return the start and the end of each line in `block[:length]` that has any of the words."""
    lines = set()
    for word in words:
        place = block.find(word, 0, length)
        while place >= 0:
            line_end = block.find(b"\n", place) + 1 or length
            lines.add((block.rfind(b"\n", 0, place) + 1, line_end))
            place = block.find(word, line_end, length)
    return sorted(lines)
