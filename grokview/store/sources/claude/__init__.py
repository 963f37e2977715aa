"""Claude Code's sessions. Nothing is ever written in its store."""

import os
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from grokview.store.model.session import Session
from grokview.store.model.source import Traits
from grokview.store.sources.foreign.scans import Scan
from grokview.store.sources.foreign.titles_only import TitlesOnlySource

if TYPE_CHECKING:
    from grokview.store.sources.claude.listing import ClaudeListing
    from grokview.store.sources.foreign.edits.work import ClueFinder


class ClaudeSource(TitlesOnlySource):
    traits = Traits("claude")
    resume_command = ("claude", "--resume")

    def scans(self) -> list[Scan]:
        root = Path(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude"))
        return [partial(self._listing.scan, root)] if os.path.exists(root) else []

    def relative(self, session: Session, session_id: str) -> Session | None:
        return self._listing.relative(session, session_id)

    def subagents(self, session: Session) -> list[Session]:
        return self._listing.subagents(session)

    @cached_property
    def _listing(self) -> "ClaudeListing":
        from grokview.store.sources.claude.listing import ClaudeListing

        return ClaudeListing(self._cache)

    def clue_finder(self, session: Session) -> "ClueFinder":
        from grokview.store.sources.claude.edits.clues import ClaudeClueFinder

        return ClaudeClueFinder(session)
