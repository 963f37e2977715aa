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
_BLOCK = 1 << 20
_BUFFER = 1 << 17
_CONVERT = "grok cannot read that either; `grokview doctor --repair` converts it"
_BOM = b"\xef\xbb\xbf"

Line = tuple[int, int, bytes | None]  # start, end, bytes; None for a line past the limit

DECODE_ERRORS = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
_decode = msgspec.json.Decoder(dict).decode


def read_lines(path: Path, start: int = 0, end: int | None = None) -> Iterator[Line]:
    """The lines that begin in `start:end`, each with its newline if it has one."""
    buffering = _BUFFER if end is None else min(_BUFFER, max(512, end - start))
    with open(path, "rb", buffering=buffering) as file:
        file.seek(start)
        while end is None or start < end:
            line: bytes | None = file.readline(_BLOCK)
            if not line:
                return
            if not start and (form := foreign_form(line)):
                raise OSError(errno.EILSEQ, f"it {form} ({_CONVERT})", str(path))
            length = len(line)
            if length == _BLOCK and line[-1] != 10:
                length += _skip_line(file)
                line = None if length > LONGEST_LINE else read_at(file.fileno(), start, length)
            yield start, start + length, line
            start += length


def foreign_form(start: bytes) -> str | None:
    """How an editor has saved a whole file so that it cannot be split into lines."""
    if start.startswith((b"\xff\xfe{\0", b"\xfe\xff\0{")):
        return "is UTF-16"
    return "has CR line ends" if b"}\r{" in start[:_BLOCK].partition(b"\n")[0] else None


def _skip_line(file: BinaryIO) -> int:
    skipped = 0
    while block := file.readline(_BLOCK):
        skipped += len(block)
        if block[-1] == 10:
            break
    return skipped


def read_range(path: Path, start: int, end: int) -> bytes:
    with open(path, "rb") as file:
        file.seek(start)
        return file.read(end - start)


def is_blank(line: bytes | None) -> bool:
    return line is not None and (line.isspace() or not line.removeprefix(_BOM).strip())


def whole_line(line: bytes) -> bytes:
    """The line as grok would have written it: no BOM, and one newline."""
    return line.removeprefix(_BOM).rstrip(b"\r\n") + b"\n"


def parse(line: bytes | None) -> Json | None:
    """The object on a line, or None if it is damaged beyond mending."""
    if line is None:
        return None
    try:
        value: Json = _decode(line)
    except DECODE_ERRORS:
        return parse_leniently(line)
    return value


def fault(line: bytes | None) -> str:
    """Why `parse` gave up on a line."""
    if line is None:
        return f"is longer than {LONGEST_LINE >> 20} MiB"
    if not line.strip(b"\0 \r\n"):
        return "holds only NUL bytes"
    brackets = line.count(b"[") + line.count(b"{")
    if brackets > _SURE_NESTING and brackets * 64 > len(line):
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
        return not self.offset or _identity(path, self.offset) == (self.inode, self.checksum)


def _identity(path: Path, offset: int) -> tuple[int, int]:
    try:
        with open(path, "rb", buffering=0) as file:
            length = min(offset, 512)
            last_read = read_at(file.fileno(), offset - length, length)
            return os.fstat(file.fileno()).st_ino, zlib.crc32(last_read)
    except OSError:
        return 0, 0
