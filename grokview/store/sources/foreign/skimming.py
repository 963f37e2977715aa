"""Reading the few lines of a transcript that a list needs."""

import os
from collections.abc import Iterator
from pathlib import Path

from grokview.store.disk.lines import foreign_form, parse, read_lines, read_range
from grokview.store.disk.values import Json
from grokview.store.model.errors import describe

END_BYTES = 64 << 10
_BLOCK = 256 << 10


def first_records(path: str, end: int | None = None) -> Iterator[Json]:
    """Yield the records from the start, or those of them that begin before `end`."""
    for _, _, line in read_lines(Path(path), end=end):
        if record := parse(line):
            yield record


def last_records(path: str) -> list[Json]:
    """Return the records at the end of a file, the newest first."""
    size = os.path.getsize(path)
    lines = read_range(Path(path), max(0, size - END_BYTES), size).split(b"\n")
    return [record for record in map(parse, reversed(lines)) if record]


def blocks(path: str) -> Iterator[bytes]:
    """Yield a whole file in blocks that end with a line, unless that is a very long one."""
    with open(path, "rb") as file:
        while block := file.read(_BLOCK):
            yield block + file.readline(_BLOCK)


def records_with(path: str, text: bytes) -> Iterator[Json]:
    """Yield the short records, anywhere in a file, that hold this text."""
    for block in blocks(path):
        end = 0
        while (found := block.find(text, end)) >= 0:
            start = block.rfind(b"\n", 0, found) + 1
            end = block.find(b"\n", found) + 1 or len(block)
            if record := parse(block[start:end]):
                yield record


def why_unreadable(path: str) -> str:
    """Return a file's path, and why it gives no session."""
    try:
        start = read_range(Path(path), 0, _BLOCK)
    except OSError as error:
        return describe(error)
    if not start.strip():
        return f"{path}: it is empty"
    if form := foreign_form(start):
        return f"{path}: it {form}, and must be UTF-8 with a record on each line"
    if start.lstrip().startswith(b"["):
        return f"{path}: it is a JSON array, and must have a record on each line"
    return f"{path}: no record in it tells where the session ran"
