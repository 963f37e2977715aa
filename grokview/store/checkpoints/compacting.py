"""Takes marks out of one database, and then all that only they needed."""

import sqlite3

from grokview.store.checkpoints import blobs, stat_cache

_PARTS = 8  # an eighth of a workspace's marks go before its size is looked at again

# A change is needed if it is its path's last, or if a whole mark falls between it and the next.
_UNSEEN_CHANGES = """
DELETE FROM changes WHERE position IN (
    SELECT position FROM (
        SELECT position, folder,
               lead(position) OVER (PARTITION BY folder, name ORDER BY position) AS next
        FROM changes
    ) AS change
    CROSS JOIN folders ON folders.id = change.folder
    WHERE next IS NOT NULL AND NOT EXISTS (
        SELECT 1 FROM seen
        WHERE seen.root = folders.root AND seen.position >= change.position AND seen.position < next
    )
)"""
_NEEDLESS_ABSENCES = """
DELETE FROM changes WHERE mode IS NULL AND NOT EXISTS (
    SELECT 1 FROM changes AS earlier
    WHERE earlier.folder = changes.folder AND earlier.name = changes.name
        AND earlier.position < changes.position AND earlier.mode IS NOT NULL
)"""


def drop_older_than(database: sqlite3.Connection, root_id: int, cutoff: float) -> None:
    query = "SELECT max(number) FROM marks WHERE root = ? AND time < ?"
    (last,) = database.execute(query, (root_id, cutoff)).fetchone()
    _drop_marks(database, root_id, last)
    is_unused = database.execute(
        """SELECT 1 FROM roots WHERE id = ? AND CAST(used_at AS REAL) < ?
           AND NOT EXISTS (SELECT 1 FROM marks WHERE root = roots.id)""",
        (root_id, cutoff),
    ).fetchone()
    if is_unused:
        _drop_root(database, root_id)
    compact(database)


def drop_oldest(database: sqlite3.Connection, root_id: int) -> None:
    """Drop some of a root's marks, or its copy of the workspace if it has none left."""
    query = "SELECT number FROM marks WHERE root = ? ORDER BY number"
    numbers = [number for (number,) in database.execute(query, (root_id,))]
    if numbers:
        _drop_marks(database, root_id, numbers[len(numbers) // _PARTS])
    else:
        _drop_root(database, root_id)
    compact(database)


def drop_unmarked_end(database: sqlite3.Connection, root_id: int) -> None:
    """Drop the changes after a root's last whole mark. The next scan finds those that stand."""
    query = "SELECT max(position), tree_checksum FROM marks WHERE root = ?"
    last, tree_checksum = database.execute(query, (root_id,)).fetchone()
    if last is None:
        _drop_root(database, root_id)
        return
    folders = database.execute(
        """SELECT id FROM folders
           WHERE root = ? AND id IN (SELECT folder FROM changes WHERE position > ?)""",
        (root_id, last),
    ).fetchall()
    for (folder,) in folders:
        database.execute("DELETE FROM changes WHERE folder = ? AND position > ?", (folder, last))
        stat_cache.drop_folder(database, folder)  # with the names that it had
        stat_cache.invalidate(database, folder)
    database.execute(
        "DELETE FROM folders WHERE root = ? AND id NOT IN (SELECT folder FROM changes)", (root_id,)
    )
    database.execute(
        "UPDATE roots SET is_settled = 0, tree_checksum = ? WHERE id = ?", (tree_checksum, root_id)
    )


def compact(database: sqlite3.Connection) -> None:
    """Delete the changes that no mark sees, and the copies that no change names."""
    if not database.execute("SELECT 1 FROM roots").fetchone():
        return  # the whole file is about to go, which needs no room on a full disk
    database.execute(
        "CREATE TEMP TABLE seen (root, position, PRIMARY KEY (root, position)) WITHOUT ROWID"
    )
    database.execute(
        "INSERT OR IGNORE INTO seen SELECT root, position FROM marks WHERE position IS NOT NULL"
    )
    database.execute(_UNSEEN_CHANGES)
    database.execute("DROP TABLE seen")
    database.execute(_NEEDLESS_ABSENCES)
    database.execute(
        "DELETE FROM folders WHERE names IS NULL AND id NOT IN (SELECT folder FROM changes)"
    )
    blobs.drop_unused(database)


def _drop_marks(database: sqlite3.Connection, root_id: int, last: int | None) -> None:
    database.execute("DELETE FROM marks WHERE root = ? AND number <= ?", (root_id, last))


def _drop_root(database: sqlite3.Connection, root_id: int) -> None:
    database.execute(
        "DELETE FROM changes WHERE folder IN (SELECT id FROM folders WHERE root = ?)", (root_id,)
    )
    database.execute("DELETE FROM folders WHERE root = ?", (root_id,))
    database.execute("DELETE FROM marks WHERE root = ?", (root_id,))
    database.execute("DELETE FROM roots WHERE id = ?", (root_id,))
