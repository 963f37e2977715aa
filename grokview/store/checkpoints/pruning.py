"""Drops old checkpoints, and gives their space back. What is deleted is overwritten."""

import contextlib
import os
import sqlite3
import time
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import NamedTuple

from grokview.store.checkpoints import compacting, layout
from grokview.store.checkpoints.changing import change, delete, explained, look
from grokview.store.checkpoints.repairing import repair
from grokview.store.checkpoints.survey import MB
from grokview.store.disk.config import CheckpointSettings
from grokview.store.disk.errors import StoreError

FORGOTTEN = "forgotten"  # the session of a mark that only shows that somebody was at work

_DAY = 24 * 3600
_ROOM_LEFT = 0.9  # of the limit, so that the next change does not start another pruning


class _Oldest(NamedTuple):
    time: float
    database_file: str
    root_id: int


def prune(
    home: layout.StrPath,
    limits: CheckpointSettings,
    clock: Callable[[], float] = time.time,
    repairs: bool = True,
) -> int:
    """Drop what is too old, and then the oldest until the rest fits. Return the bytes freed.

    `repairs` first reads everything, to drop damaged packs and set aside damaged databases.
    A database that fails does not hold up the others. Its `StoreError` is raised at the end.
    """
    with explained(layout.store_folder(home)):
        before = layout.total_bytes(home)
        pruning = _Pruning(home)
        if repairs:
            pruning.repair()
        pruning.drop_older_than(clock() - limits.max_age_days * _DAY)
        if layout.total_bytes(home) > limits.max_total_mb * MB:
            pruning.shrink_to(limits.max_total_mb * MB * _ROOM_LEFT)
        if pruning.failures:
            raise next(iter(pruning.failures.values()))
        return max(0, before - layout.total_bytes(home))


def forget(
    home: layout.StrPath, session_ids: Collection[str], keep_ids: Collection[str] = ()
) -> None:
    """Drop the states that these sessions saw, and every copy that no other state needs.

    Marks whose prompt or call is in `keep_ids` stay, for the forks that share them.
    """
    with explained(layout.store_folder(home)):
        for path in layout.stored_files(home, layout.DATABASE):
            change(path, partial(_forget_in, set(session_ids), set(keep_ids)))
        _remove_damaged(home)  # there is no telling whose files they hold


def delete_all(home: layout.StrPath) -> int:
    """Delete every checkpoint. Return the bytes freed."""
    with explained(layout.store_folder(home)):
        before = layout.total_bytes(home)
        for path in layout.stored_files(home, layout.DATABASE):
            delete(path)
        _remove_damaged(home)
        for path in layout.stored_files(home, layout.PROBLEM):
            layout.remove(path)
        return max(0, before - layout.total_bytes(home))


def sessions_to_forget(home: layout.StrPath, keep_ids: Collection[str] = ()) -> set[str]:
    """Return the sessions that have a mark which `forget` would not keep."""
    found: set[str] = set()
    with explained(layout.store_folder(home)):
        for path in layout.stored_files(home, layout.DATABASE):
            marks = look(path, partial(_unshared_marks, set(keep_ids))) or []
            found.update(session_id for _, _, session_id in marks)
    return found - {FORGOTTEN}


def _unshared_marks(keep_ids: set[str], database: sqlite3.Connection) -> list[tuple[int, int, str]]:
    """Return the number, the root and the session of each. A call's marks go with its prompt."""
    query = "SELECT number, root, session_id, event, prompt_id, tool_use_id FROM marks ORDER BY 1"
    prompts: dict[str, str | None] = {}  # the latest of each session
    unshared = []
    for number, root_id, session_id, event, prompt_id, call_id in database.execute(query):
        if event == "prompt":
            prompts[session_id] = prompt_id
        if keep_ids.isdisjoint((call_id, prompt_id or prompts.get(session_id))):
            unshared.append((number, root_id, session_id))
    return unshared


def _forget_in(session_ids: set[str], keep_ids: set[str], database: sqlite3.Connection) -> None:
    root_ids = set()
    for number, root_id, session_id in _unshared_marks(keep_ids, database):
        if session_id in session_ids:
            # Without the mark, its changes would pass for those of a command that it overlapped.
            database.execute(
                "UPDATE marks SET position = NULL, session_id = ?, head = NULL WHERE number = ?",
                (FORGOTTEN, number),
            )
            root_ids.add(root_id)
    for root_id in root_ids:
        compacting.drop_unmarked_end(database, root_id)
    if root_ids:
        compacting.compact(database)


class _Pruning:
    def __init__(self, home: layout.StrPath) -> None:
        self.failures: dict[str, StoreError] = {}
        self._home = home

    def repair(self) -> None:
        for path in layout.stored_files(self._home, layout.DATABASE):
            with self._trying(path):
                repair(path)

    def drop_older_than(self, cutoff: float) -> None:
        for oldest in self._oldest_of_each_root():
            if oldest.time < cutoff:
                work = partial(compacting.drop_older_than, root_id=oldest.root_id, cutoff=cutoff)
                with self._trying(oldest.database_file):
                    change(oldest.database_file, work)
        for suffix in (layout.DAMAGED, layout.PROBLEM, ".tmp"):
            for path in layout.stored_files(self._home, suffix):
                with contextlib.suppress(FileNotFoundError):
                    if os.lstat(path).st_mtime < cutoff:
                        layout.remove(path)

    def shrink_to(self, size: float) -> None:
        _remove_damaged(self._home)
        while layout.total_bytes(self._home) > size:
            oldest = min(self._oldest_of_each_root(), default=None)
            if oldest is None:
                return
            work = partial(compacting.drop_oldest, root_id=oldest.root_id)
            with self._trying(oldest.database_file):
                change(oldest.database_file, work)

    def _oldest_of_each_root(self) -> list[_Oldest]:
        found = []
        for path in layout.stored_files(self._home, layout.DATABASE):
            if path not in self.failures:
                with self._trying(path):
                    found += _oldest_in(path)
        return found

    @contextlib.contextmanager
    def _trying(self, path: str) -> Iterator[None]:
        try:
            with explained(path):
                yield
        except StoreError as error:
            self.failures[path] = error


def _oldest_in(path: str) -> list[_Oldest]:
    query = """SELECT CAST(coalesce((SELECT min(time) FROM marks WHERE root = roots.id), used_at)
                           AS REAL), id FROM roots"""
    rows = look(path, lambda database: database.execute(query).fetchall())
    if not rows:
        # This removes it or sets it aside, unless a hook has put it right meanwhile.
        change(path, lambda database: database.execute(query).fetchall())
    return [_Oldest(oldest or 0.0, path, root_id) for oldest, root_id in rows or []]


def _remove_damaged(home: layout.StrPath) -> None:
    for path in layout.stored_files(home, layout.DAMAGED):
        layout.remove(path)
