"""Another tool's sessions behind the source protocol. Each method loads only what it needs."""

from __future__ import annotations

import os
from abc import abstractmethod
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING

from grokview.store.disk.stamps import target_stamp
from grokview.store.model.progress import finish
from grokview.store.model.session import Session
from grokview.store.model.source import Counted, Counts, Watcher
from grokview.store.sources.foreign.scans import oldest_within
from grokview.store.sources.foreign.titles_only import TitlesOnlySource
from grokview.store.sources.still_growing import StillGrowing

if TYPE_CHECKING:
    from grokview.store.model.conversation import Conversation
    from grokview.store.model.evidence import Witness
    from grokview.store.model.prompt_evidence import PromptWitness, SavedCopies
    from grokview.store.model.search import Searchable
    from grokview.store.model.status import Status
    from grokview.store.model.usage import Usage
    from grokview.store.sources.foreign.conversation import ForeignConversation
    from grokview.store.sources.foreign.edits.work import ClueFinder
    from grokview.store.sources.foreign.kept_versions import KeptVersions
    from grokview.store.sources.foreign.reader import Reader


class ForeignSource(TitlesOnlySource):
    """A tool whose conversations are read, too."""

    listed_names: tuple[str, ...]  # the starts of the names in its root that its listing reads

    def __init__(self, grok_home: Path, days: int, limit: int, cache: Path | None = None) -> None:
        super().__init__(grok_home, days, limit, cache)
        self._growing: StillGrowing[ForeignConversation] = StillGrowing()

    @abstractmethod
    def root(self) -> Path:
        """Return the folder of the tool's store, which may not be there."""

    @abstractmethod
    def files_of(self, session_id: str) -> list[str]:
        """Return the transcripts whose names have a UUID, whatever they hold."""

    @abstractmethod
    def reader(self, session: Session) -> Reader: ...

    @abstractmethod
    def version(self, session: Session) -> str:
        """Return, quickly, a text that changes whenever the session's files do."""

    @abstractmethod
    def relative(self, session: Session, session_id: str) -> Session | None: ...

    @abstractmethod
    def subagents(self, session: Session) -> list[Session]: ...

    @abstractmethod
    def watcher(self) -> Watcher: ...

    @abstractmethod
    def clue_finder(self, session: Session) -> ClueFinder: ...

    def unreadable(self, session_id: str) -> list[str]:
        from grokview.store.sources.foreign.skimming import why_unreadable

        paths = self.files_of(session_id) if self._is_enabled() else []
        return [why_unreadable(path) for path in paths]

    def note_status(self, conversation: Conversation) -> None:
        from grokview.store.sources.foreign.conversation import ForeignConversation

        assert isinstance(conversation, ForeignConversation)
        conversation.note_status(self.status_of(conversation.session))

    def status_of(self, session: Session) -> Status | None:
        """Return None unless it is running."""
        activity = self.watcher().poll().get(session.id)
        return activity.status if activity else None

    def running_ids(self) -> frozenset[str]:
        return frozenset(self.watcher().poll())

    def searchable(self) -> Searchable:
        from grokview.store.sources.foreign.searchable import ForeignSearchable

        return ForeignSearchable(self)

    def kept_versions(self) -> KeptVersions | None:
        if self._cache is None or not os.path.exists(self.root()):
            return None
        from grokview.store.sources.foreign.kept_versions import Basis, KeptVersions

        switches = [self._switch(), target_stamp(self._grok_home / "config.toml")]
        settings = ascii([str(self.root()), self._days, self._limit, switches])
        basis = Basis(self.root(), self.listed_names, settings, oldest_within(self._days))
        return KeptVersions(self._cache / "searched-1" / self.traits.name, basis)

    def open(self, session: Session) -> ForeignConversation:
        from grokview.store.sources.foreign.conversation import ForeignConversation

        return ForeignConversation(session, self)

    def open_tail(self, session: Session, brief: bool = False) -> ForeignConversation:
        conversation = self.open(session)
        conversation.read_tail(brief)
        return conversation

    def count(self, session: Session, may_grow: bool) -> Generator[float, None, Counted]:
        conversation = self._growing.take(session.path) or self.open(session)
        yield from conversation.refresh()
        if may_grow:
            self._growing.keep(session.path, conversation)
        usage = conversation.reader.usage()
        own = usage.own(session)
        inherited = conversation.inherited_prompts()
        counts = Counts(conversation.prompt_count, own.cost, own.cost_is_partial, inherited)
        return counts, usage

    def usage(self, session: Session) -> Usage:
        reader = self.reader(session)
        finish(reader.scan())
        return reader.usage()

    def evidence_version(self, session: Session) -> str:
        return self.version(session)

    def witness(self, session: Session, alone: bool = False) -> Witness:
        conversation = self.open(session)
        finish(conversation.refresh())
        return self.prompt_witness(conversation, lambda _session, _name: ()).witness

    def prompt_witness(self, conversation: Conversation, saved: SavedCopies) -> PromptWitness:
        from grokview.store.sources.foreign.conversation import ForeignConversation
        from grokview.store.sources.foreign.edits.prompt_witness import ForeignPromptWitness

        assert isinstance(conversation, ForeignConversation)
        return ForeignPromptWitness(conversation, self)
