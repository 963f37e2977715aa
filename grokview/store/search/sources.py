"""The stores that feed the index. Asking what has changed loads no parser."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from grokview.store.catalog.listing import Catalog
from grokview.store.catalog.summary import read_session
from grokview.store.disk.stamps import stamp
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
        for path in self._catalog.directories():
            summary, log = stamp(f"{path}/{SUMMARY}"), stamp(f"{path}/{LOG}")
            chat = None if log and log[1] else stamp(f"{path}/{CHAT}")
            if summary or log or chat:
                found[path] = str(hash((summary or 0, log or 0, chat or 0)))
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
