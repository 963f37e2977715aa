"""Sorting the picker by cost or by size on disk, which takes a look at every listed session."""

from grokview.screens.base import AnyScreen
from grokview.screens.jobs import in_slices
from grokview.screens.picker.chore import Chore
from grokview.screens.picker.listing import Order
from grokview.screens.picker.row_facts import RowFacts
from grokview.screens.picker.rows import PickerRows
from grokview.store.model.families import families
from grokview.store.model.progress import Slices
from grokview.store.model.session import Session

_NEXT: dict[Order, Order] = {"activity": "cost", "cost": "size", "size": "activity"}
_PROGRESS_STEP = 0.05


class Sorting:
    def __init__(self, screen: AnyScreen, rows: PickerRows, facts: RowFacts) -> None:
        self._screen = screen
        self._rows = rows
        self._facts = facts
        self._is_new = False  # the cursor then goes to the top, once the order is known
        self._listed = 0  # how many sessions there were
        self.share: float | None = None  # of the sessions, looked at so far for a new order
        self.chore = Chore(screen, self._measure, quiet=0, every=3)

    def take_next_order(self) -> None:
        rows = self._rows
        if rows.is_searching:
            self._screen.tell("A search lists the best first. Clear it to sort the sessions.")
            return
        order = _NEXT[rows.arrangement.order]
        rows.arrangement = rows.arrangement._replace(order=order, amounts={})
        self._is_new = order != "activity"
        self.share = 0.0 if self._is_new else None
        rows.show_rows(from_top=True)
        self.chore.request()

    def notice_new_sessions(self) -> None:
        rows = self._rows
        if rows.arrangement.order != "activity" and len(rows.listing.sessions) != self._listed:
            self._listed = len(rows.listing.sessions)
            self.chore.request()

    async def _measure(self) -> None:
        rows = self._rows
        order = rows.arrangement.order
        if order == "activity":
            return
        amounts: dict[str, float | None] = {}
        await in_slices(self._read(order, amounts), self._show_progress)
        if order == rows.arrangement.order:
            rows.arrangement = rows.arrangement._replace(amounts=amounts)
            self.share = None
            rows.show_rows(from_top=self._is_new and rows.is_at_top())
            self._is_new = False

    def _read(self, order: Order, amounts: dict[str, float | None]) -> Slices:
        store = self._screen.store
        sessions = [one for one in self._rows.listing.sessions if store.traits(one).can("read")]
        for done, session in enumerate(sessions):
            if order != self._rows.arrangement.order:
                return
            if order == "size":
                amounts[session.path] = store.size_on_disk(session)
            else:
                for _ in self._facts.bring_up_to_date(session):
                    yield done / len(sessions)
                counts = self._facts.counts(session)
                amounts[session.path] = counts.cost if counts else None
            yield done / len(sessions)
        if order == "size":
            _add_subagents(sessions, amounts)

    def _show_progress(self, share: float) -> None:
        if self.share is not None and share - self.share > _PROGRESS_STEP:
            self.share = share
            self._screen.redraw()


def _add_subagents(sessions: list[Session], sizes: dict[str, float | None]) -> None:
    """They would go to the trash with their parent, so they count towards its size."""
    for family in families(sessions, stands_apart=lambda one: not one.is_subagent):
        sizes[family.session.path] = sum(sizes[one.path] or 0 for one in family.members())
