"""What a scan has yet to write. It is gathered first, so that the database is held only briefly."""

import os
import sqlite3
from typing import NamedTuple

from grokview.store.checkpoints import stat_cache
from grokview.store.checkpoints.blobs import BATCH_BYTES, Packer
from grokview.store.checkpoints.database import checksum
from grokview.store.checkpoints.listing import Reason
from grokview.store.checkpoints.stat_cache import Folder

_MOST_CHANGES = 5000


class Row(NamedTuple):
    """What the journal says of a path."""

    mode: int | None
    size: int | None = None
    hash: bytes | None = None
    reason: Reason | None = None
    ctime: int | None = None

    def says_the_same(self, other: "Row") -> bool:
        if self.reason:  # only its time can show that it has changed
            return self == other
        return self._replace(ctime=None) == other._replace(ctime=None)

    def checksum(self, path: bytes) -> int:
        return checksum(path, self.mode, self.size, self.hash, self.reason)


ABSENT = Row(None)


class _Change(NamedTuple):
    path: bytes
    last: Row
    row: Row
    arrived: int


class Batch:
    def __init__(self, database: sqlite3.Connection, root_id: int) -> None:
        self.packer = Packer(database)
        self.finished: list[Folder] = []
        self.gone: list[bytes] = []
        self._changes: list[_Change] = []
        self._database = database
        self._root_id = root_id

    @property
    def is_full(self) -> bool:
        return self.packer.packed_bytes > BATCH_BYTES or len(self._changes) > _MOST_CHANGES

    def add(self, path: bytes, last: Row, row: Row, arrived: int) -> None:
        self._changes.append(_Change(path, last, row, arrived))

    def write(self, is_last: bool) -> None:
        """The caller commits."""
        self.packer.flush()
        self._write_changes()
        for folder in self.finished:
            stat_cache.save_folder(self._database, self._id_of(folder.path), folder)
        for path in self.gone:
            stat_cache.drop_folder(self._database, self._id_of(path))
        self._database.execute(
            "UPDATE roots SET is_settled = ? WHERE id = ?", (is_last, self._root_id)
        )

    def _write_changes(self) -> None:
        folders = {stat_cache.parent_of(change.path) for change in self._changes}
        ids = {path: self._id_of(path) for path in sorted(folders)}
        for folder in ids.values():
            stat_cache.invalidate(self._database, folder)  # the batch may end within it
        values = []
        difference = 0
        for path, last, row, arrived in self._changes:
            check = row.checksum(path)
            difference += check - last.checksum(path)
            later = arrived if arrived > (row.ctime or 0) else None
            folder = ids[stat_cache.parent_of(path)]
            values.append((folder, os.path.basename(path), *row, later, check))
        self._database.executemany(
            "INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values
        )
        self._database.execute(
            "UPDATE roots SET tree_checksum = tree_checksum + ? WHERE id = ?",
            (difference, self._root_id),
        )

    def _id_of(self, path: bytes) -> int:
        return stat_cache.folder_id(self._database, self._root_id, path)
