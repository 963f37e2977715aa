"""The first screen: every session, with a preview, and search."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from rich.segment import Segment
from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container

from grokview.render import phrases
from grokview.render.lines import Line, indented, spread, wrap_text
from grokview.render.palette import Palette
from grokview.render.safe import safe, safe_line
from grokview.render.sessions import SessionRow, preview_lines, session_lines
from grokview.screens.actions import SessionScreen
from grokview.screens.base import HELP, MOVEMENT, Context
from grokview.screens.keys import bind
from grokview.screens.listing import Listing
from grokview.screens.row_facts import RowFacts
from grokview.store.model.session import Session
from grokview.widgets.bars import Header, Hint, Panel
from grokview.widgets.rows import RowList
from grokview.widgets.search_field import SearchField

if TYPE_CHECKING:
    from grokview.screens.picker_search import PickerSearch


class PickerScreen(SessionScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("enter", "open", "Open the session"),
        bind("slash", "search", "Search everything that was said"),
        bind("r", "rewind", "Rewind the last typed prompt, after a preview"),
        bind("f", "fork", "Fork the whole session"),
        bind("F", "fork(True)", "Fork it into a git worktree"),
        bind("a", "scope", "This project, or all"),
        bind("space", "fold", "Fold or unfold a family"),
        bind("ctrl+r", "remote", "Add remote results to a search"),
        bind("ctrl+y", "copy", "Copy the session's id, or a prompt just dropped"),
        *MOVEMENT,
        bind("q", "back", "Clear the search, or quit"),
    ]

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.listing = Listing(self.store, everywhere=False)
        self._scope_is_chosen = False
        if not self.listing.rows():
            self.listing = Listing(self.store, everywhere=True)
        self.list: RowList[SessionRow] = RowList(self._paint_row, "sessions")
        self.list.when_empty = self._paint_nothing
        self.list.rows = self.listing.rows()
        self.field = SearchField(
            "search titles and everything said",
            'words, "a phrase", project: file: tool: source: since:',
        )
        self._preview = Panel(self._paint_preview, "preview")
        self.search: PickerSearch | None = None
        self._facts = RowFacts(self.store)
        self._in_use: frozenset[str] = frozenset()
        self._warned: set[str] = set()
        self._touched = False  # until then, the cursor stays at the top as rows arrive

    def compose(self) -> ComposeResult:
        yield Header(self._paint_header, "header")
        yield self.field
        with Container(id="body"):
            yield self.list
            yield self._preview
        yield self.key_bar

    def hints(self) -> Sequence[Hint]:
        opening = Hint("enter", "resume" if self.context.resuming else "open", "open")
        if self.field.is_editing:
            remote, done = Hint("ctrl+r", "add remote", "remote"), Hint("tab", "to the list")
            return [opening, Hint("↑↓", "move"), done, remote, Hint("esc", "clear", "back")]
        return [
            opening,
            Hint("c", "continue", "continue"),
            Hint("r", "rewind", "rewind"),
            Hint("f", "fork", "fork"),
            Hint("/", "search", "search"),
            Hint("a", "this project" if self.listing.everywhere else "all", "scope"),
            Hint("i", "details", "details"),
            Hint("u", "undo", "undo"),
            Hint("q", "quit", "back"),
            HELP,
        ]

    def on_mount(self) -> None:
        self.call_after_refresh(self._start_watching)

    def _start_watching(self) -> None:
        self.keep_doing(self._refresh, every=1)
        self.keep_doing(self._refresh_running, every=2)
        self.keep_doing(self._refresh_foreign, every=15)

    def on_unmount(self) -> None:
        self._facts.close()
        if self.search:
            self.search.close()

    def on_screen_resume(self) -> None:
        if self.listing.is_complete:
            self.attempt(self._refresh, "refresh")

    async def _refresh(self) -> None:
        await self.listing.refresh()
        self.show_rows()
        self._touched |= self.listing.is_complete and self.listing.has_foreign

    async def _refresh_running(self) -> None:
        self._in_use = await asyncio.to_thread(self.store.running_ids)
        self.list.redraw()

    async def _refresh_foreign(self) -> None:
        if self.listing.everywhere and not self._scope_is_chosen:
            self._scope_is_chosen = True
            here = Listing(self.store, everywhere=False)
            await here.refresh_foreign()
            if here.rows():  # the project has sessions after all, though of another tool
                self.listing = here
        await self.listing.refresh_foreign()
        self.show_rows()
        self._touched |= self.listing.is_complete

    def show_rows(self, select: Session | None = None, from_top: bool = False) -> None:
        found = self.search.rows() if self.search else None
        rows, old = self.listing.rows() if found is None else found, self.list.selected
        if rows is not self.list.rows or select:
            key = SessionRow(select).key if select else old.key if old else None
            stay = select or (self._touched and not from_top)
            same = (at for at, row in enumerate(rows) if row.key == key)
            self.list.row_height = 1 if found is None else 2
            self.list.show(rows, next(same, self.list.cursor) if stay else 0)
        self.warn_once(self.listing.warnings)
        self.redraw()
        self.attempt(self._fill_in, "fill")

    def warn_once(self, warnings: list[str]) -> None:
        if new := [text for text in warnings if text not in self._warned]:
            self.tell("\n".join(new[:3]), "warning")
        self._warned.update(warnings)

    async def _fill_in(self) -> None:
        await self._facts.load_preview(self.subject())
        self._preview.redraw()
        for row in self.list.visible_rows():
            if await self._facts.load_counts(row.session):
                self.list.redraw()

    def _paint_header(self, palette: Palette, width: int, _height: int) -> list[Line]:
        scope = safe_line(phrases.short_path(self.store.project.root))
        total = phrases.count(sum(not s.is_subagent for s in self.listing.sessions), "session")
        total = total if self.listing.is_complete else "reading…"
        if self.search and self.search.text:
            scope, total = "searching all projects", self.search.status()
        elif self.listing.everywhere:
            scope = "all projects"
        left = [Segment(" grokview ", palette.accent + palette.bold), Segment(f" {scope}")]
        return [spread(left, [Segment(f"{total} ", palette.muted)], width)]

    def _paint_row(self, row: SessionRow, palette: Palette, width: int) -> list[Line]:
        counts = self._facts.counts(row.session)
        return session_lines(row, counts, row.session.id in self._in_use, palette, width)

    def _paint_preview(self, palette: Palette, width: int, height: int) -> list[Line]:
        session = self.subject()
        if session is None:
            return []
        exchanges = self._facts.exchanges(session)
        return indented(
            preview_lines(
                session, self.store.traits(session), exchanges, palette, width - 2, height
            ),
            [Segment(" ")],
        )

    def _paint_nothing(self, palette: Palette, width: int) -> list[Line]:
        if self.search and self.search.text:
            text = self.search.why_nothing()
        elif not self.listing.everywhere:
            text = f"No sessions for {self.store.project.root}.\n\nPress a for all projects."
        else:
            text = (
                f"No sessions in {self.store.sessions_folder}.\n\nRun grok, and its session "
                "appears here. If its home is elsewhere, set GROK_HOME or give --home DIR.\n\n"
                "To look around first: grokview --demo"
            )
        return [[], *indented(wrap_text(safe(text), width - 4, palette.muted), [Segment("  ")])]

    def subject(self) -> Session | None:
        row = self.list.selected
        return row.session if row else None

    def select(self, session: Session | None) -> None:
        if session is None:
            return
        self._clear_search()
        if not self.listing.everywhere and not self.store.project.contains(session.cwd):
            self.action_scope()
        self.listing.catalog.recheck(session)
        self.listing.unfold_around(session)
        self._touched = True
        self.show_rows(select=session)

    def on_row_list_moved(self) -> None:
        self._touched, self.context.dropped_prompt = True, None
        self._preview.redraw()
        self.attempt(self._fill_in, "fill")

    def on_row_list_activated(self) -> None:
        self.action_open()

    def takes(self, event: events.Event) -> bool:
        return self.field.takes(event)

    def on_search_field_began(self) -> None:
        from grokview.screens.picker_search import PickerSearch

        self._touched = True
        self.search = self.search or PickerSearch(self)
        self.search.begin()
        self.key_bar.redraw()

    def on_search_field_changed(self) -> None:
        if self.search:
            self.search.change(self.field.text)

    def on_search_field_ended(self, event: SearchField.Ended) -> None:
        self.key_bar.redraw()
        if event.key == "escape":
            self._clear_search()
        elif event.key == "enter" and self.search:
            self.attempt(partial(self.search.when_answered, self.action_open), "submit")

    def action_move(self, rows: int) -> None:
        self.list.move(rows)

    def action_page(self, pages: int) -> None:
        self.list.turn_page(pages)

    def action_first(self) -> None:
        self.list.jump_to_share(0)

    def action_last(self) -> None:
        self.list.jump_to_share(1)

    def action_open(self) -> None:
        row = self.list.selected
        if row and row.is_group:
            self.action_fold()
        elif row and self.context.resuming:
            self.action_continue()
        elif row and (session := self.able_session("read", "open")):
            from grokview.screens.conversation import ConversationScreen

            hit = (row.hit, self.search.pattern()) if row.hit and self.search else None
            self.app.push_screen(ConversationScreen(self.context, session, hit), self.select)
        elif row is None:
            self.tell("There is no session to open.", "warning")

    def action_fold(self) -> None:
        row = self.list.selected
        if row and row.children:
            self.listing.toggle(row)
            self.show_rows()
        else:
            self.tell("This row has no forks or subagents to fold.")

    def action_scope(self) -> None:
        self._scope_is_chosen = True
        self.listing = Listing(self.store, not self.listing.everywhere)
        self.show_rows()
        self.attempt(self._refresh, "refresh")
        self.attempt(self._refresh_foreign, "foreign")

    def action_search(self) -> None:
        self.field.begin()

    def action_remote(self) -> None:
        if self.search and self.search.text:
            self.attempt(self.search.add_remote, "remote")
        else:
            self.tell("Press / and type a search first. ctrl+r then asks grok for remote results.")

    def action_rewind(self) -> None:
        if session := self.able_session("rewind", "rewind"):
            self.rewind(session, None)

    def action_fork(self, worktree: bool = False) -> None:
        if session := self.able_session("fork", "fork"):
            self.fork(session, worktree=worktree)

    def action_copy(self) -> None:
        if not self.copy_dropped_prompt() and (session := self.subject()):
            self.copy(session.id, "the session's id")

    def action_back(self) -> None:
        if self.field.text or self.field.is_editing:
            self._clear_search()
        else:
            self.app.exit()

    def _clear_search(self) -> None:
        session = self.subject()
        self.field.clear()
        if self.search:
            self.search.clear()
        self.show_rows(select=session)
