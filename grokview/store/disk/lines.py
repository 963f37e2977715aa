"""Reading JSON Lines files by byte offset, in bounded memory."""

import errno
import io
import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain
from pathlib import Path

import msgspec

from grokview.store.disk.posix import read_at
from grokview.store.disk.values import Json, parse_leniently

LONGEST_LINE = 128 << 20
_SURE_NESTING = 500  # levels; somewhere beyond, Python's recursion limit stops the decoders
_MOST_BYTES_PER_BRACKET = 64  # a line with brackets this dense is little else
_BLOCK = 1 << 17
_FORM_BYTES = 1 << 20  # of a first line, in which a foreign form is looked for
_CHECKED_BYTES = 512  # before a `ReadMark`
_CONVERT = "grok cannot read that either; `grokview doctor --repair` converts it"
_BOM = b"\xef\xbb\xbf"

Line = tuple[int, int, bytes | None]  # start, end, bytes; None for a line past the limit

DECODE_ERRORS = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
_decode = msgspec.json.Decoder(dict).decode


def read_lines(path: Path, start: int = 0, end: int | None = None) -> Iterator[Line]:
    """Yield the lines that begin in `start:end`, each with its newline if it has one."""
    return chain.from_iterable(_lines_by_block(path, start, sys.maxsize if end is None else end))


def _lines_by_block(path: Path, start: int, end: int) -> Iterator[Iterable[Line]]:
    """Split a block at a time, which takes half as long as reading a line at a time."""
    with open(path, "rb", buffering=0) as file:
        descriptor = file.fileno()
        while start < end:
            block = read_at(descriptor, start, min(_BLOCK, end - start))
            if not block:
                return
            lines = io.BytesIO(block).readlines()
            if not block.endswith(b"\n"):
                lines.pop()  # the next block begins with it
            if start == 0:
                first = lines[0] if lines else read_at(descriptor, 0, _FORM_BYTES)
                _require_usual_form(path, first)
            if lines:
                places = list(accumulate(map(len, lines), initial=start))
                yield zip(places, places[1:], lines, strict=False)
                start = places[-1]
            else:
                line_end = _end_of_line(descriptor, start + len(block))
                length = line_end - start
                line = None if length > LONGEST_LINE else read_at(descriptor, start, length)
                yield [(start, line_end, line)]
                start = line_end


def _require_usual_form(path: Path, first_line: bytes) -> None:
    if form := foreign_form(first_line):
        raise OSError(errno.EILSEQ, f"it {form} ({_CONVERT})", str(path))


def foreign_form(start: bytes) -> str | None:
    """Return why a file that begins so cannot be split into lines; None if it can."""
    if start.startswith((b"\xff\xfe{\0", b"\xfe\xff\0{")):
        return "is UTF-16"
    first_line, _, _ = start[:_FORM_BYTES].partition(b"\n")
    return "has CR line ends" if b"}\r{" in first_line else None


def _end_of_line(descriptor: int, offset: int) -> int:
    """Return the offset after the next newline, or else the size of the file."""
    while block := read_at(descriptor, offset, _BLOCK):
        length = block.find(b"\n") + 1
        if length:
            return offset + length
        offset += len(block)
    return offset


def read_range(path: Path, start: int, end: int) -> bytes:
    with open(path, "rb") as file:
        file.seek(start)
        return file.read(end - start)


def is_blank(line: bytes | None) -> bool:
    return line is not None and (line.isspace() or not line.removeprefix(_BOM).strip())


def whole_line(line: bytes) -> bytes:
    """Return the line as grok would have written it: no BOM, and one newline."""
    if line.startswith(b"{") and line.endswith(b"}\n"):
        return line  # without making two copies of it
    return line.removeprefix(_BOM).rstrip(b"\r\n") + b"\n"


def parse(line: bytes | None) -> Json | None:
    """Return the object on a line, or None if it is damaged beyond mending."""
    if line is None:
        return None
    try:
        value: Json = _decode(line)
    except DECODE_ERRORS:
        return parse_leniently(line)
    return value


def fault(line: bytes | None) -> str:
    """Return why `parse` gave up on a line."""
    if line is None:
        return f"is longer than {LONGEST_LINE >> 20} MiB"
    if not line.strip(b"\0 \r\n"):
        return "holds only NUL bytes"
    brackets = line.count(b"[") + line.count(b"{")
    if brackets > _SURE_NESTING and brackets * _MOST_BYTES_PER_BRACKET > len(line):
        return "is nested too deeply, or is not a record"
    return "is not a readable record"


class ReadMark(msgspec.Struct):
    """How far a growing file has been read, with enough to notice that it was rewritten."""

    offset: int = 0
    inode: int = 0
    checksum: int = 0

    def move(self, path: Path, offset: int) -> None:
        self.offset = offset
        self.inode, self.checksum = _identity(path, offset)

    def holds(self, path: Path) -> bool:
        """Whether it is still the same file, with the same bytes just before the mark."""
        return self.offset == 0 or _identity(path, self.offset) == (self.inode, self.checksum)


def _identity(path: Path, offset: int) -> tuple[int, int]:
    """Return the inode, and a checksum of the bytes just before `offset`."""
    try:
        with open(path, "rb", buffering=0) as file:
            length = min(offset, _CHECKED_BYTES)
            last_read = read_at(file.fileno(), offset - length, length)
            return os.fstat(file.fileno()).st_ino, zlib.crc32(last_read)
    except OSError:
        return 0, 0
