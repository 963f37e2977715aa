"""Writes what a survey found into the journal, in batches that outlast a kill or a timeout."""

import errno
import os
import sqlite3
import stat
from typing import NamedTuple

from grokview.store.checkpoints import stat_cache
from grokview.store.checkpoints.blobs import Packer
from grokview.store.checkpoints.database import checksum
from grokview.store.checkpoints.deadline import Deadline
from grokview.store.checkpoints.layout import is_nearly_full
from grokview.store.checkpoints.listing import Listing, Reason
from grokview.store.checkpoints.problems import DISK_FULL, OutOfTimeError, SkippedError
from grokview.store.checkpoints.survey import MB, Survey

_BATCH_BYTES = 8 * MB
_OUR_OWN_TROUBLE = (errno.EMFILE, errno.ENFILE, errno.ENOMEM)


class _Row(NamedTuple):
    mode: int | None
    size: int | None = None
    hash: bytes | None = None
    reason: Reason | None = None
    ctime: int | None = None

    def says_the_same(self, other: "_Row") -> bool:
        if self.reason:  # only its time can show that it has changed
            return self == other
        return self._replace(ctime=None) == other._replace(ctime=None)

    def checksum(self, path: bytes) -> int:
        return checksum(path, self.mode, self.size, self.hash, self.reason)


_ABSENT = _Row(None)


class Copier:
    def __init__(
        self,
        database: sqlite3.Connection,
        store_folder: str,
        root_id: int,
        root: bytes,
        deadline: Deadline,
    ) -> None:
        self._database = database
        self._store_folder = store_folder
        self._root_id = root_id
        self._root = root
        self._deadline = deadline
        self._packer = Packer(database)
        self._committed_bytes = 0
        self._checksum_change = 0

    def copy(self, survey: Survey) -> None:
        """The last batch is left for the caller to commit."""
        self._check_disk()
        try:
            for path in sorted(survey.unreached):
                self._drop_folder(path, survey)
            for listing in survey.listings.values():
                self._copy_folder(listing, survey.largest_file)
        except OutOfTimeError:
            self._commit()
            raise
        self._end_batch(is_last=True)

    def _end_batch(self, is_last: bool) -> None:
        self._packer.flush()
        self._database.execute(
            "UPDATE roots SET is_settled = ?, tree_checksum = tree_checksum + ? WHERE id = ?",
            (is_last, self._checksum_change, self._root_id),
        )
        self._checksum_change = 0

    def _drop_folder(self, path: bytes, survey: Survey) -> None:
        above = path
        while above and above not in survey.listings:
            above = stat_cache.parent_of(above)
        listing = survey.listings.get(above)
        lost_by = listing.changed_at if listing else 0
        folder = stat_cache.folder_id(self._database, self._root_id, path)
        for name, last in self._present(folder).items():
            self._append(folder, path + name, last, _ABSENT, lost_by)
        stat_cache.drop_folder(self._database, folder)

    def _copy_folder(self, listing: Listing, largest_file: int) -> None:
        folder = stat_cache.folder_id(self._database, self._root_id, listing.path)
        stat_cache.invalidate(self._database, folder)  # in case a batch ends within it
        present = self._present(folder)
        is_partial = False
        for name, status in listing.entries.items():
            last = present.pop(name, _ABSENT)
            if reason := listing.left_out.get(name):
                row = _unstored(status, reason)
            elif stat.S_ISDIR(status.st_mode):
                row = _Row(status.st_mode, ctime=status.st_ctime_ns)
            elif last.hash and listing.is_unchanged(name):
                continue
            else:
                row = self._store(self._root + listing.path + name, status, largest_file)
            is_partial = is_partial or row.reason is not None
            if not row.says_the_same(last):
                self._append(folder, listing.path + name, last, row, listing.arrived)
        for name, last in present.items():
            self._append(folder, listing.path + name, last, _ABSENT, listing.changed_at)
        cached = listing.as_folder()
        cached.is_partial = cached.is_partial or is_partial
        stat_cache.save_folder(self._database, folder, cached)

    def _present(self, folder: int) -> dict[bytes, _Row]:
        """Return what the journal last said is in a folder."""
        rows = self._database.execute(
            """SELECT CAST(name AS BLOB), mode, size, hash, reason, ctime, max(position)
               FROM changes WHERE folder = ? GROUP BY name""",
            (folder,),
        )
        return {name: _Row(*fields) for name, *fields, _ in rows if fields[0] is not None}

    def _append(self, folder: int, path: bytes, last: _Row, row: _Row, arrived: int) -> None:
        later = arrived if arrived > (row.ctime or 0) else None
        check = row.checksum(path)
        self._checksum_change += check - last.checksum(path)
        self._database.execute(
            "INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (folder, os.path.basename(path), *row, later, check),
        )

    def _store(self, path: bytes, listed: os.stat_result, largest_file: int) -> _Row:
        self._deadline.check()
        if self._packer.written_bytes - self._committed_bytes > _BATCH_BYTES:
            self._commit()
            self._check_disk()
        try:
            data, status = _read(path, listed, largest_file)
        except (FileNotFoundError, NotADirectoryError):
            return _ABSENT
        except OSError as error:
            if error.errno in _OUR_OWN_TROUBLE:
                raise
            return _unstored(listed, "unreadable")
        if data is None:
            return _unstored(status, "unreadable")
        return _Row(status.st_mode, len(data), self._packer.add(data), ctime=status.st_ctime_ns)

    def _commit(self) -> None:
        self._end_batch(is_last=False)
        self._database.commit()
        self._committed_bytes = self._packer.written_bytes

    def _check_disk(self) -> None:
        if is_nearly_full(self._store_folder):
            raise SkippedError(DISK_FULL)


def _unstored(status: os.stat_result, reason: Reason) -> _Row:
    return _Row(status.st_mode, status.st_size, reason=reason, ctime=status.st_ctime_ns)


def _read(
    path: bytes, listed: os.stat_result, largest_file: int
) -> tuple[bytes | None, os.stat_result]:
    """Return a file's bytes or a link's target, or None if it has become something else."""
    if stat.S_ISLNK(listed.st_mode):
        return os.readlink(path), listed
    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode) or status.st_size > largest_file:
            return None, status
        with open(descriptor, "rb", buffering=0, closefd=False) as file:
            return file.readall(), os.fstat(descriptor)
    finally:
        os.close(descriptor)
