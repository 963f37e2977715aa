"""The sessions of every source in one list, which can be shown before it is complete."""

import os

from grokview.store.catalog.pins import Pins
from grokview.store.model.progress import Slices, finish
from grokview.store.model.project import Project
from grokview.store.model.session import Bound, Session, newest_first
from grokview.store.model.source import Listed
from grokview.store.sources.registry import Sources


class Catalog:
    def __init__(self, sources: Sources, project: Project | None, pins: Pins) -> None:
        """With a project, only its sessions are listed."""
        self._sources = sources
        self._project = project
        self._pins = pins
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
        if listed.hidden_by:
            listed = listed._replace(sessions=listed.sessions + self._pinned_beyond(listed))
        if listed == self._foreign:
            return False
        self._foreign = listed
        self._foreign_revision += 1
        return True

    def _pinned_beyond(self, listed: Listed) -> list[Session]:
        """Return the pinned sessions that the bounds would hide."""
        unlisted = self._pins.ids() - {session.id for session in listed.sessions}
        found = []
        for session_id in sorted(unlisted):
            if not os.path.isdir(self._pins.path_of(session_id)):  # as one of grok's is
                found += self._sources.foreign_with_prefix(session_id)
        return [each for each in found if each.id in unlisted and self._is_in_scope(each)]

    def _is_in_scope(self, session: Session) -> bool:
        return self._project is None or self._project.contains(session.cwd)

    def recheck(self, session: Session) -> bool:
        """Read again a session that has just been made or changed. Return whether it is listed."""
        if self._sources.of(session).traits.is_native:
            return self._own.recheck(session.path)
        return self._is_in_scope(session)
