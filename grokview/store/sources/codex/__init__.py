"""Codex's sessions. Nothing is ever written in its store."""

import os
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from grokview.store.model.session import Session
from grokview.store.model.source import Traits
from grokview.store.sources.foreign.scans import Scan
from grokview.store.sources.foreign.titles_only import TitlesOnlySource

if TYPE_CHECKING:
    from grokview.store.sources.codex.listing import CodexListing
    from grokview.store.sources.foreign.edits.work import ClueFinder


class CodexSource(TitlesOnlySource):
    traits = Traits("codex")
    resume_command = ("codex", "resume")

    def scans(self) -> list[Scan]:
        root = Path(os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex"))
        return [partial(self._listing.scan, root)] if os.path.exists(root) else []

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
