"""Opens, updates and queries the search index, and rebuilds it if it is corrupt."""

import contextlib
import os
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from grokview.store.disk.sqlite import connect, is_corruption, set_aside
from grokview.store.disk.stamps import stamp
from grokview.store.disk.writing import locked
from grokview.store.model.errors import StoreError
from grokview.store.model.progress import Progress, unreported
from grokview.store.model.search import Answer, Hit, Searchable
from grokview.store.search.database import FILE_NAME, PAGE_BYTES, SCHEMA, stored_versions
from grokview.store.search.query import parse_query, why_nothing
from grokview.store.search.ranking import find

if TYPE_CHECKING:
    from grokview.store.search.typos import Correction

_T = TypeVar("_T")


class SearchIndex:
    def __init__(self, cache: Path, sources: list[Searchable]) -> None:
        self._sources = sources
        self._warnings: list[str] = []
        self.path = cache / FILE_NAME
        self.was_reset = False  # it was found corrupt, and is empty until the next update
        try:
            self._open()
            if not os.access(self.path, os.W_OK):
                self.close()
                raise PermissionError("Permission denied")
        except (OSError, sqlite3.Error) as error:
            self._warnings.append(
                f"Cannot write the cache {cache} ({error}), so the index is built anew each time."
            )
            self.path = _temporary_directory() / FILE_NAME
            self._open()

    def _open(self) -> None:
        self._database = connect(self.path, SCHEMA, PAGE_BYTES)
        self._inode = self._current_inode()

    def _current_inode(self) -> int:
        found = stamp(self.path)
        return found.inode if found else 0

    @property
    def warnings(self) -> list[str]:
        return self._warnings + [text for source in self._sources for text in source.warnings]

    def close(self) -> None:
        self._database.close()

    def update(self, progress: Progress = unreported, skim_first: bool = False) -> None:
        self._with_rebuild(lambda: self._update(progress, skim_first))
        self.was_reset = False

    def _update(self, progress: Progress, skim_first: bool) -> None:
        current = [(source, source.versions()) for source in self._sources]
        wanted: dict[str, str] = {}
        for _, versions in current:
            wanted |= versions
        if wanted != stored_versions(self._database):
            from grokview.store.search.feed import Feed

            Feed(self._database, self.path).update(current, progress, skim_first)

    def find(self, text: str, limit: int) -> list[Hit]:
        """Return the hits in what has been indexed so far."""
        query = parse_query(text)
        return self._with_rebuild(lambda: find(self._database, query, limit))

    def find_forgiving(
        self, text: str, limit: int, is_wanted: Callable[[], bool]
    ) -> "Correction | None":
        """Return the hits of the query with its typos put right, if that has any."""
        from grokview.store.search.typos import corrected

        query = parse_query(text)
        return self._with_rebuild(lambda: corrected(self._database, query, limit, is_wanted))

    def find_current(self, text: str, limit: int, progress: Progress = unreported) -> list[Hit]:
        """Bring the index up to date, and return the hits."""
        self.update(progress)
        hits = self.find(text, limit)
        if self.was_reset:
            self.update(progress)
            hits = self.find(text, limit)
        return hits

    def _with_rebuild(self, work: Callable[[], _T]) -> _T:
        """Do the work. If the index proves corrupt, start an empty one and do it again."""
        try:
            if self._current_inode() != self._inode:  # deleted, or rebuilt by another grokview
                self._start_over()
            try:
                return work()
            except (sqlite3.Error, ValueError, TypeError) as error:  # a damaged row may be any
                if isinstance(error, sqlite3.OperationalError) and not _is_damage(error):
                    raise
                self._start_over()
                return work()
        except sqlite3.Error as error:
            raise StoreError(
                f"The search index {self.path} failed: {error}. Free some disk space, or delete it."
            ) from error

    def _start_over(self) -> None:
        self.close()
        if self._current_inode() == self._inode:
            with locked(self.path):
                set_aside(self.path)
            self._warnings.append("The search index was corrupt. It was set aside, and rebuilt.")
        self.was_reset = True
        self._open()


def answer(
    cache: Path, sources: list[Searchable], text: str, limit: int, progress: Progress
) -> Answer:
    """Run one search, on an index that is brought up to date first."""
    with contextlib.closing(SearchIndex(cache, sources)) as index:
        hits = index.find_current(text, limit, progress)
    hidden_by = frozenset(bound for source in sources for bound in source.hidden_by)
    return Answer(hits, index.warnings, "" if hits else why_nothing(text), hidden_by)


def _is_damage(error: sqlite3.OperationalError) -> bool:
    """Whether the file is at fault, as with a missing table, rather than the disk or a lock."""
    return is_corruption(error) or error.sqlite_errorcode == sqlite3.SQLITE_ERROR


def _temporary_directory() -> Path:
    import atexit
    import shutil
    import tempfile

    directory = tempfile.mkdtemp(prefix="grokview-")
    atexit.register(shutil.rmtree, directory, ignore_errors=True)
    return Path(directory)
