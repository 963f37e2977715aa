"""Brings the index up to date with its sources."""

import contextlib
import os
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from grokview.store.disk.writing import locked
from grokview.store.model.progress import Progress
from grokview.store.model.search import Searchable
from grokview.store.search.additions import additions_of
from grokview.store.search.database import set_merging, stored_versions
from grokview.store.search.jobs import Job, Reading
from grokview.store.search.reading import readings
from grokview.store.search.rows import SessionRows, stored_cursor

_REPORT_SECONDS = 0.25
# Every commit leaves SQLite more to merge, so they get rarer as the work goes on.
_UNCOMMITTED_SHARE = 0.3  # of the time so far
_LONGEST_TRANSACTION = 5.0  # seconds
_SKIM_SHARE = 0.1  # of the progress shown
_READ_SHARE = 1 - _SKIM_SHARE
_WORTH_SKIMMING = 10  # new sessions
_LONG_BUILD = 200  # new sessions. Merging would write their words several times over
_ID_LENGTH = 36  # a session's path ends with its UUID

SourceVersions = list[tuple[Searchable, dict[str, str]]]  # each source, with its `versions`


class _Wanted(NamedTuple):
    """A session as its source has it now."""

    path: str
    source: Searchable
    version: str


class Feed:
    def __init__(self, database: sqlite3.Connection, path: Path) -> None:
        self._database = database
        self._lock_path = path.with_suffix(".feed")
        self._began_at = 0.0
        self._committed_at = 0.0
        self._reported_at = 0.0

    def update(self, current: SourceVersions, progress: Progress, skim_first: bool) -> None:
        """With `skim_first`, titles and prompts become searchable ahead of the rest."""
        wanted = {
            path: _Wanted(path, source, version)
            for source, versions in current
            for path, version in versions.items()
        }
        with self._writing(progress):
            known = stored_versions(self._database)  # another grokview may have been first
            for path in known.keys() - wanted.keys():
                self._rows(path).remove()
            stale = [each for each in wanted.values() if known.get(each.path) != each.version]
            # An id begins with its time, so this puts the newest first.
            stale.sort(key=lambda session: session.path[-_ID_LENGTH:], reverse=True)
            new = [session for session in stale if session.path not in known]
            set_merging(self._database, is_put_off=len(new) >= _LONG_BUILD)
            if skim_first and len(new) > _WORTH_SKIMMING:
                self._skim(new, progress)
            self._commit()
            progress(_SKIM_SHARE)
            self._read_all(stale, progress)

    def _skim(self, sessions: list[_Wanted], progress: Progress) -> None:
        for done, (path, source, _) in enumerate(sessions):
            rows = self._rows(path)
            rows.describe(source.session(path))
            rows.add(additions_of(source.skim(path)), replacing=False)
            self._report_if_due(progress, _SKIM_SHARE * done / len(sessions))

    def _read_all(self, sessions: list[_Wanted], progress: Progress) -> None:
        jobs = [
            Job(source, path, stored_cursor(self._database, os.fsencode(path)))
            for path, source, _ in sessions
        ]
        with contextlib.closing(readings(jobs)) as in_order:
            for done, reading in enumerate(in_order):
                for share in self._take(sessions[done], reading):
                    read = (done + share) / len(sessions)
                    self._report_if_due(progress, _SKIM_SHARE + _READ_SHARE * read)

    def _take(self, session: _Wanted, reading: Reading) -> Iterator[float]:
        """Index what a session has gained. Yield the share done wherever a commit is safe."""
        path, source, version = session
        rows = self._rows(path)
        rows.describe(source.session(path))
        bookmark = None
        replacing = True
        for batch in reading:
            if batch.restart:
                rows.clear()
                replacing = False
            rows.add(batch.additions, replacing)
            bookmark = batch.bookmark
            if bookmark is None:  # the last batch is committed together with its bookmark
                yield batch.share
        rows.finish(version, bookmark)
        yield 1.0

    def _rows(self, path: str) -> SessionRows:
        return SessionRows(self._database, os.fsencode(path))

    @contextlib.contextmanager
    def _writing(self, progress: Progress) -> Iterator[None]:
        progress(0.0)
        with locked(self._lock_path, patience=float("inf")), self._database:
            self._begin()
            self._began_at = time.monotonic()
            self._reported_at = self._began_at
            yield

    def _begin(self) -> None:
        self._database.execute("BEGIN IMMEDIATE")
        self._committed_at = time.monotonic()

    def _commit(self) -> None:
        self._database.execute("COMMIT")
        self._begin()

    def _report_if_due(self, progress: Progress, share: float) -> None:
        """Report and commit now and then, so that searches answer from what is there so far."""
        now = time.monotonic()
        if now - self._reported_at < _REPORT_SECONDS:
            return
        patience = min(_UNCOMMITTED_SHARE * (now - self._began_at), _LONGEST_TRANSACTION)
        if now - self._committed_at > patience:
            self._commit()
        progress(share)
        self._reported_at = now
