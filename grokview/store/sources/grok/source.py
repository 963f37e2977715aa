"""grok's sessions behind the source protocol. Each method loads only the parts that it needs."""

from __future__ import annotations

import os
from collections.abc import Generator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from grokview.store.disk.stamps import stamp
from grokview.store.model.progress import Progress, between, finish
from grokview.store.model.session import Session, count_inherited
from grokview.store.model.source import Counted, Counts, Listed, Traits, Watcher
from grokview.store.sources.grok.layout import CHAT, LOG, POINTS, USAGE
from grokview.store.sources.still_growing import StillGrowing

if TYPE_CHECKING:
    from grokview.store.model.conversation import Conversation
    from grokview.store.model.launch import Launch
    from grokview.store.model.project import Project
    from grokview.store.model.prompt_evidence import PromptWitness, SavedCopies
    from grokview.store.model.search import Searchable
    from grokview.store.model.usage import Usage
    from grokview.store.sources.grok.files.witness import GrokWitness
    from grokview.store.sources.grok.listing import GrokListing
    from grokview.store.sources.grok.log.index import LogIndex
    from grokview.store.sources.grok.offsets.kept import Trust
    from grokview.store.sources.grok.offsets.scans import Scans
    from grokview.store.sources.grok.timeline.conversation import GrokConversation

# Spelled out, since the modules that read our own files are slow to import.
_EVIDENCE_FILES = (
    POINTS,
    "grokview_settled.json",
    "grokview_inherited.json",
    "grokview_reverts.json",
)


