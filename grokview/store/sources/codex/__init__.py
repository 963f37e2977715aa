"""Codex's sessions. Nothing is ever written in its store."""

import os
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from grokview.store.disk.stamps import stamp
from grokview.store.model.session import Session
from grokview.store.model.source import Traits, Watcher
from grokview.store.sources.foreign.scans import Scan
from grokview.store.sources.foreign.source import ForeignSource

if TYPE_CHECKING:
    from grokview.store.sources.codex.finder import RolloutFinder
    from grokview.store.sources.codex.listing import CodexListing
    from grokview.store.sources.foreign.edits.work import ClueFinder
    from grokview.store.sources.foreign.reader import Reader


class CodexSource(ForeignSource):
    traits = Traits("codex", frozenset({"read", "follow", "fork"}))
    resume_command = ("codex", "resume")
    listed_names = ("sessions", "archived_sessions", "session_index.jsonl", "state_")

    def root(self) -> Path:
        return Path(os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex"))

    def scans(self) -> list[Scan]:
        root = self.root()
        return [partial(self._listing.scan, root)] if os.path.exists(root) else []

    def files_of(self, session_id: str) -> list[str]:
        from grokview.store.sources.codex.rollouts import rollouts_by_thread

        rollouts = rollouts_by_thread(self.root()).get(session_id, [])
        return [each.path for each in rollouts if os.path.isfile(each.path)]

    def reader(self, session: Session) -> "Reader":
        from grokview.store.sources.codex.reader import CodexReader

        return CodexReader(session, self._finder(session))

    def version(self, session: Session) -> str:
        finder = self._finder(session)
        files: list[object] = [(each.id, stamp(each.path)) for each in finder.beside(session.path)]
        if session.is_copy:  # what it inherits is in its parent's files, which only grow
            from grokview.store.sources.codex.lineage import lineage

            files += [link.rollout.path for link in lineage(session, finder)]
        return ascii(files)

    def watcher(self) -> Watcher:
        from grokview.store.sources.codex.watcher import CodexWatcher

        return CodexWatcher(self.root())

    def _finder(self, session: Session) -> "RolloutFinder":
        from grokview.store.sources.codex.finder import RolloutFinder
        from grokview.store.sources.codex.rollouts import root_of

        store, _, _ = session.path.rpartition("sessions/")
        if store not in self._finders:
            self._finders[store] = RolloutFinder(root_of(session.path))
        return self._finders[store]

    @cached_property
    def _finders(self) -> "dict[str, RolloutFinder]":
        return {}

    def relative(self, session: Session, session_id: str) -> Session | None:
        return self._listing.relative(session, session_id)

    def subagents(self, session: Session) -> list[Session]:
        return self._listing.subagents(session)

    @cached_property
    def _listing(self) -> "CodexListing":
        from grokview.store.sources.codex.listing import CodexListing

        return CodexListing()

    def clue_finder(self, session: Session) -> "ClueFinder":
        from grokview.store.sources.codex.edits import CodexClueFinder

        return CodexClueFinder(session)
