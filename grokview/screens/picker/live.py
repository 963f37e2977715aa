"""The running sessions in the picker: their status, and the way to those that need the user."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from rich.segment import Segment

from grokview.render.lines import Line
from grokview.render.palette import Palette
from grokview.screens.base import SessionScreen
from grokview.screens.picker.rows import PickerRows
from grokview.screens.statuses import needs_in

if TYPE_CHECKING:
    from grokview.store.model.status import Status

_HIDDEN_SECONDS = 0.1  # between two looks at whether the picker is on top again


class Live:
    def __init__(
        self,
        screen: SessionScreen,
        rows: PickerRows,
        redraw: Callable[[], None],
        on_turn: Callable[[bool], None],
    ) -> None:
        """`on_turn` is called when a status changes its kind, with whether a turn has ended."""
        self._screen = screen
        self._rows = rows
        self._redraw = redraw
        self._on_turn = on_turn
        self.statuses: Mapping[str, Status] = {}
        self.needs: Mapping[str, Status] = {}
        self.waiting_ids: list[str] = []  # those of `needs`, and their subagents that wait
        self._painted_last_time = False  # lesser news then waits for the next poll
        self.now = 0  # in whole seconds, so that all the clocks tick in one paint

    async def watch(self) -> None:
        while True:
            if self._screen.is_current:
                self._take(await self._screen.context.statuses.next())
            else:
                await asyncio.sleep(_HIDDEN_SECONDS)

    def _take(self, statuses: Mapping[str, Status]) -> None:
        before = self.statuses
        now = int(time.time())
        turned = _kinds(statuses) ^ _kinds(before)
        has_news = statuses != before or (now != self.now and bool(_busy_ids(statuses)))
        if not turned and (not has_news or self._painted_last_time):
            self._painted_last_time = False
            return
        self._painted_last_time = True
        self.statuses = statuses
        self.needs = needs_in(statuses)
        subagents = [status.subagent_id for status in self.needs.values() if status.subagent_id]
        self.waiting_ids = [*self.needs, *subagents]
        self.now = now
        working = (one for one, status in statuses.items() if status.kind == "working")
        self._rows.listing.working_ids = frozenset(working)
        if turned:
            self._on_turn(bool(_busy_ids(before) - _busy_ids(statuses)))
        if self._unlisted({one for one, _ in turned}) and self._rows.listing.is_complete:
            self._screen.attempt(self._rows.refresh, "refresh")  # it may be a new one
        self._redraw()

    def _unlisted(self, ids: set[str]) -> set[str]:
        return ids.difference(session.id for session in self._rows.listing.sessions) if ids else ids

    def remark(self, palette: Palette) -> Line:
        """Return how many need the user, in whichever project."""
        count = len(self.needs)
        if not count:
            return []
        text = f"◆ {count} {'needs' if count == 1 else 'need'} you"
        return [Segment(text, palette.caution + palette.bold)]

    def go_to_next_need(self) -> None:
        if not self.needs:
            self._screen.tell("No session is waiting for you.")
            return
        longest_first = sorted(self.needs, key=lambda one: self.needs[one].since)
        subject = self._screen.subject()
        place = longest_first.index(subject.id) + 1 if subject and subject.id in self.needs else 0
        wanted = longest_first[place % len(longest_first)]
        listed = [session for session in self._rows.listing.sessions if session.id == wanted]
        if listed:
            self._screen.select(listed[0])
        else:
            self._screen.attempt(partial(self._go_elsewhere, wanted), "need")

    async def _go_elsewhere(self, session_id: str) -> None:
        self._screen.select(await asyncio.to_thread(self._screen.store.find, session_id))


def _busy_ids(statuses: Mapping[str, Status]) -> set[str]:
    return {one for one, status in statuses.items() if status.kind != "idle"}


def _kinds(statuses: Mapping[str, Status]) -> set[tuple[str, str]]:
    return {(one, status.kind) for one, status in statuses.items()}
