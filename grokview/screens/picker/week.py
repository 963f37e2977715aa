"""What the listed sessions have cost this week."""

import asyncio
import time
from collections.abc import Callable

from grokview.render import phrases
from grokview.screens.base import AnyScreen
from grokview.screens.jobs import in_slices
from grokview.screens.picker.chore import Chore
from grokview.screens.picker.listing import Listing
from grokview.screens.picker.row_facts import RowFacts
from grokview.screens.picker.rows import PickerRows
from grokview.store.model.progress import Slices
from grokview.store.model.session import Session

_QUIET_SECONDS = 0.2


class Week:
    def __init__(
        self, screen: AnyScreen, rows: PickerRows, facts: RowFacts, redraw: Callable[[], None]
    ) -> None:
        self._rows = rows
        self._facts = facts
        self._redraw = redraw
        self._listing: Listing | None = None  # of which the total is
        self._noticed: Listing | None = None
        self._summed_from: object = None
        self._total = ""
        self.chore = Chore(screen, self._sum, quiet=_QUIET_SECONDS, every=2)

    def total(self) -> str:
        """Return such as "$12.40 this week", or "" until all of it has been counted."""
        return self._total if self._listing is self._rows.listing else ""

    def notice_new_listing(self) -> None:
        listing = self._rows.listing
        if listing.is_complete and listing.has_foreign and listing is not self._noticed:
            self._noticed = listing
            self.chore.request()

    def _should_wait(self) -> bool:
        return self.chore.is_outdated or self._rows.is_searching

    async def _sum(self) -> None:
        listing = self._rows.listing
        if not (listing.is_complete and listing.has_foreign):
            return
        cache = self._facts.cache
        sessions = cache.of_this_week(listing.catalog.sessions())
        await in_slices(self._count(sessions))
        if self._should_wait():
            return
        counts = {session.path: cache.last_known(session) for session in sessions}
        summed_from = (listing, counts, phrases.calendar_day(time.time()))
        if summed_from == self._summed_from:
            return
        spent = await asyncio.to_thread(cache.this_week, sessions)
        self._listing = listing
        self._summed_from = summed_from
        cost = spent.cost if spent.turns else 0.0
        self._total = f"{phrases.cost(cost, spent.cost_is_partial, '$?')} this week"
        self._redraw()

    def _count(self, sessions: list[Session]) -> Slices:
        for session in sessions:
            if self._should_wait():
                return
            yield from self._facts.bring_up_to_date(session)
            yield 0.0
