"""Careful ways to read files that belong to another program."""

import contextlib
import sqlite3
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

from grokview.store.disk.values import Json, as_int, as_str, parse_leniently
from grokview.store.model.session import one_line
from grokview.store.sources.titles_only import Window

_MILLISECONDS_FROM = 1_577_836_800_000  # 2020; a smaller time is taken to be in seconds
_BUSY_SECONDS = 0.05


def recent_files(paths: Iterable[Path], window: Window) -> list[tuple[float, Path]]:
    """Return the regular, non-empty files of the right age with their times, the newest first."""
    found = []
    for path in paths:
        try:
            status = path.lstat()
        except OSError:
            continue
        has_content = stat.S_ISREG(status.st_mode) and status.st_size > 0
        if has_content and window.is_recent(status.st_mtime):
            found.append((status.st_mtime, path))
    return sorted(found, reverse=True)


def folders(path: Path) -> list[Path]:
    """Return the folders in a directory. Unlike a glob, this raises if it cannot be read."""
    try:
        return [child for child in path.iterdir() if child.is_dir() and not child.is_symlink()]
    except FileNotFoundError:
        return []


def json_lines(data: bytes) -> list[Json]:
    """Return the objects in JSON Lines text, without the lines that hold none."""
    parsed = [parse_leniently(line) for line in data.splitlines()]
    return [line for line in parsed if line]


def first_text(*values: object) -> str:
    """Return the first value that is text and not blank, on one line."""
    for value in values:
        if text := one_line(as_str(value)):
            return text
    return ""


def seconds(value: object) -> float:
    """Return a time in seconds, whether it is stored in seconds or in milliseconds."""
    number = as_int(value) or 0
    return number / 1000 if number >= _MILLISECONDS_FROM else number


def rows(path: Path, statement: str) -> Iterator[Json]:
    """Yield a query's rows by column name, or raise `OSError` if the database cannot be read."""
    # Even a read-only connection creates a write-ahead log's files, unless told not to look.
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    address = f"{path.absolute().as_uri()}?{mode}"
    try:
        database = sqlite3.connect(address, uri=True, timeout=_BUSY_SECONDS)
        with contextlib.closing(database):
            database.text_factory = lambda data: data.decode(errors="replace")
            database.execute("PRAGMA query_only = ON")
            found = database.execute(statement)
            names = [name for name, *_ in found.description]
            for row in found:
                yield dict(zip(names, row, strict=True))
    except sqlite3.Error as error:
        raise OSError(f"{path}: {error}") from None
