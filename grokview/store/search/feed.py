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
from grokview.store.search.database import SessionRows

_COMMIT_SECONDS = 0.25
_SKIM_SHARE = 0.1  # of the progress shown
_READ_SHARE = 1 - _SKIM_SHARE
_WORTH_SKIMMING = 10  # new sessions
_ID_LENGTH = 36  # a session's path ends with its UUID


class _Wanted(NamedTuple):
    """A session as its source has it now."""

    path: str
    source: Searchable
    version: str


class Feed:
    def __init__(self, database: sqlite3.Connection, path: Path, sources: list[Searchable]) -> None:
        self._database = database
        self._lock_path = path.with_suffix(".feed")
        self._sources = sources
        self._committed_at = 0.0

    def update(self, progress: Progress, skim_first: bool) -> None:
        """With `skim_first`, titles and prompts become searchable ahead of the rest."""
        wanted = {
            path: _Wanted(path, source, version)
            for source in self._sources
            for path, version in source.versions().items()
        }
        if self._versions() == {path: session.version for path, session in wanted.items()}:
            return
        with self._writing(progress):
            known = self._versions()  # another grokview may have done the work meanwhile
            for path in known.keys() - wanted.keys():
                self._rows(path).remove()
            stale = [each for each in wanted.values() if known.get(each.path) != each.version]
            # An id begins with its time, so this puts the newest first.
            stale.sort(key=lambda session: session.path[-_ID_LENGTH:], reverse=True)
            new = [session for session in stale if session.path not in known]
            if skim_first and len(new) > _WORTH_SKIMMING:
                self._skim(new, progress)
            self._commit(progress, _SKIM_SHARE)
            for done, session in enumerate(stale):
                for share in self._read(session):
                    read = (done + share) / len(stale)
                    self._commit_if_due(progress, _SKIM_SHARE + _READ_SHARE * read)

    def _skim(self, sessions: list[_Wanted], progress: Progress) -> None:
        for done, (path, source, _) in enumerate(sessions):
            rows = self._rows(path)
            rows.describe(source.session(path))
            rows.add(list(source.skim(path)), replacing=False)
            self._commit_if_due(progress, _SKIM_SHARE * done / len(sessions))

    def _read(self, session: _Wanted) -> Iterator[float]:
        """Index what a session has gained. Yield the share done wherever a commit is safe."""
        path, source, version = session
        rows = self._rows(path)
        rows.describe(source.session(path))
        bookmark = None
        replacing = True
        for batch in source.read(path, rows.cursor()):
            if batch.restart:
                rows.clear()
                replacing = False
            rows.add(batch.documents, replacing)
            bookmark = batch.bookmark
            if bookmark is None:  # the last batch is committed together with its bookmark
                yield batch.share
        rows.finish(version, bookmark)
        yield 1.0

    def _rows(self, path: str) -> SessionRows:
        return SessionRows(self._database, os.fsencode(path))

    def _versions(self) -> dict[str, str | None]:
        rows = self._database.execute("SELECT path, version FROM sessions")
        return {os.fsdecode(path): version for path, version in rows}

    @contextlib.contextmanager
    def _writing(self, progress: Progress) -> Iterator[None]:
        progress(0.0)
        with locked(self._lock_path, patience=float("inf")), self._database:
            self._begin()
            yield

    def _begin(self) -> None:
        self._database.execute("BEGIN IMMEDIATE")
        self._committed_at = time.monotonic()

    def _commit(self, progress: Progress, share: float) -> None:
        self._database.execute("COMMIT")
        progress(share)
        self._begin()

    def _commit_if_due(self, progress: Progress, share: float) -> None:
        """Commit now and then, so that searches answer from what is there so far."""
        if time.monotonic() - self._committed_at > _COMMIT_SECONDS:
            self._commit(progress, share)
