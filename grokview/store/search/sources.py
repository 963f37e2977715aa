"""The stores that feed the index. Asking what has changed loads no parser."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from grokview.store.catalog.listing import Catalog
from grokview.store.catalog.summary import read_session
from grokview.store.disk.stamps import stamp
from grokview.store.disk.writing import opened
from grokview.store.foreign.stores import ForeignStores
from grokview.store.layout import CHAT, LOG, SUMMARY
from grokview.store.search.source import Batch, Document
from grokview.store.session import Session


class GrokSource:
    def __init__(self, root: Path) -> None:
        self._catalog = Catalog(root)
        self.warnings: list[str] = []

    def versions(self) -> dict[str, str]:
        found = {}
        self._catalog.warnings = []
        for group in self._catalog.groups():
            names = [path.rpartition("/")[2] for path in self._catalog.children(group)]
            # Relative to an open directory, the kernel has far less of each path to walk.
            with contextlib.suppress(OSError), opened(Path(group), os.O_RDONLY) as base:
                for name in names:
                    summary, log = stamp(f"{name}/{SUMMARY}", base), stamp(f"{name}/{LOG}", base)
                    chat = None if log and log[1] else stamp(f"{name}/{CHAT}", base)
                    if summary or log or chat:
                        found[f"{group}/{name}"] = str(hash((summary or 0, log or 0, chat or 0)))
        self.warnings = self._catalog.warnings
        return found

    def session(self, path: str) -> Session:
        return read_session(path)

    def skim(self, path: str) -> Iterable[Document]:
        from grokview.store.search.extraction import skim_prompts

        return skim_prompts(Path(path))

    def read(self, path: str, cursor: bytes | None) -> Iterator[Batch]:
        from grokview.store.search.extraction import read_batches

        return read_batches(Path(path), cursor)


class ForeignSource:
    """Other tools' sessions, of which only the titles are known."""

    def __init__(self, stores: ForeignStores) -> None:
        self._stores = stores
        self._sessions: dict[str, Session] = {}
        self.warnings: list[str] = []

    def versions(self) -> dict[str, str]:
        sessions, self.warnings = self._stores.sessions(None)
        self._sessions = {f"{s.source}:{s.id}": s for s in sessions}
        return {path: ascii(session) for path, session in self._sessions.items()}

    def session(self, path: str) -> Session:
        return self._sessions[path]

    def skim(self, path: str) -> Iterable[Document]:
        return ()

    def read(self, path: str, cursor: bytes | None) -> Iterator[Batch]:
        return iter(())
