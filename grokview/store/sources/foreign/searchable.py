"""Another tool's sessions for the search index. Asking what has changed loads no parser."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Protocol

from grokview.store.model.search import Batch, Document
from grokview.store.model.session import Session
from grokview.store.model.source import Listed

if TYPE_CHECKING:
    from grokview.store.sources.foreign.conversation import ForeignConversation


class _Source(Protocol):
    def recent(self, project: None) -> Listed: ...

    def version(self, session: Session) -> str: ...

    def open(self, session: Session) -> "ForeignConversation": ...


class ForeignSearchable:
    def __init__(self, source: _Source) -> None:
        self._source = source
        self._sessions: dict[str, Session] = {}
        self.warnings: list[str] = []

    def versions(self) -> dict[str, str]:
        source = self._source
        listed = source.recent(None)
        self.warnings = listed.warnings
        self._sessions = {f"{session.source}:{session.id}": session for session in listed.sessions}
        return {
            key: ascii(session) + source.version(session) for key, session in self._sessions.items()
        }

    def session(self, path: str) -> Session:
        return self._sessions[path]

    def skim(self, path: str) -> Iterable[Document]:
        return ()

    def read(self, path: str, cursor: bytes | None) -> Iterator[Batch]:
        from grokview.store.sources.foreign.search_text import read_batches

        return read_batches(self._source.open(self._sessions[path]), cursor)
