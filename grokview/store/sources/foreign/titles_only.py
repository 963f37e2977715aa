"""A tool whose sessions are listed and handed over, but of which only the titles are read."""

import contextlib
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from grokview.store.model.errors import StoreError, describe
from grokview.store.model.ids import checked_id
from grokview.store.model.project import Project
from grokview.store.model.search import Batch, Document, Searchable
from grokview.store.model.session import Bound, Session, newest_first
from grokview.store.model.source import Listed, Traits
from grokview.store.sources.foreign.scans import BoundedList, Scan, Scope

if TYPE_CHECKING:
    from grokview.store.model.launch import Launch

_SKILL_FOLDERS = ("bundled/skills", "skills")


class TitlesOnlySource(ABC):
    traits: Traits
    resume_command: tuple[str, ...]  # the tool's own, which takes the id next

    def __init__(self, grok_home: Path, days: int, limit: int, cache: Path | None = None) -> None:
        self._cache = cache
        self._grok_home = grok_home
        self._days = days
        self._limit = limit

    @abstractmethod
    def scans(self) -> list[Scan]:
        """Return a function for each of the tool's stores that is on this machine."""

    def sessions(self, project: Project | None) -> Listed:
        return self._all_in(Scope(project))

    def sessions_of_each(self, projects: list[Project]) -> list[Listed]:
        found = self._all_in(Scope(projects[0], others=projects[1:]))
        return [
            found._replace(sessions=[one for one in found.sessions if own.has_directory(one.cwd)])
            for own in map(Scope, projects)
        ]

    def recent(self, project: Project | None) -> Listed:
        bounded = BoundedList(self._days, self._limit)
        warnings = self._scan(Scope(project), bounded.take)
        sessions = bounded.sessions()
        return Listed(sessions, warnings if self._limit > 0 else [], frozenset(bounded.hidden_by))

    def with_prefix(self, prefix: str) -> list[Session]:
        scope = Scope(id_prefix=prefix.lower())
        return [session for session in self._all_in(scope).sessions if scope.has_id(session.id)]

    def unreadable(self, session_id: str) -> list[str]:
        return []

    def _all_in(self, scope: Scope) -> Listed:
        found: list[Session] = []
        warnings = self._scan(scope, found.extend)
        by_id = {session.id: session for session in reversed(found)}  # of two, the newer
        return Listed(sorted(by_id.values(), key=newest_first), warnings)

    def _scan(self, scope: Scope, take: Callable[[Iterator[Session]], None]) -> list[str]:
        """Give `take` the sessions of each store. Return a warning for each that failed."""
        scans = self.scans()
        if not scans or not self._is_enabled():
            return []
        warnings = []
        for scan in scans:
            try:
                with contextlib.closing(scan(scope)) as scanned:
                    take(scanned)
            except OSError as error:
                warnings.append(f"Cannot read {self.traits.name}'s sessions ({describe(error)}).")
        return warnings + list(dict.fromkeys(scope.warnings))

    def _is_enabled(self) -> bool:
        """grok's own switches for listing other tools' sessions apply here too."""
        from grokview.store.sources.grok.config import read_config

        if setting := self._switch():
            return setting.lower() not in ("0", "false", "no", "off")
        table, _ = read_config(self._grok_home, "compat", self.traits.name)
        return table.get("sessions") is not False

    def _switch(self) -> str | None:
        return os.environ.get(f"GROK_{self.traits.name.upper()}_SESSIONS_ENABLED")

    def searchable(self) -> Searchable:
        return _Titles(self)

    def hand_over(self, session: Session, project: Project) -> "Launch":
        """It goes on in grok if grok has the skill for that, and else in its own tool."""
        from grokview.store.model.launch import Launch

        session_id = checked_id(session.id)
        if session.is_subagent:
            raise StoreError(
                "A subagent cannot go on by itself. Fork it, or resume the session that started "
                f"it: grokview resume {session.parent_id}"
            )
        if session.cwd and not os.path.isdir(session.cwd):
            raise StoreError(f"The session's directory, {session.cwd}, has gone. Restore it first.")
        cwd = session.cwd or project.directory
        skill = f"resume-{self.traits.name}"
        skill_files = (self._grok_home / folder / skill / "SKILL.md" for folder in _SKILL_FOLDERS)
        if any(path.is_file() for path in skill_files):
            return Launch(cwd, ["grok", f"/{skill} {session_id}"])
        caveat = f"grok's {skill} skill is not installed"
        if why := self.why_not_resumable(session):
            raise StoreError(f"{caveat}, and {why}")
        return Launch(cwd, [*self.resume_command, session_id], caveat=f"{caveat}.")

    def why_not_resumable(self, session: Session) -> str | None:
        """Return why the tool's own command cannot go on with a session, and what to do."""
        return None


class _Titles:
    def __init__(self, source: TitlesOnlySource) -> None:
        self._source = source
        self._sessions: dict[str, Session] = {}
        self.warnings: list[str] = []
        self.hidden_by: frozenset[Bound] = frozenset()

    def versions(self) -> dict[str, str]:
        listed = self._source.recent(None)
        self.warnings = listed.warnings
        self.hidden_by = listed.hidden_by
        self._sessions = {f"{session.source}:{session.id}": session for session in listed.sessions}
        return {path: ascii(session) for path, session in self._sessions.items()}

    def session(self, path: str) -> Session:
        return self._sessions[path]

    def skim(self, path: str) -> Iterable[Document]:
        return ()

    def read(self, path: str, cursor: bytes | None) -> Iterator[Batch]:
        return iter(())
