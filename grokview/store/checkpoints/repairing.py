"""Finds the damage that a hook never comes across, since it reads so little."""

import sqlite3

from grokview.store.checkpoints import blobs
from grokview.store.checkpoints.changing import change, look
from grokview.store.checkpoints.database import checksum

# Not `packs`: no hook could write for as long as it takes to read them all.
_TABLES = ("roots", "folders", "changes", "blobs", "marks")
_WRONG_CHANGES = """
SELECT 1 FROM changes LEFT JOIN folders ON folders.id = folder
WHERE checksum IS NOT checksum(CAST(path || name AS BLOB), mode, size, hash, reason)"""
_WRONG_TREES = """
SELECT 1 FROM roots WHERE tree_checksum != (
    SELECT total(checksum) FROM (
        SELECT checksum, max(position) FROM folders CROSS JOIN changes ON folders.id = folder
        WHERE root = roots.id GROUP BY path, name
    )
)"""


def repair(path: str) -> None:
    """Drop a database's damaged packs. If its tables are damaged, set it aside."""
    if not look(path, _is_sound):
        change(path, _mend)


def _is_sound(database: sqlite3.Connection) -> bool:
    return _has_sound_tables(database) and not blobs.damaged_packs(database)


def _has_sound_tables(database: sqlite3.Connection) -> bool:
    for table in _TABLES:
        if database.execute(f"PRAGMA integrity_check({table})").fetchall() != [("ok",)]:
            return False
    database.create_function("checksum", 5, checksum)
    return not any(database.execute(query).fetchall() for query in (_WRONG_CHANGES, _WRONG_TREES))


def _mend(database: sqlite3.Connection) -> None:
    if not _has_sound_tables(database):
        raise sqlite3.DatabaseError("its tables are damaged")
    blobs.repack(database, blobs.damaged_packs(database))
