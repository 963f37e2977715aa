"""Changing a database from outside the hook, where a failure is a `StoreError`."""

import contextlib
import sqlite3
import time
from collections.abc import Callable, Iterator
from typing import TypeVar

from grokview.store.checkpoints import layout
from grokview.store.checkpoints.database import (
    ERRORS,
    is_busy,
    is_damage,
    locked,
    set_aside,
    writing,
)
from grokview.store.disk.errors import StoreError, describe

_WAIT_SECONDS = 10

_Answer = TypeVar("_Answer")


def look(path: str, question: Callable[[sqlite3.Connection], _Answer]) -> _Answer | None:
    """Ask without the lock that hooks wait for. Return None if the database is damaged."""
    try:
        with writing(path, _WAIT_SECONDS) as database:
            return question(database)
    except ERRORS as error:
        if not is_damage(error):
            raise
        return None


def change(path: str, work: Callable[[sqlite3.Connection], object]) -> None:
    """Change a database as one. It is set aside if damaged, and removed if left empty."""
    with locked(path, _deadline(path)):
        try:
            with writing(path, _WAIT_SECONDS) as database:
                work(database)
                is_empty = not database.execute("SELECT 1 FROM roots").fetchone()
                if not is_empty:
                    database.commit()
        except ERRORS as error:
            if not is_damage(error):
                raise
            set_aside(path)
            return
        if is_empty:
            _remove(path)


def delete(path: str) -> None:
    with locked(path, _deadline(path)):
        _remove(path)


def _remove(path: str) -> None:
    layout.remove(path + "-journal")
    layout.remove(path)


def _deadline(path: str) -> Callable[[float], None]:
    end = time.monotonic() + _WAIT_SECONDS

    def check_wait(_held_for: float) -> None:
        if time.monotonic() > end:
            raise _in_use(path)

    return check_wait


def _in_use(path: str) -> StoreError:
    return StoreError(f"Another process holds the checkpoints in {path}. Try again in a moment.")


@contextlib.contextmanager
def explained(path: str) -> Iterator[None]:
    try:
        yield
    except (OSError, *ERRORS) as error:
        if is_busy(error):
            raise _in_use(path) from error
        cause = describe(error) if isinstance(error, OSError) else error
        advice = "Put that right and try again, or delete them by hand."
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
            advice = "Free a little space first, or use `grokview checkpoints prune --all --yes`."
        raise StoreError(f"Cannot change the checkpoints in {path} ({cause}). {advice}") from error
