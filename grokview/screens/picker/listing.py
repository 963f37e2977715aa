"""What the picker lists when nothing is being searched for."""

import asyncio

from grokview.render.sessions import RowKey, SessionRow, family_rows
from grokview.screens.jobs import in_slices
from grokview.store.api import Store
from grokview.store.model.families import families
from grokview.store.model.session import Session

_FIRST_SCREEN = 60  # sessions that are read before the first paint


class Listing:
    def __init__(self, store: Store, everywhere: bool) -> None:
        self.everywhere = everywhere
        self.catalog = store.catalog(everywhere)
        self.catalog.glance(_FIRST_SCREEN)
        self.is_complete = False
        self.has_foreign = False  # whether other tools' sessions have been looked for
        self._toggled: set[RowKey] = set()
        self._built_from: object = None
        self._rows: list[SessionRow] = []
        self.sessions: list[Session] = []

    @property
    def warnings(self) -> list[str]:
        return self.catalog.warnings

    def rows(self) -> list[SessionRow]:
        """Return the rows: the very same list for as long as nothing has changed."""
        state = self.catalog.revision, frozenset(self._toggled)
        if state != self._built_from:
            self._built_from = state
            used = [s for s in self.catalog.sessions() if not s.is_empty]
            self.sessions = [s for s in used if not s.hidden or s.is_subagent]
            # Until all are read, a subagent's parent may simply not have been reached yet.
            listed = [s for s in self.sessions if self.is_complete or not s.is_subagent]
            self._rows = family_rows(families(listed), self._toggled)
        return self._rows

    def toggle(self, row: SessionRow) -> None:
        if row.key in self._toggled:
            self._toggled.remove(row.key)
        else:
            self._toggled.add(row.key)

    def unfold_around(self, session: Session) -> None:
        """Unfold the forks of the session's parent."""
        for key in list(self._toggled):
            if key.session_id == session.parent_id and not key.is_group:
                self._toggled.remove(key)

    async def refresh(self) -> None:
        await in_slices(self.catalog.refresh())
        if not self.is_complete:
            self.is_complete = True
            self._built_from = None

    async def refresh_foreign(self) -> None:
        await asyncio.to_thread(self.catalog.refresh_foreign)
        self.has_foreign = True
