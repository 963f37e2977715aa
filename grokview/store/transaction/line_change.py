"""Appending one line to a long file, and taking it out again. The caller holds the file's lock."""

import os
from collections.abc import Iterator
from pathlib import Path

from grokview.store.disk import posix, writing
from grokview.store.disk.lines import read_range
from grokview.store.transaction.manifest import LineChange

_BLOCK = 1 << 20


def line_to_append(path: Path, line: bytes) -> LineChange:
    size = path.stat().st_size if path.exists() else 0
    is_torn = size > 0 and read_range(path, size - 1, size) != b"\n"
    return LineChange(
        path=str(path),
        action="append",
        offset=size + 1 if is_torn else size,
        text=line.decode(),
        ended_torn_line=is_torn,
    )


def is_present(line: LineChange) -> bool:
    return _found(line) == line.text.encode()


def is_half_written(line: LineChange) -> bool:
    path = Path(line.path)
    if not path.exists() or not line.offset <= path.stat().st_size < line.end:
        return False
    return line.text.encode().startswith(_found(line))


def _found(line: LineChange) -> bytes:
    path = Path(line.path)
    return read_range(path, line.offset, line.end) if path.exists() else b""


def append(line: LineChange) -> None:
    writing.append(Path(line.path), line.text.encode())


def remove(line: LineChange) -> None:
    """A reader sees the file with the line, or without it."""
    path = Path(line.path)
    if path.stat().st_size > line.end:
        writing.replace(path, _without(line))
        return
    with writing.opened(path, os.O_WRONLY) as descriptor:
        os.ftruncate(descriptor, line.offset - 1 if line.ended_torn_line else line.offset)
        posix.sync(descriptor)


def discard_copies(line: LineChange) -> None:
    """Delete what a removal that was killed has left beside the file."""
    path = Path(line.path)
    for copy in path.parent.glob(f".{path.name}.*.tmp"):
        copy.unlink()


def _without(line: LineChange) -> Iterator[bytes]:
    with open(line.path, "rb") as file:
        while block := file.read(min(_BLOCK, line.offset - file.tell())):
            yield block
        file.seek(line.end)
        while block := file.read(_BLOCK):
            yield block
