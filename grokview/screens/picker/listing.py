"""What the picker lists when nothing is being searched for."""

import asyncio
import time
from collections.abc import Mapping
from typing import Literal, NamedTuple

from grokview.render import phrases
from grokview.render.session_rows import PickerRow, RowKey, SessionRow, rows_by_amount, rows_by_day
from grokview.screens.jobs import in_slices
from grokview.store.api import Store
from grokview.store.model.session import Session

_FIRST_SCREEN = 60  # sessions that are read before the first paint

Order = Literal["activity", "cost", "size"]


class Arrangement(NamedTuple):
    order: Order
    amounts: Mapping[str, float | None]  # the costs or the sizes, by path
    pinned: frozenset[str]  # ids

    def is_pinned(self, session: Session) -> bool:
        return session.id in self.pinned


class Listing:
    def __init__(self, store: Store, everywhere: bool) -> None:
        self.everywhere = everywhere
        self.catalog = store.catalog(everywhere)
        self.catalog.glance(_FIRST_SCREEN)
        self.is_complete = False
        self.has_foreign = False  # whether other tools' sessions have been looked for
        self._toggled: set[RowKey] = set()
        self._sessions: list[Session] = []
        self._revision: int | None = None  # of the catalog, when those were taken from it
        self._built_from: object = None
        self._rows: list[PickerRow] = []

    @property
    def warnings(self) -> list[str]:
        return self.catalog.warnings

    @property
    def sessions(self) -> list[Session]:
        if self._revision != self.catalog.revision:
            self._revision = self.catalog.revision
            used = [s for s in self.catalog.sessions() if not s.is_empty]
            self._sessions = [s for s in used if not s.hidden or s.is_subagent]
        return self._sessions

    def rows(self, arrangement: Arrangement) -> list[PickerRow]:
        """Return the rows: the very same list for as long as nothing has changed."""
        today = phrases.calendar_day(time.time())
        state = (
            self.catalog.revision,
            self.is_complete,
            frozenset(self._toggled),
            arrangement,
            today,
        )
        if state != self._built_from:
            self._built_from = state
            # Until all are read, a subagent's parent may simply not have been reached yet.
            listed = [s for s in self.sessions if self.is_complete or not s.is_subagent]
            is_pinned = arrangement.is_pinned
            if arrangement.order == "activity":
                self._rows = rows_by_day(listed, is_pinned, self._toggled)
            else:
                self._rows = rows_by_amount(listed, arrangement.amounts, is_pinned, self._toggled)
        return self._rows

    def toggle(self, row: SessionRow) -> None:
        if row.key in self._toggled:
            self._toggled.remove(row.key)
        else:
            self._toggled.add(row.key)

    def unfold_around(self, session: Session) -> None:
        """Unfold all that the session is under."""
        by_id = {one.id: one for one in self.sessions}
        child = by_id.pop(session.id, session)
        while parent := by_id.pop(child.parent_id or "", None):  # popped, in case of a circle
            self._toggled.discard(RowKey(parent.path, parent.id, is_group=False))
            if child.is_subagent:
                self._toggled.add(RowKey(parent.path, parent.id, is_group=True))
            child = parent

    async def refresh(self) -> None:
        await in_slices(self.catalog.refresh())
        self.is_complete = True

    async def refresh_foreign(self) -> None:
        await asyncio.to_thread(self.catalog.refresh_foreign)
        self.has_foreign = True
