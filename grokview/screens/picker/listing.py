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

_STEADY_SECONDS = 45  # for which a working session keeps its place, while its age reads the same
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
        self._taken_from: object = None
        self._revision = 0  # rises when those change
        self.working_ids: frozenset[str] = frozenset()
        self.session_count = 0  # without subagents
        self._built_from: object = None
        self._rows: list[PickerRow] = []

    @property
    def warnings(self) -> list[str]:
        return self.catalog.warnings

    @property
    def sessions(self) -> list[Session]:
        taken_from = (self.catalog.revision, self.working_ids)
        if taken_from != self._taken_from:
            self._taken_from = taken_from
            used = [s for s in self.catalog.sessions() if not s.is_empty]
            sessions = self._steadied([s for s in used if not s.hidden or s.is_subagent])
            if set(sessions) != set(self._sessions):
                self._sessions = sessions
                self._revision += 1
                self.session_count = sum(not session.is_subagent for session in sessions)
        return self._sessions

    def _steadied(self, sessions: list[Session]) -> list[Session]:
        """Keep agents that work at once from overtaking each other at every step."""
        times = {one.path: one.updated_at for one in self._sessions if one.id in self.working_ids}
        return [
            one._replace(updated_at=times[one.path])
            if one.path in times and 0 < one.updated_at - times[one.path] < _STEADY_SECONDS
            else one
            for one in sessions
        ]

    def rows(self, arrangement: Arrangement) -> list[PickerRow]:
        """Return the rows: the very same list for as long as nothing has changed."""
        sessions = self.sessions
        today = phrases.calendar_day(time.time())
        state = (
            self._revision,
            self.is_complete,
            frozenset(self._toggled),
            arrangement,
            today,
        )
        if state != self._built_from:
            self._built_from = state
            # Until all are read, a subagent's parent may simply not have been reached yet.
            listed = [s for s in sessions if self.is_complete or not s.is_subagent]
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

    async def refresh_foreign(self) -> bool:
        """Return whether there is news."""
        has_changed = await asyncio.to_thread(self.catalog.refresh_foreign)
        is_first = not self.has_foreign
        self.has_foreign = True
        return has_changed or is_first
