"""The stamps of every folder's entries at the last scan, which show what needs another look."""

import os
import sqlite3
import stat
from struct import Struct

from grokview.store.disk.posix import lstat_in

ITSELF = b"."  # the first of each folder's names
REPOSITORY = b"git:"  # begins the rules of a folder that has a `.git`
STAMP = Struct("<HQqqq")

_OLDEST = -(2**63)
_NEWEST = 2**63 - 1
_SECOND = 10**9  # in nanoseconds, as all times here
_FINE_TICK = _SECOND // 50
_COARSE_TICK = 2 * _SECOND


class Folder:
    """A row of the cache. Its lists of names are joined by NUL."""

    def __init__(self, path: bytes, names: bytes, stamps: bytes) -> None:
        self.path = path  # from the root, with a slash at its end; empty for the root itself
        self.names = names
        self.stamps = stamps  # one for each name
        self.unwalked = b""  # the subfolders that are left out
        self.ignored = b""
        self.rules = b""  # changes whenever git may ignore other names from here down
        self.stored_bytes = 0
        self.stored_ignored = 0  # how many ignored files are stored
        self.is_partial = False  # something in it is ignored or not stored

    @property
    def is_repository(self) -> bool:
        return self.rules.startswith(REPOSITORY)

    def subfolders(self) -> list[bytes]:
        """Return those to walk, from the stamps, which are checked against the disk."""
        skipped = {ITSELF, *split(self.unwalked)}
        entries = zip(split(self.names), STAMP.iter_unpack(self.stamps), strict=True)
        return [name for name, stamp in entries if stat.S_ISDIR(stamp[0]) and name not in skipped]

    def stamps_by_name(self) -> dict[bytes, bytes]:
        starts = range(0, len(self.stamps) - STAMP.size + 1, STAMP.size)
        stamps = (self.stamps[start : start + STAMP.size] for start in starts)
        return dict(zip(split(self.names), stamps, strict=False))


def split(names: bytes) -> list[bytes]:
    return names.split(b"\0") if names else []


def parent_of(path: bytes) -> bytes:
    """Return the folder that holds a file, or another folder."""
    return path[: path.rfind(b"/", 0, -1) + 1]


def stamp_of(status: os.stat_result) -> bytes:
    mtime = status.st_mtime_ns
    if not _OLDEST <= mtime <= _NEWEST:  # `touch` can set any year
        mtime = 0
    return STAMP.pack(status.st_mode, status.st_ino, status.st_size, mtime, status.st_ctime_ns)


def stamp_to_keep(status: os.stat_result, seen_at: int) -> bytes:
    """Return a stamp that matches nothing if a write in the same clock tick could hide in it."""
    tick = _FINE_TICK if status.st_ctime_ns % _SECOND else _COARSE_TICK
    if status.st_ctime_ns > seen_at - tick:
        return STAMP.pack(status.st_mode, status.st_ino, -1, 0, seen_at)
    return stamp_of(status)


def open_folder(path: bytes) -> int:
    return os.open(path.rstrip(b"/"), os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)


def find_stale(database: sqlite3.Connection, root_id: int, root: bytes) -> set[bytes]:
    """Return the folders that are not as the cache has them. `root` ends in a slash."""
    rows = database.execute(
        """SELECT CAST(path AS BLOB), CAST(names AS BLOB), stamps FROM folders
           WHERE root = ? AND names IS NOT NULL""",
        (root_id,),
    ).fetchall()
    stale = set() if rows else {b""}
    for path, names, stamps in rows:
        try:
            if _stamps_now(root + path, names) != stamps:
                stale.add(path)
        except (OSError, ValueError):
            stale.add(path)
            stale.add(parent_of(path))  # which decides whether a folder can be walked
    return stale


def _stamps_now(path: bytes, names: bytes) -> bytes:
    folder = open_folder(path)
    try:
        return b"".join([stamp_of(lstat_in(folder, name)) for name in names.split(b"\0")])
    finally:
        os.close(folder)


def load_folders(database: sqlite3.Connection, root_id: int) -> dict[bytes, Folder]:
    rows = database.execute(
        """SELECT CAST(path AS BLOB), CAST(names AS BLOB), CAST(stamps AS BLOB),
                  CAST(unwalked AS BLOB), CAST(ignored AS BLOB), CAST(rules AS BLOB),
                  CAST(stored_bytes AS INTEGER), CAST(stored_ignored AS INTEGER), is_partial
           FROM folders WHERE root = ? AND names IS NOT NULL""",
        (root_id,),
    )
    folders = {}
    for path, names, stamps, unwalked, ignored, rules, size, count, is_partial in rows:
        folder = Folder(path, names, stamps or b"")
        folder.unwalked = unwalked
        folder.ignored = ignored
        folder.rules = rules or b""
        folder.stored_bytes = size or 0
        folder.stored_ignored = count or 0
        folder.is_partial = bool(is_partial)
        folders[path] = folder
    return folders


def folder_id(database: sqlite3.Connection, root_id: int, path: bytes) -> int:
    """Return a folder's id, which it keeps even while it is gone."""
    key = (root_id, path)
    database.execute("INSERT OR IGNORE INTO folders (root, path) VALUES (?, ?)", key)
    found = database.execute("SELECT id FROM folders WHERE root = ? AND path = ?", key)
    return int(found.fetchone()[0])


def save_folder(database: sqlite3.Connection, row_id: int, folder: Folder) -> None:
    database.execute(
        """UPDATE folders SET names = :names, stamps = :stamps, unwalked = :unwalked,
               ignored = :ignored, rules = :rules, stored_bytes = :stored_bytes,
               stored_ignored = :stored_ignored, is_partial = :is_partial
           WHERE id = :id""",
        {**vars(folder), "id": row_id},
    )


def invalidate(database: sqlite3.Connection, row_id: int) -> None:
    """Have the next scan compare all of a folder with the journal."""
    database.execute("UPDATE folders SET names = ?, stamps = NULL WHERE id = ?", (ITSELF, row_id))


def drop_folder(database: sqlite3.Connection, row_id: int) -> None:
    database.execute(
        """UPDATE folders SET names = NULL, stamps = NULL, unwalked = NULL, ignored = NULL
           WHERE id = ?""",
        (row_id,),
    )
