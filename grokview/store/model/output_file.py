"""A command's output that is kept in a file of its own, and read a block at a time."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

BLOCK_BYTES = 1 << 20
_CUT_REACH = 1000  # how far past a block's edge the end of a line or a word is looked for
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))  # no UTF-8 character starts with one
_LONGEST_CONTINUATION = 3


class OutputFile(NamedTuple):
    path: Path
    size: int  # in bytes, when it was found. What it gains later is not read
    before: str = ""  # the parts of the result that are not in the file
    after: str = ""

    def text(self, start: int, end: int) -> str:
        """Return the text between two offsets, each moved on to the end of its line or word.

        Ranges that meet give texts that meet. A file that cannot be read gives a remark.
        """
        try:
            with open(self.path, "rb") as file:
                first = self._cut_at(file, start)
                last = self._cut_at(file, end)
                file.seek(first)
                return file.read(max(0, last - first)).decode(errors="replace")
        except OSError as error:
            return f"[Cannot read {self.path.name}: {error.strerror}]\n"

    def parts(self) -> Iterator[str]:
        """Yield the whole result, in parts of bounded size."""
        yield self.before
        for start in range(0, self.size, BLOCK_BYTES):
            yield self.text(start, start + BLOCK_BYTES)
        yield self.after

    def _cut_at(self, file: BinaryIO, offset: int) -> int:
        if not 0 < offset < self.size:
            return min(offset, self.size)
        file.seek(offset)
        ahead = file.read(min(_CUT_REACH, self.size - offset))
        for separator in (b"\n", b" "):
            if separator in ahead:
                return offset + ahead.index(separator) + 1
        edge = ahead[:_LONGEST_CONTINUATION]
        return offset + len(edge) - len(edge.lstrip(_CONTINUATION_BYTES))
