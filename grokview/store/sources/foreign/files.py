"""Careful ways to read files that belong to another program."""

import contextlib
import os
import sqlite3
import stat
from collections.abc import Iterator
from pathlib import Path

from grokview.store.disk.values import Json, as_int, as_str
from grokview.store.model.session import one_line

_MILLISECONDS_FROM = 1_577_836_800_000  # 2020; a smaller time is taken to be in seconds
_BUSY_SECONDS = 0.05


def modified_at(path: str) -> float | None:
    """Return when a file was last written; None unless it is a regular one with content."""
    try:
        status = os.lstat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime if stat.S_ISREG(status.st_mode) and status.st_size > 0 else None


def folders(path: Path) -> list[Path]:
    """Return the folders in a directory. Unlike a glob, this raises if it cannot be read."""
    try:
        return [child for child in path.iterdir() if child.is_dir() and not child.is_symlink()]
    except FileNotFoundError:
        return []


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
    try:
        with _opened(path) as database:
            database.text_factory = lambda data: data.decode(errors="replace")
            database.execute("PRAGMA query_only = ON")
            found = database.execute(statement)
            names = [name for name, *_ in found.description]
            for row in found:
                yield dict(zip(names, row, strict=True))
    except sqlite3.Error as error:
        raise OSError(f"{path}: {error}") from None


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    """Even a read-only connection makes or changes the files of a write-ahead log. These do not."""
    with contextlib.ExitStack() as stack:
        if modified_at(f"{path}-wal") is None:
            address = f"{path.absolute().as_uri()}?immutable=1"
        elif os.path.exists(f"{path}-shm"):
            address = f"{path.absolute().as_uri()}?mode=ro&readonly_shm=1"
        else:  # SQLite cannot read this log without making an index beside it
            address = stack.enter_context(_copied(path)).as_uri()
        database = sqlite3.connect(address, uri=True, timeout=_BUSY_SECONDS)
        yield stack.enter_context(contextlib.closing(database))


@contextlib.contextmanager
def _copied(database: Path) -> Iterator[Path]:
    import shutil
    import tempfile

    with tempfile.TemporaryDirectory(prefix="grokview-") as folder:
        copy = Path(folder, database.name)
        shutil.copyfile(database, copy)
        shutil.copyfile(f"{database}-wal", f"{copy}-wal")
        yield copy