class GrokSource:
    traits = Traits(
        "grok", frozenset({"read", "follow", "rewind", "fork", "rename", "delete"}), is_native=True
    )

    def __init__(self, home: Path, cache: Path | None = None) -> None:
        self._home = home
        self._cache = cache
        self._root = home / "sessions"
        self._growing: StillGrowing[LogIndex] = StillGrowing()

    def listing(self, project: Project | None) -> GrokListing:
        from grokview.store.sources.grok.listing import GrokListing

        return GrokListing(self._root, project)

    def sessions(self, project: Project | None) -> Listed:
        listing = self.listing(project)
        return Listed(listing.load(), listing.warnings)

    def sessions_of_each(self, projects: list[Project]) -> list[Listed]:
        return [self.sessions(project) for project in projects]

    def searchable(self) -> Searchable:
        from grokview.store.sources.grok.searchable import GrokSearchable

        return GrokSearchable(self._root)

    def hand_over(self, session: Session, project: Project) -> Launch:
        from grokview.store.sources.grok.launching import resume_launch

        return resume_launch(session)

    def open(self, session: Session) -> GrokConversation:
        """It is read from the files alone, so an export or a revert may rest on it."""
        from grokview.store.sources.grok.log.early_scan import EarlyScan

        early = EarlyScan.of(session.directory)  # it goes on during the imports
        from grokview.store.sources.grok.timeline.conversation import GrokConversation

        return GrokConversation(session, self._home, lambda: self._scans(session, "scan"), early)

    def _scans(self, session: Session, trust: Trust) -> Scans:
        from grokview.store.sources.grok.offsets.scans import Scans

        return Scans(self._cache, session, trust)

    def open_tail(self, session: Session, brief: bool = False) -> GrokConversation:
        from grokview.store.sources.grok.timeline.conversation import GrokConversation

        conversation = GrokConversation(session, self._home, lambda: self._scans(session, "recall"))
        conversation.read_tail(brief)
        return conversation

    def note_status(self, conversation: Conversation) -> None:
        conversation.is_running = conversation.session.id in self.running_ids()

    def running_ids(self) -> frozenset[str]:
        from grokview.store.sources.grok.running import running_ids

        return running_ids(self._home)

    def watcher(self) -> Watcher:
        from grokview.store.sources.grok.live.watcher import GrokWatcher

        return GrokWatcher(self._home)

    def relative(self, session: Session, session_id: str) -> Session | None:
        from grokview.store.sources.grok.listing import relative_of

        return relative_of(session, session_id)

    def subagents(self, session: Session) -> list[Session]:
        from grokview.store.sources.grok.listing import relative_of, subagent_ids

        found = (relative_of(session, one) for one in sorted(subagent_ids(session.directory)))
        return [child._replace(parent_id=session.id) for child in found if child]

    def version(self, session: Session) -> str:
        conversation = stamp(f"{session.path}/{LOG}") or stamp(f"{session.path}/{CHAT}")
        usage = stamp(f"{session.path}/{USAGE}")
        # Plain tuples, since this text is stored and must not depend on a class's names.
        stamps = tuple(tuple(found) if found else None for found in (conversation, usage))
        return repr((*stamps, os.access(f"{session.path}/{LOG}", os.R_OK)))

    def count(self, session: Session, may_grow: bool) -> Generator[float, None, Counted]:
        from grokview.store.model.usage import unrecorded_turn
        from grokview.store.sources.grok.chat.alignment import outline_to_use
        from grokview.store.sources.grok.chat.reading import ChatFile
        from grokview.store.sources.grok.log.index import LogIndex
        from grokview.store.sources.grok.session_usage import session_usage

        index = self._growing.take(session.path)
        if index is None or index.is_rewritten():
            index = LogIndex(session.directory)
        yield from index.scan()
        chat = ChatFile(session.directory)
        if not index.outline.prompt_count():
            yield from chat.scan()
        if may_grow:
            self._growing.keep(session.path, index)
        outline = outline_to_use(index.outline, chat)
        usage = session_usage(session.directory, outline)
        if index.read_error:
            usage.turns.append(unrecorded_turn(session.id, 0, session.model))
        own = usage.own(session)
        inherited = count_inherited(session, (span.time_ms / 1000 for span in outline.prompts()))
        counts = Counts(outline.prompt_count(), own.cost, own.cost_is_partial, inherited)
        return counts, usage

    def usage(self, session: Session) -> Usage:
        from grokview.store.sources.grok.log.index import LogIndex
        from grokview.store.sources.grok.session_usage import session_usage

        return session_usage(session.directory, LogIndex.of(session.directory).outline)

    def evidence_version(self, session: Session) -> str:
        stamps = [stamp(f"{session.path}/{name}") for name in _EVIDENCE_FILES]
        stamps.append(stamp(f"{session.path}/{LOG}") or stamp(f"{session.path}/{CHAT}"))
        return repr([tuple(found) if found else None for found in stamps])

    def witness(self, session: Session, alone: bool = False) -> GrokWitness:
        from grokview.store.sources.grok.files.witness import GrokWitness
        from grokview.store.sources.grok.session_files import SessionFiles

        witness = GrokWitness(SessionFiles(session))
        witness.is_alone = alone
        return witness

    def prompt_witness(self, conversation: Conversation, saved: SavedCopies) -> PromptWitness:
        from grokview.store.sources.grok.files.prompt_witness import GrokPromptWitness
        from grokview.store.sources.grok.session_files import SessionFiles
        from grokview.store.sources.grok.timeline.conversation import GrokConversation

        assert isinstance(conversation, GrokConversation)
        index = None if conversation.is_provisional else conversation.index
        scans = self._scans(conversation.session, conversation.scans.trust)
        stored = SessionFiles(conversation.session, index=index, scans=scans)
        return GrokPromptWitness(stored, saved)

    def recalled_witness(
        self, session: Session, saved: SavedCopies, progress: Progress
    ) -> PromptWitness:
        """Return the same without reading the conversation. It is for showing only."""
        from grokview.store.sources.grok.files.prompt_witness import GrokPromptWitness
        from grokview.store.sources.grok.session_files import SessionFiles
        from grokview.store.sources.grok.state.words import likely_words

        scans = self._scans(session, "recall")
        stored = SessionFiles(session, progress, scans=scans)
        if not scans.is_recalled:
            # A rewind may follow, and should not have to scan either.
            rest = scans.prepare_mentions(likely_words(session.directory))
            finish(chain(scans.prepare_chat(), rest), between(progress, 1, 1))
        return GrokPromptWitness(stored, saved)
