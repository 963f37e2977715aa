"""Claude Code's sessions. Nothing is ever written in its store."""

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
    from grokview.store.model.status import Status
    from grokview.store.sources.claude.listing import ClaudeListing
    from grokview.store.sources.foreign.edits.work import ClueFinder
    from grokview.store.sources.foreign.reader import Reader


class ClaudeSource(ForeignSource):
    traits = Traits("claude", frozenset({"read", "follow", "fork"}))
    resume_command = ("claude", "--resume")
    listed_names = ("projects",)

    def root(self) -> Path:
        return Path(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude"))

    def scans(self) -> list[Scan]:
        root = self.root()
        return [partial(self._listing.scan, root)] if os.path.exists(root) else []

    def with_prefix(self, prefix: str) -> list[Session]:
        return super().with_prefix(prefix.removeprefix("agent-") or prefix)  # as its file is named

    def files_of(self, session_id: str) -> list[str]:
        paths = self.root().glob(f"projects/*/{session_id}.jsonl")
        return [str(path) for path in paths if path.is_file()]

    def reader(self, session: Session) -> "Reader":
        from grokview.store.sources.claude.reader import ClaudeReader

        return ClaudeReader(session)

    def version(self, session: Session) -> str:
        # A fork's own cost depends on its parent, which is known only from other files.
        return f"{stamp(session.path)} {session.parent_id}"

    def watcher(self) -> Watcher:
        from grokview.store.sources.claude.running import ClaudeWatcher

        return ClaudeWatcher(self.root())

    def status_of(self, session: Session) -> "Status | None":
        from grokview.store.sources.claude.running import guessed_status

        if os.path.isdir(self.root() / "sessions"):
            return super().status_of(session)
        return guessed_status(session.path)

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
