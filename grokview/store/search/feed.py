"""Brings the index up to date with its sources."""

import contextlib
import os
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path

from grokview.store.disk.writing import locked
from grokview.store.model.progress import Progress
from grokview.store.model.search import Searchable
from grokview.store.search.database import SessionRows

_COMMIT_SECONDS = 0.25
_SKIM_SHARE = 0.1
_WORTH_SKIMMING = 10  # new sessions


class Feed:
    def __init__(self, database: sqlite3.Connection, path: Path, sources: list[Searchable]) -> None:
        self._database, self._path, self._sources = database, path, sources
        self._committed = 0.0

    def update(self, progress: Progress, skim_first: bool) -> None:
        """With `skim_first`, titles and prompts become searchable ahead of the rest."""
        wanted = {
            path: (source, version)
            for source in self._sources
            for path, version in source.versions().items()
        }
        known = self._versions()
        if known == {path: version for path, (_, version) in wanted.items()}:
            return
        with self._writing(progress):
            known = self._versions()  # another grokview may have done the work meanwhile
            for path in known.keys() - wanted.keys():
                self._rows(path).remove()
            stale = [path for path in wanted if known.get(path) != wanted[path][1]]
            stale.sort(key=lambda path: path[-36:], reverse=True)  # ids begin with their time
            new = [path for path in stale if path not in known]
            for done, path in enumerate(new if skim_first and len(new) > _WORTH_SKIMMING else []):
                rows, source = self._rows(path), wanted[path][0]
                rows.describe(source.session(path))
                rows.add(list(source.skim(path)), replacing=False)
                self._pause(progress, _SKIM_SHARE * done / len(new))
            self._pause(progress, _SKIM_SHARE, now=True)
            for done, path in enumerate(stale):
                for share in self._read(path, *wanted[path]):
                    self._pause(progress, _SKIM_SHARE + 0.9 * (done + share) / len(stale))

    def _read(self, path: str, source: Searchable, version: str) -> Iterator[float]:
        rows = self._rows(path)
        rows.describe(source.session(path))
        bookmark, replacing = None, True
        for batch in source.read(path, rows.cursor()):
            if batch.restart:
                rows.clear()
                replacing = False
            rows.add(batch.documents, replacing)
            bookmark = batch.bookmark
            if bookmark is None:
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
        with locked(self._path.with_suffix(".feed"), patience=float("inf")), self._database:
            self._database.execute("BEGIN IMMEDIATE")
            self._committed = time.monotonic()
            yield

    def _pause(self, progress: Progress, share: float, now: bool = False) -> None:
        """Commit now and then, so that searches answer from what is there so far."""
        if now or time.monotonic() - self._committed > _COMMIT_SECONDS:
            self._database.execute("COMMIT")
            progress(share)
            self._database.execute("BEGIN IMMEDIATE")
            self._committed = time.monotonic()
