"""The sessions of every source in one list, which can be shown before it is complete."""

from grokview.store.model.progress import Slices, finish
from grokview.store.model.project import Project
from grokview.store.model.session import Session, newest_first
from grokview.store.model.source import Bound, Listed
from grokview.store.sources.registry import Sources


class Catalog:
    def __init__(self, sources: Sources, project: Project | None) -> None:
        """With a project, only its sessions are listed."""
        self._sources = sources
        self._project = project
        self._own = sources.grok.listing(project)
        self._foreign = Listed([], [])
        self._foreign_revision = 0

    @property
    def revision(self) -> int:
        """A number that rises whenever the list changes."""
        return self._own.revision + self._foreign_revision

    @property
    def warnings(self) -> list[str]:
        return self._own.warnings + self._foreign.warnings

    @property
    def hidden_by(self) -> frozenset[Bound]:
        """The bounds that keep some of the other tools' sessions out of the list."""
        return self._foreign.hidden_by

    def sessions(self) -> list[Session]:
        """Return those that have been read so far, the newest first."""
        return sorted(self._own.sessions() + self._foreign.sessions, key=newest_first)

    def load(self) -> list[Session]:
        """Read every source to the end, and return the whole list."""
        finish(self.refresh())
        self.refresh_foreign()
        return self.sessions()

    def glance(self, count: int) -> None:
        """Read about `count` sessions for a first screen. A larger store takes no longer."""
        self._own.glance(count)

    def refresh(self) -> Slices:
        """Catch up with grok's sessions, reading only those that have changed."""
        return self._own.refresh()

    def refresh_foreign(self) -> bool:
        """Catch up with the other tools, and return whether anything has changed. It blocks."""
        listed = self._sources.recent_foreign_sessions(self._project)
        if listed == self._foreign:
            return False
        self._foreign = listed
        self._foreign_revision += 1
        return True

    def recheck(self, session: Session) -> bool:
        """Read again a session that has just been made or changed. Return whether it is listed."""
        if self._sources.of(session).traits.is_native:
            return self._own.recheck(session.path)
        return self._project is None or self._project.contains(session.cwd)
