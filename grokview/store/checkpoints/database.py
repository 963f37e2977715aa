"""One repository's SQLite file: its tables, its lock, and what becomes of a damaged one.

`changes` is a journal. A mark holds a position in it, and a path's state at that mark is its
last change up to there. So a scan may write its changes bit by bit: until its mark is written,
they are part of no checkpoint, and the next scan carries on from them.
"""

import contextlib
import os
import sqlite3
import stat
import time
from collections.abc import Callable, Iterator
from zlib import crc32

from grokview.store.checkpoints.layout import DAMAGED, remove
from grokview.store.disk.posix import try_lock

ERRORS = (sqlite3.Error, UnicodeDecodeError)  # SQLite's message may quote a damaged schema

_SCHEMA = """
PRAGMA page_size = 2048;
PRAGMA auto_vacuum = FULL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS roots (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path BLOB NOT NULL UNIQUE,
    used_at REAL NOT NULL,
    is_settled INTEGER NOT NULL DEFAULT 0,  -- no scan has stopped halfway
    tree_checksum INTEGER NOT NULL DEFAULT 0  -- the sum of the checksums of all that is present
);
CREATE TABLE IF NOT EXISTS folders (  -- the stat cache; see stat_cache.Folder
    id INTEGER PRIMARY KEY,
    root INTEGER NOT NULL,
    path BLOB NOT NULL,
    names BLOB,  -- null once the folder has gone
    stamps BLOB,
    unwalked BLOB,
    ignored BLOB,
    rules BLOB,
    stored_bytes INTEGER,
    stored_ignored INTEGER,
    is_partial INTEGER,
    UNIQUE (root, path)
);
CREATE TABLE IF NOT EXISTS changes (
    position INTEGER PRIMARY KEY AUTOINCREMENT,
    folder INTEGER NOT NULL,
    name BLOB NOT NULL,
    mode INTEGER,  -- with the file's type; null if it is absent
    size INTEGER,
    hash BLOB,
    reason TEXT,  -- why it is not stored
    ctime INTEGER,
    arrived INTEGER,  -- the ctime of a folder that may have brought it here later, or lost it
    checksum INTEGER
);
CREATE INDEX IF NOT EXISTS changes_by_path ON changes (folder, name);
CREATE TABLE IF NOT EXISTS packs (id INTEGER PRIMARY KEY AUTOINCREMENT, data BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS blobs (
    hash BLOB PRIMARY KEY,
    pack INTEGER NOT NULL,
    start INTEGER NOT NULL,
    size INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS marks (
    number INTEGER PRIMARY KEY,
    root INTEGER NOT NULL,
    position INTEGER,  -- null if the mark is not whole
    tree_checksum INTEGER,
    event TEXT NOT NULL,
    session_id TEXT NOT NULL,
    is_subagent INTEGER NOT NULL,
    prompt_id TEXT,
    tool_use_id TEXT,
    tool TEXT,
    time REAL NOT NULL,
    sent_at TEXT,
    duration_ms INTEGER,
    started_task TEXT,
    running_tasks TEXT NOT NULL,  -- one id a line
    head TEXT
);
CREATE INDEX IF NOT EXISTS marks_by_id ON marks (coalesce(tool_use_id, prompt_id));
PRAGMA user_version = 1;
COMMIT;
"""
_PRIMARY_CODE = 0xFF  # the part of an extended error code that is the plain one
# Our statements are fixed, so the last three mean that the tables are not as we left them.
_DAMAGE_CODES = (
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_ERROR,
    sqlite3.SQLITE_CONSTRAINT,
    sqlite3.SQLITE_MISMATCH,
)
_POLL_SECONDS = 0.01


def is_damage(error: Exception) -> bool:
    # An error of Python's own, such as for text that is not UTF-8, has no code.
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & _PRIMARY_CODE in _DAMAGE_CODES


def is_busy(error: Exception) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & _PRIMARY_CODE == sqlite3.SQLITE_BUSY


@contextlib.contextmanager
def writing(path: str, busy_seconds: float) -> Iterator[sqlite3.Connection]:
    """Open a database, creating it if need be. What is not committed by the end is dropped."""
    if not os.path.lexists(path):  # closing a file would drop the locks that SQLite holds on it
        os.close(open_private(path))
    if not stat.S_ISREG(os.lstat(path).st_mode):
        raise sqlite3.DatabaseError("it is not a regular file")
    # There is no WAL, because its readers have to write, and it fails on a network.
    database = sqlite3.connect(path, timeout=busy_seconds, isolation_level="IMMEDIATE")
    try:
        if not has_tables(database):
            database.executescript(_SCHEMA)
        database.execute("PRAGMA synchronous = NORMAL")
        database.execute("PRAGMA secure_delete = ON")
        database.execute("PRAGMA temp_store = MEMORY")  # a sandbox may allow no other file
        yield database
    finally:
        with contextlib.suppress(*ERRORS):
            database.rollback()  # closing puts that off for as long as any cursor lives
        database.close()


def checksum(path: bytes, mode: object, size: object, digest: object, reason: object) -> int:
    """Return what shows damage to a change. SQLite itself notices only damage to its structure."""
    if mode is None:
        return 0
    return crc32(repr((path, mode, size, digest, reason)).encode()) >> 1  # so it fits four bytes


def has_tables(database: sqlite3.Connection) -> bool:
    return bool(database.execute("PRAGMA user_version").fetchone()[0])


def open_private(path: str) -> int:
    """Open or create a file of the store. An agent may have put a link or a pipe in its place."""
    return os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW | os.O_NONBLOCK, 0o600)


@contextlib.contextmanager
def locked(path: str, check_wait: Callable[[float], None]) -> Iterator[None]:
    """Be the only one to scan into a database, or prune it.

    `check_wait` is told for how many seconds the present holder has had it, and raises to give up.
    """
    descriptor = open_private(path + ".lock")
    try:
        while not try_lock(descriptor):
            check_wait(time.time() - os.fstat(descriptor).st_mtime)
            time.sleep(_POLL_SECONDS)
        os.utime(descriptor)
        yield
    finally:
        os.close(descriptor)


def set_aside(path: str) -> None:
    """Rename a damaged database, so that a new one can start. The caller has its lock."""
    remove(path + "-journal")
    os.replace(path, path + DAMAGED)
    os.utime(path + DAMAGED, follow_symlinks=False)  # `status` says when it happened
