"""Careful ways to read files that belong to another program."""

import contextlib
import sqlite3
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

from grokview.store.disk.values import Json, as_int, as_str, parse_leniently
from grokview.store.model.session import one_line
from grokview.store.sources.titles_only import Window

_MILLISECONDS_FROM = 1_577_836_800_000


def recent_files(paths: Iterable[Path], window: Window) -> list[tuple[float, Path]]:
    """The regular, non-empty files of the right age, the newest first."""
    found = []
    for path in paths:
        with contextlib.suppress(OSError):
            status = path.lstat()
            if (
                stat.S_ISREG(status.st_mode)
                and status.st_size
                and window.is_recent(status.st_mtime)
            ):
                found.append((status.st_mtime, path))
    return sorted(found, reverse=True)


def folders(path: Path) -> list[Path]:
    """Unlike a glob, this raises when the directory cannot be read."""
    with contextlib.suppress(FileNotFoundError):
        return [child for child in path.iterdir() if child.is_dir() and not child.is_symlink()]
    return []


def records(data: bytes) -> list[Json]:
    return [record for line in data.splitlines() if (record := parse_leniently(line))]


def first_text(*values: object) -> str:
    return next(filter(None, (one_line(as_str(value)) for value in values)), "")


def seconds(value: object) -> float:
    number = as_int(value) or 0
    return number / 1000 if number >= _MILLISECONDS_FROM else number


def rows(path: Path, statement: str) -> Iterator[Json]:
    """Raises `OSError` for a database that cannot be read."""
    # Even a read-only connection creates a write-ahead log's files, unless told not to look.
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    try:
        database = sqlite3.connect(f"{path.absolute().as_uri()}?{mode}", uri=True, timeout=0.05)
        with contextlib.closing(database):
            database.text_factory = lambda data: data.decode(errors="replace")
            database.execute("PRAGMA query_only = ON")
            found = database.execute(statement)
            names = [column[0] for column in found.description]
            yield from (dict(zip(names, row, strict=True)) for row in found)
    except sqlite3.Error as error:
        raise OSError(f"{path}: {error}") from None
