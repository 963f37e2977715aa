"""The picker's screen: it lays out the parts, and hands each key to one of them."""

import asyncio
from collections.abc import Sequence

from rich.segment import Segment
from textual.app import ComposeResult
from textual.containers import Container

from grokview.render.lines import Line, indented
from grokview.render.palette import Palette
from grokview.render.sessions import SessionRow, preview_lines, session_lines
from grokview.screens.actions.continue_ import continue_session
from grokview.screens.base import Context, Handlers, SessionScreen
from grokview.screens.keymap import Action, Where
from grokview.screens.movement import movement
from grokview.screens.picker import hints
from grokview.screens.picker.marks import Marks
from grokview.screens.picker.painting import header_line, no_rows_lines
from grokview.screens.picker.row_facts import RowFacts
from grokview.screens.picker.rows import PickerRows
from grokview.screens.picker.search_keys import SearchKeys
from grokview.screens.picker.session_keys import session_handlers
from grokview.store.model.session import Session
from grokview.widgets.bars import Header, Hint, Panel
from grokview.widgets.rows import RowList
from grokview.widgets.search_field import SearchField


class PickerScreen(SessionScreen):
    WHERE = Where.PICKER

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.list: RowList[SessionRow] = RowList(self._paint_row, "sessions")
        self.list.when_empty = self._paint_no_rows
        self.rows = PickerRows(self, self.list, on_shown=self._rows_shown)
        self.field = SearchField(
            key=self.keymap.name(Action.SEARCH),
            invitation="search titles and everything said",
            example='words, "a phrase", project: file: tool: source: since: until:',
        )
        self.marks = Marks()
        self._search_keys = SearchKeys(self, self.field, self.rows, open_row=self._open)
        self._preview = Panel(self._paint_preview, "preview")
        self._facts = RowFacts(self.store)
        self._running_ids: frozenset[str] = frozenset()

    def compose(self) -> ComposeResult:
        yield Header(self._paint_header, "header")
        yield self.field
        with Container(id="body"):
            yield self.list
            yield self._preview
        yield self.key_bar

    # Keys

    def handlers(self) -> Handlers:
        return {
            **super().handlers(),
            **movement(self.list, self.list.move),
            **session_handlers(self, self.marks),
            **self._search_keys.handlers(),
            Action.OPEN: self._open,
            Action.SCOPE: self.rows.switch_scope,
            Action.FOLD: self.rows.fold,
            Action.MARK: self._toggle_mark,
            Action.QUIT: self.go_back,
        }

    def hints(self) -> Sequence[Hint]:
        if self.field.is_editing:
            return hints.while_typing(self.context)
        if self.marks:
            return hints.with_marks(self.context, len(self.marks))
        return hints.usual(self.context, self.rows.listing.everywhere)

    async def on_search_field_clicked(self) -> None:
        await self._search_keys.start_typing()

    def on_input_changed(self) -> None:
        self._search_keys.take_text()

    # Keeping up to date

    def on_mount(self) -> None:
        self.call_after_refresh(self._start_watching)

    def on_unmount(self) -> None:
        self._facts.close()
        if self.rows.search:
            self.rows.search.close()

    def on_screen_resume(self) -> None:
        if self.rows.listing.is_complete:
            self.attempt(self.rows.refresh, "refresh")

    def _start_watching(self) -> None:
        self.keep_doing(self.rows.refresh, every=1)
        self.keep_doing(self._refresh_running, every=2)
        self.keep_doing(self.rows.refresh_foreign, every=15)

    async def _refresh_running(self) -> None:
        self._running_ids = await asyncio.to_thread(self.store.running_ids)
        self.list.redraw()

    def _rows_shown(self) -> None:
        self.redraw()
        self.attempt(self._load_facts, "facts")

    async def _load_facts(self) -> None:
        await self._facts.load_preview(self.subject())
        self._preview.redraw()
        for row in self.list.visible_rows():
            if await self._facts.load_counts(row.session):
                self.list.redraw()

    # Painting

    def _paint_header(self, palette: Palette, width: int, _height: int) -> list[Line]:
        rows = self.rows
        return [
            header_line(self.context, rows.listing, rows.search, len(self.marks), palette, width)
        ]

    def _paint_no_rows(self, palette: Palette, width: int) -> list[Line]:
        return no_rows_lines(self.context, self.rows.listing, self.rows.search, palette, width)

    def _paint_row(self, row: SessionRow, palette: Palette, width: int) -> list[Line]:
        counts = self._facts.counts(row.session)
        is_running = row.session.id in self._running_ids
        if not self.marks:
            return session_lines(row, counts, is_running, palette, width)
        mark = "✓" if row.session in self.marks and not row.is_group else " "
        lines = session_lines(row, counts, is_running, palette, width - len(mark))
        return indented(lines, [Segment(mark, palette.caution + palette.bold)], [Segment(" ")])

    def _paint_preview(self, palette: Palette, width: int, height: int) -> list[Line]:
        session = self.subject()
        if session is None:
            return []
        traits = self.store.traits(session)
        exchanges = self._facts.exchanges(session)
        inner_width = width - 2  # a column of margin on each side
        key = self.keymap.name(Action.CONTINUE)
        lines = preview_lines(session, traits, exchanges, key, palette, inner_width, height)
        return indented(lines, [Segment(" ")])

    # The selected row

    def subject(self) -> Session | None:
        row = self.rows.selected
        return row.session if row else None

    def subjects(self) -> list[Session]:
        return self.marks.sessions() or super().subjects()

    def sessions_changed(self) -> None:
        self.marks.clear()
        self.redraw()
        self.attempt(self.rows.refresh, "refresh")

    def select(self, session: Session | None) -> None:
        if session:
            self._search_keys.clear()
            self.rows.go_to(session)

    def on_row_list_moved(self) -> None:
        self.rows.cursor_keeps_its_row = True
        self.context.dropped_prompt = None
        self._preview.redraw()
        self.attempt(self._load_facts, "facts")

    def on_row_list_activated(self) -> None:
        self._open()

    def _open(self) -> None:
        row = self.rows.selected
        if row is None:
            self.tell("There is no session to open.", "warning")
        elif row.is_group:
            self.rows.fold()
        elif self.context.resuming:
            continue_session(self)
        elif self.subject_to("open", needs="read"):
            self._open_timeline(row)

    def _open_timeline(self, row: SessionRow) -> None:
        from grokview.screens.conversation.opening import Found
        from grokview.screens.conversation.screen import ConversationScreen

        found = None
        if row.hit and self.rows.search:
            found = Found(row.hit, self.rows.search.pattern())
        self.app.push_screen(ConversationScreen(self.context, row.session, found), self.select)

    def _toggle_mark(self) -> None:
        row = self.rows.selected
        if row is None or row.is_group:
            self.tell("There is no session here to mark.", "warning")
        else:
            self.marks.toggle(row.session)
            self.redraw()

    def go_back(self) -> None:
        if self.field.text or self.field.is_editing:
            self._search_keys.clear()
        elif self.marks:
            self.marks.clear()
            self.redraw()
        else:
            self.app.exit()
