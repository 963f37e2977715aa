"""A tool whose sessions are listed and handed over, but of which only the titles are read."""

import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from grokview.store.model.errors import StoreError, describe
from grokview.store.model.ids import checked_id
from grokview.store.model.launch import Launch
from grokview.store.model.project import Project
from grokview.store.model.search import Batch, Document, Searchable
from grokview.store.model.session import Session, newest_first
from grokview.store.model.source import Listed, Traits

_CLOCK_SLACK = 300  # seconds by which a session may seem to lie in the future
_SKILL_FOLDERS = ("bundled/skills", "skills")


class Window(NamedTuple):
    """Which of a tool's sessions are wanted."""

    oldest: float
    newest: float
    project: Project | None

    def is_recent(self, moment: float) -> bool:
        return self.oldest <= moment <= self.newest

    def wants(self, session: Session) -> bool:
        in_scope = self.project is None or self.project.contains(session.cwd)
        return bool(session.title) and self.is_recent(session.updated_at) and in_scope


Scan = Callable[[Window], Iterator[Session]]


class TitlesOnlySource(ABC):
    traits: Traits
    resume_command: tuple[str, ...]  # the tool's own, which takes the id next

    def __init__(self, grok_home: Path, days: int, limit: int) -> None:
        self._grok_home = grok_home
        self._days = days
        self._limit = limit

    @abstractmethod
    def scans(self) -> list[Scan]:
        """Return a function for each of the tool's stores that is on this machine."""

    def sessions(self, project: Project | None) -> Listed:
        scans = self.scans() if self._limit > 0 else []
        if not scans or not self._is_enabled():
            return Listed([], [])
        now = time.time()
        window = Window(now - self._days * 86400, now + _CLOCK_SLACK, project)
        by_id: dict[str, Session] = {}
        warnings = []
        for scan in scans:
            try:
                for session in islice(filter(window.wants, scan(window)), self._limit):
                    by_id.setdefault(session.id, session)
            except OSError as error:
                warnings.append(f"Cannot read {self.traits.name}'s sessions ({describe(error)}).")
        return Listed(sorted(by_id.values(), key=newest_first)[: self._limit], warnings)

    def _is_enabled(self) -> bool:
        """grok's own switches for listing other tools' sessions apply here too."""
        from grokview.store.sources.grok.config import read_config

        name = self.traits.name
        if setting := os.environ.get(f"GROK_{name.upper()}_SESSIONS_ENABLED"):
            return setting.lower() not in ("0", "false", "no", "off")
        table, _ = read_config(self._grok_home, "compat", name)
        return table.get("sessions") is not False

    def searchable(self) -> Searchable:
        return _Titles(self)

    def hand_over(self, session: Session, project: Project) -> Launch:
        """It goes on in grok if grok has the skill for that, and else in its own tool."""
        session_id = checked_id(session.id)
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

    def versions(self) -> dict[str, str]:
        listed = self._source.sessions(None)
        self.warnings = listed.warnings
        self._sessions = {f"{session.source}:{session.id}": session for session in listed.sessions}
        return {path: ascii(session) for path, session in self._sessions.items()}

    def session(self, path: str) -> Session:
        return self._sessions[path]

    def skim(self, path: str) -> Iterable[Document]:
        return ()

    def read(self, path: str, cursor: bytes | None) -> Iterator[Batch]:
        return iter(())
