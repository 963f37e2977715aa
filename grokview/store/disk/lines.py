"""Reading JSON Lines files by byte offset, in bounded memory."""

import errno
import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import msgspec

from grokview.store.disk.posix import read_at
from grokview.store.disk.values import Json, parse_leniently

LONGEST_LINE = 128 << 20
_SURE_NESTING = 500  # levels; somewhere beyond, Python's recursion limit stops the decoders
_MOST_BYTES_PER_BRACKET = 64  # a line with brackets this dense is little else
_BLOCK = 1 << 20
_LARGEST_BUFFER = 1 << 17
_SMALLEST_BUFFER = 512
_CHECKED_BYTES = 512  # before a `ReadMark`
_NEWLINE = ord("\n")
_CONVERT = "grok cannot read that either; `grokview doctor --repair` converts it"
_BOM = b"\xef\xbb\xbf"

Line = tuple[int, int, bytes | None]  # start, end, bytes; None for a line past the limit

DECODE_ERRORS = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
_decode = msgspec.json.Decoder(dict).decode


def read_lines(path: Path, start: int = 0, end: int | None = None) -> Iterator[Line]:
    """Yield the lines that begin in `start:end`, each with its newline if it has one."""
    buffering = _LARGEST_BUFFER
    if end is not None:
        buffering = min(_LARGEST_BUFFER, max(_SMALLEST_BUFFER, end - start))
    with open(path, "rb", buffering=buffering) as file:
        file.seek(start)
        while end is None or start < end:
            line: bytes | None = file.readline(_BLOCK)
            if not line:
                return
            if start == 0:
                _require_usual_form(path, line)
            length = len(line)
            if length == _BLOCK and line[-1] != _NEWLINE:
                length += _skip_line(file)
                line = None if length > LONGEST_LINE else read_at(file.fileno(), start, length)
            yield start, start + length, line
            start += length


def _require_usual_form(path: Path, first_line: bytes) -> None:
    if form := foreign_form(first_line):
        raise OSError(errno.EILSEQ, f"it {form} ({_CONVERT})", str(path))


def foreign_form(start: bytes) -> str | None:
    """Return why a file that begins so cannot be split into lines; None if it can."""
    if start.startswith((b"\xff\xfe{\0", b"\xfe\xff\0{")):
        return "is UTF-16"
    first_line, _, _ = start[:_BLOCK].partition(b"\n")
    return "has CR line ends" if b"}\r{" in first_line else None


def _skip_line(file: BinaryIO) -> int:
    """Read to the end of the line, and return how many bytes that took."""
    skipped = 0
    while block := file.readline(_BLOCK):
        skipped += len(block)
        if block[-1] == _NEWLINE:
            break
    return skipped


def read_range(path: Path, start: int, end: int) -> bytes:
    with open(path, "rb") as file:
        file.seek(start)
        return file.read(end - start)


def is_blank(line: bytes | None) -> bool:
    return line is not None and (line.isspace() or not line.removeprefix(_BOM).strip())


def whole_line(line: bytes) -> bytes:
    """Return the line as grok would have written it: no BOM, and one newline."""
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
