"""Which rows the picker shows, the listing's or a search's, and where the cursor is among them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from grokview.render.sessions import SessionRow
from grokview.screens.base import MOST_WARNINGS_TOLD, AnyScreen
from grokview.screens.picker.listing import Listing
from grokview.store.model.session import Session
from grokview.widgets.rows import RowList

if TYPE_CHECKING:
    from grokview.screens.picker.search import PickerSearch


class PickerRows:
    def __init__(
        self, screen: AnyScreen, widget: RowList[SessionRow], on_shown: Callable[[], None]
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
        self.listing = Listing(self._store, everywhere=False)
        if not self.listing.rows():
            self.listing = Listing(self._store, everywhere=True)
        widget.rows = self.listing.rows()

    @property
    def selected(self) -> SessionRow | None:
        return self._list.selected

    # Keeping them up to date

    async def refresh(self) -> None:
        await self.listing.refresh()
        self._show_refreshed()

    async def refresh_foreign(self) -> None:
        if self.listing.everywhere and not self._scope_is_chosen:
            self._scope_is_chosen = True
            here = Listing(self._store, everywhere=False)
            await here.refresh()
            await here.refresh_foreign()
            if here.rows():  # it has sessions after all: another tool's, or a removed worktree's
                self.listing = here
        await self.listing.refresh_foreign()
        self._show_refreshed()

    def _show_refreshed(self) -> None:
        self.show_rows()
        if self.listing.is_complete and self.listing.has_foreign:
            self.cursor_keeps_its_row = True

    def show_rows(self, *, select: Session | None = None, from_top: bool = False) -> None:
        """Show the search's results if there are any, else the listing."""
        results = self.search.rows() if self.search else None
        rows = self.listing.rows() if results is None else results
        if select or rows is not self._list.rows:
            if select:
                cursor = self._row_number(rows, SessionRow(select))
            elif self.cursor_keeps_its_row and not from_top:
                cursor = self._row_number(rows, self.selected)
            else:
                cursor = 0
            self._list.row_height = 1 if results is None else 2  # a result has a line for its hit
            self._list.show(rows, cursor)
        self.warn_once(self.listing.warnings)
        self._on_shown()

    def _row_number(self, rows: list[SessionRow], wanted: SessionRow | None) -> int:
        """Return the number of a row among `rows`; if it is not there, the cursor's own."""
        if wanted:
            key = wanted.key
            for number, row in enumerate(rows):
                if row.key == key:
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
        return self._list.cursor == 0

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
