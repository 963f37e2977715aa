"""The keys of the picker's search field."""

from collections.abc import Callable
from functools import partial

from grokview.screens.base import AnyScreen, Handlers
from grokview.screens.keymap import Action
from grokview.screens.picker.rows import PickerRows
from grokview.widgets.search_field import SearchField


class SearchKeys:
    def __init__(
        self, screen: AnyScreen, field: SearchField, rows: PickerRows, open_row: Callable[[], None]
    ) -> None:
        self._screen = screen
        self._field = field
        self._rows = rows
        self._open_row = open_row

    def handlers(self) -> Handlers:
        handlers: Handlers = {Action.REMOTE: self._add_remote}
        if self._field.is_editing:
            handlers[Action.SUBMIT] = self._submit
            handlers[Action.STOP_TYPING] = self.stop_typing
            handlers[Action.CLEAR] = self.clear
        return handlers

    async def start_typing(self) -> None:
        from grokview.screens.picker.search import PickerSearch

        rows = self._rows
        rows.cursor_keeps_its_row = True
        self._field.display = True
        await self._field.begin()
        if rows.search is None:
            rows.search = PickerSearch(screen=self._screen, view=rows)
        rows.search.start_indexing()
        self._screen.key_bar.redraw()

    def take_text(self) -> None:
        if self._rows.search:
            self._rows.search.change(self._field.text)

    def stop_typing(self) -> None:
        self._field.end()
        self._field.display = bool(self._field.text)
        self._screen.key_bar.redraw()

    def _submit(self) -> None:
        self.stop_typing()
        self.take_text()  # the news of the last edit may still be queued
        if search := self._rows.search:
            self._screen.attempt(partial(search.when_answered, self._open_row), "submit")

    def _add_remote(self) -> None:
        if self._rows.search and self._field.text.strip():
            self.take_text()
            self._screen.attempt(self._rows.search.add_remote, "remote")
            return
        search_key = self._screen.keymap.name(Action.SEARCH)
        remote_key = self._screen.keymap.name(Action.REMOTE)
        self._screen.tell(
            f"Press {search_key} and type a search first. "
            f"{remote_key} then asks grok for remote results."
        )

    def clear(self) -> None:
        """Go back to the listing, with the cursor on the session that it was on."""
        row = self._rows.selected
        self._field.clear()
        self._field.display = False
        if self._rows.search:
            self._rows.search.clear()
        self._rows.show_rows(select=row.session if row else None)
