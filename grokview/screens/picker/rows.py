"""Which rows the picker shows, the listing's or a search's, and where the cursor is among them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from grokview.render import phrases
from grokview.render.session_columns import Columns
from grokview.render.session_rows import PickerRow, SessionRow
from grokview.screens.base import MOST_WARNINGS_TOLD, AnyScreen
from grokview.screens.picker.listing import Arrangement, Listing
from grokview.screens.picker.projects import are_several
from grokview.screens.picker.session_list import SessionList
from grokview.store.model.session import Session

if TYPE_CHECKING:
    from grokview.screens.picker.search import PickerSearch


class PickerRows:
    def __init__(
        self, screen: AnyScreen, widget: SessionList, on_shown: Callable[[], None]
    ) -> None:
        """`screen` owns the workers, and tells of their failures."""
        self._screen = screen
        self._store = screen.store
        self._list = widget
        self._on_shown = on_shown
        self._warned: set[str] = set()
        self._scope_is_chosen = False
        self.cursor_keeps_its_row = False  # at first it stays at the top, while rows arrive
        self.search: PickerSearch | None = None  # made on first use
        self.arrangement = Arrangement("activity", {}, self._store.pinned_ids())
        self.project_name = phrases.project_name(self._store.project.main_root)
        self.has_several_projects = False
        self._columns_are_for: object = None
        self.listing = Listing(self._store, everywhere=False)
        if not self.listing.rows(self.arrangement):
            self.listing = Listing(self._store, everywhere=True)
        self._show(self.listing.rows(self.arrangement), cursor=0)

    @property
    def is_searching(self) -> bool:
        """Whether the rows are a search's results."""
        return self.search is not None and self.search.rows() is not None

    @property
    def selected(self) -> SessionRow | None:
        return self._list.selected_row

    # Keeping them up to date

    async def refresh(self) -> None:
        await self.listing.refresh()
        self._show_refreshed()

    async def refresh_foreign(self) -> None:
        before = self.listing
        if self.listing.everywhere and not self._scope_is_chosen:
            self._scope_is_chosen = True
            here = Listing(self._store, everywhere=False)
            await here.refresh()
            await here.refresh_foreign()
            if here.sessions:  # it has sessions after all: another tool's, or a removed worktree's
                self.listing = here
        if await self.listing.refresh_foreign() or self.listing is not before:
            self._show_refreshed()

    def _show_refreshed(self) -> None:
        self.arrangement = self.arrangement._replace(pinned=self._store.pinned_ids())
        self.show_rows()
        if self.listing.is_complete and self.listing.has_foreign:
            self.cursor_keeps_its_row = True

    def show_rows(self, *, select: Session | None = None, from_top: bool = False) -> None:
        """Show the search's results if there are any, else the listing."""
        results = self.search.rows() if self.search else None
        rows = self.listing.rows(self.arrangement) if results is None else results
        if select or rows is not self._list.rows:
            if select:
                cursor = self._row_number(rows, SessionRow(select))
            elif self.cursor_keeps_its_row and not from_top:
                cursor = self._row_number(rows, self.selected)
            else:
                cursor = 0
            self._show(rows, cursor)
        self.warn_once(self.listing.warnings)
        self._on_shown()

    def _show(self, rows: list[PickerRow], cursor: int) -> None:
        if self.search and self.is_searching:
            self.has_several_projects = are_several(self.search.sessions())
        else:
            listing = self.listing
            self.has_several_projects = listing.everywhere and are_several(listing.sessions)
        order = "activity" if self.is_searching else self.arrangement.order
        columns_are_for = (self.has_several_projects, order, self.listing, self.is_searching)
        if columns_are_for != self._columns_are_for:
            self._columns_are_for = columns_are_for
            self._list.use_columns(Columns(kept=None if order == "activity" else order))
        self._list.row_height = 2 if self.is_searching else 1  # a result has a line for its hit
        self._list.show(rows, cursor)

    def _row_number(self, rows: list[PickerRow], wanted: SessionRow | None) -> int:
        """Return the number of a row among `rows`; if it is not there, the cursor's own."""
        if wanted:
            key = wanted.key
            for number, row in enumerate(rows):
                if isinstance(row, SessionRow) and row.key == key:
                    return number
        return self._list.cursor

    def warn_once(self, warnings: list[str]) -> None:
        new = [text for text in warnings if text not in self._warned]
        if new:
            self._screen.tell("\n".join(new[:MOST_WARNINGS_TOLD]), "warning")
        self._warned.update(warnings)

    def listed_sessions(self) -> list[Session]:
        return self.listing.sessions

    def is_at_top(self) -> bool:
        above = self._list.rows[: min(self._list.cursor, 2)]
        return all(self._list.is_heading(row) for row in above)

    # What the user asks of them

    def go_to(self, session: Session) -> None:
        """Put the cursor on a session, even one that is new, folded or in another project."""
        is_listed = self.listing.catalog.recheck(session)
        if not is_listed and not self.listing.everywhere:
            self.switch_scope()
            self.listing.catalog.recheck(session)
        self.listing.unfold_around(session)
        self.cursor_keeps_its_row = True
        self.show_rows(select=session)

    def fold(self) -> None:
        row = self.selected
        if row and row.children:
            self.listing.toggle(row)
            self.show_rows()
        else:
            self._screen.tell("This row has no forks or subagents to fold.")

    def switch_scope(self) -> None:
        self._scope_is_chosen = True
        self.listing = Listing(self._store, everywhere=not self.listing.everywhere)
        self.show_rows()
        self._screen.attempt(self.refresh, "refresh")
        self._screen.attempt(self.refresh_foreign, "foreign")
