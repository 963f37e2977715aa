"""The picker's screen: its keys, and which rows it shows."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from rich.segment import Segment
from textual.app import ComposeResult
from textual.containers import Container

from grokview.render.lines import Line, indented
from grokview.render.palette import Palette
from grokview.render.sessions import SessionRow, preview_lines, session_lines
from grokview.screens.actions.compare import compare_marked, compare_with_parent
from grokview.screens.actions.continue_ import continue_session
from grokview.screens.actions.copy import copy, copy_dropped_prompt
from grokview.screens.actions.details import show_details
from grokview.screens.actions.export import export
from grokview.screens.actions.fork import fork
from grokview.screens.actions.retry import retry
from grokview.screens.actions.rewind import rewind
from grokview.screens.actions.undo import undo
from grokview.screens.base import MOST_WARNINGS_TOLD, Context, Handlers, SessionScreen
from grokview.screens.keymap import Action, Where
from grokview.screens.movement import movement
from grokview.screens.picker.listing import Listing
from grokview.screens.picker.marks import Marks
from grokview.screens.picker.painting import header_line, no_rows_lines
from grokview.screens.picker.row_facts import RowFacts
from grokview.screens.places import Spot
from grokview.store.model.session import Session
from grokview.widgets.bars import Header, Hint, Panel
from grokview.widgets.rows import RowList
from grokview.widgets.search_field import SearchField

if TYPE_CHECKING:
    from grokview.screens.picker.search import PickerSearch


class PickerScreen(SessionScreen):
    WHERE = Where.PICKER

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.listing = Listing(self.store, everywhere=False)
        if not self.listing.rows():
            self.listing = Listing(self.store, everywhere=True)
        self.list: RowList[SessionRow] = RowList(self._paint_row, "sessions")
        self.list.when_empty = self._paint_no_rows
        self.list.rows = self.listing.rows()
        self.field = SearchField(
            key=self.keymap.name(Action.SEARCH),
            invitation="search titles and everything said",
            example='words, "a phrase", project: file: tool: source: since:',
        )
        self.search: PickerSearch | None = None  # made on first use
        self.marks = Marks()
        self._preview = Panel(self._paint_preview, "preview")
        self._facts = RowFacts(self.store)
        self._running_ids: frozenset[str] = frozenset()
        self._warned: set[str] = set()
        self._scope_is_chosen = False
        self._cursor_keeps_its_row = False  # at first it stays at the top, while rows arrive

    def compose(self) -> ComposeResult:
        yield Header(self._paint_header, "header")
        yield self.field
        with Container(id="body"):
            yield self.list
            yield self._preview
        yield self.key_bar

    # Keys

    def handlers(self) -> Handlers:
        handlers: Handlers = {
            **super().handlers(),
            **movement(self.list, self.list.move),
            Action.OPEN: self._open,
            Action.SEARCH: self._start_typing,
            Action.REMOTE: self._add_remote,
            Action.SCOPE: self._switch_scope,
            Action.FOLD: self._fold,
            Action.MARK: self._toggle_mark,
            Action.CHANGES: self._show_changes,
            Action.COMPARE: self._compare,
            Action.REWIND: self._rewind,
            Action.RETRY: self._retry,
            Action.FORK: partial(self._fork, worktree=False),
            Action.WORKTREE: partial(self._fork, worktree=True),
            Action.CONTINUE: partial(continue_session, self),
            Action.UNDO: partial(undo, self),
            Action.DETAILS: partial(show_details, self),
            Action.EXPORT: partial(export, self),
            Action.COPY: self._copy,
            Action.QUIT: self.go_back,
        }
        if self.field.is_editing:
            handlers[Action.SUBMIT] = self._submit_search
            handlers[Action.STOP_TYPING] = self._stop_typing
            handlers[Action.CLEAR] = self._clear_search
        return handlers

    def hints(self) -> Sequence[Hint]:
        hint = self.keymap.hint
        opening = "resume" if self.context.resuming else "open"
        if self.field.is_editing:
            arrow = self.keymap.name_while_typing
            return [
                hint(opening, Action.SUBMIT),
                Hint(arrow(Action.UP) + arrow(Action.DOWN), "move"),
                hint("to the list", Action.STOP_TYPING),
                hint("add remote", Action.REMOTE),
                hint("clear", Action.CLEAR),
            ]
        if self.marks:
            return [
                hint("mark or unmark", Action.MARK),
                hint("compare" if len(self.marks) > 1 else "changes", Action.CHANGES),
                hint("search", Action.SEARCH),
                hint("unmark all", Action.BACK),
                hint("help", Action.HELP),
            ]
        return [
            hint(opening, Action.OPEN),
            hint("changes", Action.CHANGES),
            hint("continue", Action.CONTINUE),
            hint("rewind", Action.REWIND),
            hint("fork", Action.FORK),
            hint("search", Action.SEARCH),
            hint("this project" if self.listing.everywhere else "all", Action.SCOPE),
            hint("details", Action.DETAILS),
            hint("undo", Action.UNDO),
            hint("mark", Action.MARK),
            hint("quit", Action.QUIT),
            hint("help", Action.HELP),
        ]

    # Keeping the rows up to date

    def on_mount(self) -> None:
        self.call_after_refresh(self._start_watching)

    def on_unmount(self) -> None:
        self._facts.close()
        if self.search:
            self.search.close()

    def on_screen_resume(self) -> None:
        if self.listing.is_complete:
            self.attempt(self._refresh, "refresh")

    def _start_watching(self) -> None:
        self.keep_doing(self._refresh, every=1)
        self.keep_doing(self._refresh_running, every=2)
        self.keep_doing(self._refresh_foreign, every=15)

    async def _refresh(self) -> None:
        await self.listing.refresh()
        self._show_refreshed_rows()

    async def _refresh_running(self) -> None:
        self._running_ids = await asyncio.to_thread(self.store.running_ids)
        self.list.redraw()

    async def _refresh_foreign(self) -> None:
        if self.listing.everywhere and not self._scope_is_chosen:
            self._scope_is_chosen = True
            here = Listing(self.store, everywhere=False)
            await here.refresh()
            await here.refresh_foreign()
            if here.rows():  # it has sessions after all: another tool's, or a removed worktree's
                self.listing = here
        await self.listing.refresh_foreign()
        self._show_refreshed_rows()

    def _show_refreshed_rows(self) -> None:
        self.show_rows()
        if self.listing.is_complete and self.listing.has_foreign:
            self._cursor_keeps_its_row = True

    def show_rows(self, *, select: Session | None = None, from_top: bool = False) -> None:
        """Show the search's results if there are any, else the listing."""
        results = self.search.rows() if self.search else None
        rows = self.listing.rows() if results is None else results
        if select or rows is not self.list.rows:
            if select:
                cursor = self._row_number(rows, SessionRow(select))
            elif self._cursor_keeps_its_row and not from_top:
                cursor = self._row_number(rows, self.list.selected)
            else:
                cursor = 0
            self.list.row_height = 1 if results is None else 2  # a result has a line for its hit
            self.list.show(rows, cursor)
        self.warn_once(self.listing.warnings)
        self.redraw()
        self.attempt(self._load_facts, "facts")

    def _row_number(self, rows: list[SessionRow], wanted: SessionRow | None) -> int:
        """Return the number of a row among `rows`; if it is not there, the cursor's own."""
        if wanted:
            key = wanted.key
            for number, row in enumerate(rows):
                if row.key == key:
                    return number
        return self.list.cursor

    def warn_once(self, warnings: list[str]) -> None:
        new = [text for text in warnings if text not in self._warned]
        if new:
            self.tell("\n".join(new[:MOST_WARNINGS_TOLD]), "warning")
        self._warned.update(warnings)

    async def _load_facts(self) -> None:
        await self._facts.load_preview(self.subject())
        self._preview.redraw()
        for row in self.list.visible_rows():
            if await self._facts.load_counts(row.session):
                self.list.redraw()

    # Painting

    def _paint_header(self, palette: Palette, width: int, _height: int) -> list[Line]:
        return [
            header_line(self.context, self.listing, self.search, len(self.marks), palette, width)
        ]

    def _paint_no_rows(self, palette: Palette, width: int) -> list[Line]:
        return no_rows_lines(self.context, self.listing, self.search, palette, width)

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
        row = self.list.selected
        return row.session if row else None

    def select(self, session: Session | None) -> None:
        if session is None:
            return
        self._clear_search()
        is_listed = self.listing.catalog.recheck(session)
        if not is_listed and not self.listing.everywhere:
            self._switch_scope()
            self.listing.catalog.recheck(session)
        self.listing.unfold_around(session)
        self._cursor_keeps_its_row = True
        self.show_rows(select=session)

    def on_row_list_moved(self) -> None:
        self._cursor_keeps_its_row = True
        self.context.dropped_prompt = None
        self._preview.redraw()
        self.attempt(self._load_facts, "facts")

    def on_row_list_activated(self) -> None:
        self._open()

    def _open(self) -> None:
        row = self.list.selected
        if row is None:
            self.tell("There is no session to open.", "warning")
        elif row.is_group:
            self._fold()
        elif self.context.resuming:
            continue_session(self)
        elif self.subject_to("open", needs="read"):
            self._open_timeline(row)

    def _open_timeline(self, row: SessionRow) -> None:
        from grokview.screens.conversation.finding import Found
        from grokview.screens.conversation.screen import ConversationScreen

        found = None
        if row.hit and self.search:
            found = Found(row.hit, self.search.pattern())
        self.app.push_screen(ConversationScreen(self.context, row.session, found), self.select)

    def _fold(self) -> None:
        row = self.list.selected
        if row and row.children:
            self.listing.toggle(row)
            self.show_rows()
        else:
            self.tell("This row has no forks or subagents to fold.")

    def _switch_scope(self) -> None:
        self._scope_is_chosen = True
        self.listing = Listing(self.store, everywhere=not self.listing.everywhere)
        self.show_rows()
        self.attempt(self._refresh, "refresh")
        self.attempt(self._refresh_foreign, "foreign")

    def _toggle_mark(self) -> None:
        row = self.list.selected
        if row is None or row.is_group:
            self.tell("There is no session here to mark.", "warning")
        else:
            self.marks.toggle(row.session)
            self.redraw()

    def _show_changes(self) -> None:
        if len(self.marks) > 1:
            compare_marked(self, self.marks.sessions())
        elif session := self.subject_to("show the changes of", needs="read"):
            self.context.navigator.open_changes(Spot(session))

    def _compare(self) -> None:
        if len(self.marks) > 1:
            compare_marked(self, self.marks.sessions())
        else:
            compare_with_parent(self)

    def _rewind(self) -> None:
        if session := self.subject_to("rewind", needs="rewind"):
            rewind(self, session)

    def _retry(self) -> None:
        if session := self.subject_to("retry a prompt of", needs="rewind"):
            retry(self, session)

    def _fork(self, worktree: bool) -> None:
        if session := self.subject_to("fork", needs="fork"):
            fork(self, session, worktree=worktree)

    def _copy(self) -> None:
        if copy_dropped_prompt(self):
            return
        if session := self.subject():
            copy(self, session.id, "the session's id")

    def go_back(self) -> None:
        if self.field.text or self.field.is_editing:
            self._clear_search()
        elif self.marks:
            self.marks.clear()
            self.redraw()
        else:
            self.app.exit()

    # Searching

    def listed_sessions(self) -> list[Session]:
        return self.listing.sessions

    def is_at_top(self) -> bool:
        return self.list.cursor == 0

    async def on_search_field_clicked(self) -> None:
        await self._start_typing()

    def on_input_changed(self) -> None:
        if self.search:
            self.search.change(self.field.text)

    async def _start_typing(self) -> None:
        from grokview.screens.picker.search import PickerSearch

        self._cursor_keeps_its_row = True
        await self.field.begin()
        if self.search is None:
            self.search = PickerSearch(screen=self, view=self)
        self.search.start_indexing()
        self.key_bar.redraw()

    def _stop_typing(self) -> None:
        self.field.end()
        self.key_bar.redraw()

    def _submit_search(self) -> None:
        self._stop_typing()
        if self.search:
            self.search.change(self.field.text)  # the news of the last edit may still be queued
            self.attempt(partial(self.search.when_answered, self._open), "submit")

    def _add_remote(self) -> None:
        if self.search and self.field.text.strip():
            self.search.change(self.field.text)
            self.attempt(self.search.add_remote, "remote")
            return
        search_key = self.keymap.name(Action.SEARCH)
        remote_key = self.keymap.name(Action.REMOTE)
        self.tell(
            f"Press {search_key} and type a search first. "
            f"{remote_key} then asks grok for remote results."
        )

    def _clear_search(self) -> None:
        session = self.subject()
        self.field.clear()
        if self.search:
            self.search.clear()
        self.show_rows(select=session)
