"""Another tool's sessions for the search index. Asking what has changed loads no parser."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Protocol

from grokview.store.model.search import Batch, Document
from grokview.store.model.session import Bound, Session
from grokview.store.model.source import Listed
from grokview.store.sources.foreign.scans import Versions

if TYPE_CHECKING:
    from grokview.store.sources.foreign.conversation import ForeignConversation
    from grokview.store.sources.foreign.kept_versions import KeptVersions


class _Source(Protocol):
    def recent(self, project: None) -> Listed: ...

    def version(self, session: Session) -> str: ...

    def kept_versions(self) -> "KeptVersions | None": ...

    def open(self, session: Session) -> "ForeignConversation": ...


class ForeignSearchable:
    def __init__(self, source: _Source) -> None:
        self._source = source
        self._sessions: dict[str, Session] = {}
        self.warnings: list[str] = []
        self.hidden_by: frozenset[Bound] = frozenset()

    def versions(self) -> dict[str, str]:
        self.warnings = []
        kept = self._source.kept_versions()
        versions = kept.load() if kept else None
        if versions is None:
            versions = self._listed()
            if kept and not self.warnings:
                kept.keep(versions)
        self.hidden_by = versions.hidden_by
        self._sessions = {_key(session): session for session, _ in versions.sessions}
        return {_key(session): version for session, version in versions.sessions}

    def _listed(self) -> Versions:
        listed = self._source.recent(None)
        self.warnings = listed.warnings
        rows = [(each, ascii(each) + self._source.version(each)) for each in listed.sessions]
        return Versions(rows, listed.hidden_by)

    def session(self, path: str) -> Session:
        return self._sessions[path]

    def skim(self, path: str) -> Iterable[Document]:
        return ()

    def read(self, path: str, cursor: bytes | None) -> Iterator[Batch]:
        from grokview.store.sources.foreign.search_text import read_batches

        return read_batches(self._source.open(self._sessions[path]), cursor)


def _key(session: Session) -> str:
    return f"{session.source}:{session.id}"
