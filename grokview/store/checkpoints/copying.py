"""Reads what a survey found changed into the journal, in batches that outlast a kill."""

import errno
import os
import sqlite3
import stat

from grokview.store.checkpoints import stat_cache
from grokview.store.checkpoints.batch import ABSENT, Batch, Row
from grokview.store.checkpoints.deadline import Deadline
from grokview.store.checkpoints.layout import is_nearly_full
from grokview.store.checkpoints.listing import Listing, Reason
from grokview.store.checkpoints.problems import DISK_FULL, OutOfTimeError, SkippedError
from grokview.store.checkpoints.survey import Survey

_CACHE_KB = 32_000  # room for the index of hashes, beside a batch
_OUR_OWN_TROUBLE = (errno.EMFILE, errno.ENFILE, errno.ENOMEM)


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
        self._batch = Batch(database, root_id)

    def copy(self, survey: Survey) -> None:
        """The last batch is left for the caller to commit."""
        self._check_disk()
        self._database.execute(f"PRAGMA cache_size = -{_CACHE_KB}")
        try:
            for path in sorted(survey.unreached):
                self._drop_folder(path, survey)
            for listing in survey.listings.values():
                self._copy_folder(listing, survey.largest_file)
        except OutOfTimeError:
            self._commit()
            raise
        self._batch.write(is_last=True)

    def _drop_folder(self, path: bytes, survey: Survey) -> None:
        self._check_progress()
        above = path
        while above and above not in survey.listings:
            above = stat_cache.parent_of(above)
        listing = survey.listings.get(above)
        lost_by = listing.changed_at if listing else 0
        for name, last in self._present(path).items():
            self._batch.add(path + name, last, ABSENT, lost_by)
        self._batch.gone.append(path)

    def _copy_folder(self, listing: Listing, largest_file: int) -> None:
        folder = listing.as_folder()
        present = self._present(listing.path)
        for name, status in listing.entries.items():
            path = listing.path + name
            last = present.pop(name, ABSENT)
            if reason := listing.left_out.get(name):
                row = _unstored(status, reason)
            elif stat.S_ISDIR(status.st_mode):
                row = Row(status.st_mode, ctime=status.st_ctime_ns)
            elif last.hash and listing.is_unchanged(name):
                continue
            else:
                row = self._store(self._root + path, status, largest_file)
            if row.reason:
                folder.is_partial = True
            if not row.says_the_same(last):
                self._batch.add(path, last, row, listing.arrived)
        for name, last in present.items():
            self._batch.add(listing.path + name, last, ABSENT, listing.changed_at)
        self._batch.finished.append(folder)

    def _present(self, folder: bytes) -> dict[bytes, Row]:
        """Return what the journal last said is in a folder."""
        rows = self._database.execute(
            """SELECT CAST(name AS BLOB), mode, size, hash, reason, ctime, max(position)
               FROM folders CROSS JOIN changes ON folders.id = folder
               WHERE root = ? AND path = ? GROUP BY name""",
            (self._root_id, folder),
        )
        return {name: Row(*fields) for name, *fields, _ in rows if fields[0] is not None}

    def _store(self, path: bytes, listed: os.stat_result, largest_file: int) -> Row:
        self._check_progress()
        try:
            data, status = _read(path, listed, largest_file)
        except (FileNotFoundError, NotADirectoryError):
            return ABSENT
        except OSError as error:
            if error.errno in _OUR_OWN_TROUBLE:
                raise
            return _unstored(listed, "unreadable")
        if data is None:
            return _unstored(status, "unreadable")
        digest = self._batch.packer.add(data)
        return Row(status.st_mode, len(data), digest, ctime=status.st_ctime_ns)

    def _check_progress(self) -> None:
        """Stop if time is up, and commit if the batch is full."""
        self._deadline.check()
        if self._batch.is_full:
            self._commit()
            self._check_disk()

    def _commit(self) -> None:
        self._batch.write(is_last=False)
        self._database.commit()
        self._batch = Batch(self._database, self._root_id)

    def _check_disk(self) -> None:
        if is_nearly_full(self._store_folder):
            raise SkippedError(DISK_FULL)


def _unstored(status: os.stat_result, reason: Reason) -> Row:
    return Row(status.st_mode, status.st_size, reason=reason, ctime=status.st_ctime_ns)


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
