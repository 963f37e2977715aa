"""The size and health of each workspace's checkpoints."""

import os
import time
from contextlib import closing
from typing import NamedTuple

from grokview.store.checkpoints import layout, rows
from grokview.store.checkpoints.marks import DamagedCheckpointsError
from grokview.store.checkpoints.problems import DISK_FULL, read_problem
from grokview.store.checkpoints.reading import ReadOnlyDatabase


class WorkspaceStatus(NamedTuple):
    root: str  # or the database's own path, if it is too damaged to tell
    bytes: int  # worktrees share a database, and each is given an equal part of it
    last_at: float | None
    problem: str | None


def workspaces(home: layout.StrPath) -> list[WorkspaceStatus]:
    damaged = layout.stored_files(home, layout.DAMAGED)
    databases = {path.removesuffix(layout.DAMAGED) for path in damaged}
    databases.update(layout.stored_files(home, layout.DATABASE))
    found = {status.root: status for path in databases for status in _in_database(path)}
    for path in layout.stored_files(home, layout.PROBLEM):
        if problem := read_problem(path):
            status = found.get(problem.root, WorkspaceStatus(problem.root, 0, None, None))
            found[problem.root] = status._replace(problem=problem.message)
    if found and layout.is_nearly_full(layout.store_folder(home)):  # there was no room to note it
        found = {root: status._replace(problem=DISK_FULL) for root, status in found.items()}
    return sorted(found.values(), key=lambda status: status.root)


def _in_database(path: str) -> list[WorkspaceStatus]:
    size = layout.size_of(path) + layout.size_of(path + layout.DAMAGED)
    try:
        last_times = _last_times(path)
    except DamagedCheckpointsError as error:
        return [WorkspaceStatus(path, size, None, str(error))]
    damage = _earlier_damage(path)
    if damage and not last_times:
        return [WorkspaceStatus(path, size, None, damage)]
    return [
        WorkspaceStatus(root, size // len(last_times), last_at, damage)
        for root, last_at in last_times.items()
    ]


def _last_times(path: str) -> dict[str, float | None]:
    with closing(ReadOnlyDatabase(path)) as reading:
        if not reading.exists():
            return {}
        with reading.snapshot() as database:
            found = database.execute(
                """SELECT path, (SELECT max(time) FROM marks
                                 WHERE root = roots.id AND position IS NOT NULL) FROM roots"""
            )
            return {
                rows.root_from(root): None if last_at is None else rows.time_from(last_at)
                for root, last_at in found
            }


def _earlier_damage(path: str) -> str | None:
    damaged = path + layout.DAMAGED
    try:
        day = time.strftime("%Y-%m-%d", time.localtime(os.lstat(damaged).st_mtime))
    except FileNotFoundError:
        return None
    return (
        f"The checkpoints up to {day} were damaged, and have been set aside. "
        f"Later ones are sound. You can delete {damaged}."
    )
