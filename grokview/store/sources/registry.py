"""Every source, and the one that a session belongs to. A new source is added here."""

from pathlib import Path
from typing import cast

from grokview.store.model.errors import UsageError
from grokview.store.model.project import Project
from grokview.store.model.search import Searchable
from grokview.store.model.session import Session, newest_first
from grokview.store.model.source import (
    Capability,
    Listed,
    OtherSource,
    ReadableSource,
    Source,
    WaysOn,
)
from grokview.store.sources.claude import ClaudeSource
from grokview.store.sources.codex import CodexSource
from grokview.store.sources.cursor import CursorSource
from grokview.store.sources.grok.source import GrokSource
from grokview.store.sources.remote import RemoteSource

NO_OTHER_TOOLS = -1  # as a limit: their stores are not even looked at
_WAYS_ON = WaysOn(forking="`grokview fork`", resuming="`grokview resume`")


class Sources:
    def __init__(
        self, grok_home: Path, foreign_days: int, foreign_limit: int, cache: Path | None = None
    ) -> None:
        self.settings = (str(grok_home), foreign_days, foreign_limit)  # to make it again elsewhere
        self.grok = GrokSource(grok_home, cache)
        tools = (ClaudeSource, CodexSource, CursorSource) if foreign_limit != NO_OTHER_TOOLS else ()
        self._others: list[OtherSource] = [
            tool(grok_home, foreign_days, foreign_limit, cache) for tool in tools
        ]
        every: list[Source] = [self.grok, *self._others, RemoteSource()]
        self._by_name = {source.traits.name: source for source in every}

    def of(self, session: Session) -> Source:
        return self._by_name[session.source]

    def require(self, session: Session, capability: Capability, verb: str = "") -> None:
        """`verb` says what was asked for, such as "undo a rewind of", if not the capability."""
        traits = self.of(session).traits
        if not traits.can(capability):
            raise UsageError(traits.refusal(capability, verb or capability, _WAYS_ON))

    def readable(self, session: Session) -> ReadableSource:
        self.require(session, "read")
        return cast(ReadableSource, self.of(session))

    def relative(self, session: Session, session_id: str) -> Session | None:
        """Return a session's parent or subagent. A fork into grok has another tool's for parent."""
        source = self.readable(session)
        found = source.relative(session, session_id)
        if found or not source.traits.is_native or session_id != session.parent_id:
            return found
        namesakes = (each for each in self.foreign_with_prefix(session_id) if each.id == session_id)
        return next(namesakes, None)

    def with_possible_forks(self, session: Session, project: Project | None) -> list[Session]:
        """Return the sessions of a session's own source, and grok's, into which all can fork."""
        sources = {self.grok, self.of(session)}
        return _joined([source.sessions(project) for source in sources]).sessions

    def all_readable(self) -> list[ReadableSource]:
        sources = self._by_name.values()
        return [cast(ReadableSource, source) for source in sources if source.traits.can("read")]

    def running_ids(self) -> frozenset[str]:
        """Return the ids of the sessions that a running agent holds, of every readable source."""
        ids: frozenset[str] = frozenset()
        for source in self.all_readable():
            ids |= source.running_ids()
        return ids

    def searchables(self) -> list[Searchable]:
        offered = (source.searchable() for source in self._by_name.values())
        return [searchable for searchable in offered if searchable]

    def readable_sessions_of_each(self, projects: list[Project]) -> list[Listed]:
        by_source = [source.sessions_of_each(projects) for source in self.all_readable()]
        return [_joined(list(of_project)) for of_project in zip(*by_source, strict=True)]

    def readable_sessions(self, project: Project | None) -> Listed:
        """Return a project's sessions, or all, of every readable source."""
        return _joined([source.sessions(project) for source in self.all_readable()])

    def foreign_sessions(self, project: Project | None) -> Listed:
        """Return the sessions of every source but grok, whatever their age."""
        return _joined([source.sessions(project) for source in self._others])

    def recent_foreign_sessions(self, project: Project | None) -> Listed:
        """Return those of them that lists show."""
        return _joined([source.recent(project) for source in self._others])

    def foreign_with_prefix(self, prefix: str) -> list[Session]:
        return [session for source in self._others for session in source.with_prefix(prefix)]

    def foreign_unreadable(self, session_id: str) -> list[str]:
        return [cause for source in self._others for cause in source.unreadable(session_id)]


def _joined(lists: list[Listed]) -> Listed:
    sessions = [session for listed in lists for session in listed.sessions]
    warnings = [warning for listed in lists for warning in listed.warnings]
    hidden_by = frozenset(bound for listed in lists for bound in listed.hidden_by)
    return Listed(sorted(sessions, key=newest_first), warnings, hidden_by)
