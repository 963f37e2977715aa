"""The picker's screen: it lays out the parts, and hands each key to one of them."""

from collections.abc import Sequence
from functools import partial

from rich.segment import Segment
from textual.app import ComposeResult
from textual.containers import Container

from grokview.render.bounds import hidden_note
from grokview.render.lines import Line
from grokview.render.palette import Palette
from grokview.render.session_rows import SessionRow
from grokview.render.sessions import Known
from grokview.screens.actions.continue_ import continue_session
from grokview.screens.base import WIDE, Context, Handlers, SessionScreen
from grokview.screens.keymap import Action, Where
from grokview.screens.movement import movement, pane_movement
from grokview.screens.picker import hints
from grokview.screens.picker.chore import Chore
from grokview.screens.picker.knowledge import Knowledge
from grokview.screens.picker.marks import Marks
from grokview.screens.picker.painting import list_title, no_rows_lines
from grokview.screens.picker.preview import Preview
from grokview.screens.picker.rows import PickerRows
from grokview.screens.picker.search_keys import SearchKeys
from grokview.screens.picker.session_keys import session_handlers
from grokview.screens.picker.session_list import SessionList
from grokview.store.model.session import Session
from grokview.widgets.bars import Hint
from grokview.widgets.pane import Pane, Panes
from grokview.widgets.search_field import SearchField

_LIST_SHARE = 0.62  # of the height, at most, while the preview is below it
_FRAME_LINES = 2


class PickerScreen(SessionScreen):
    WHERE = Where.PICKER

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.marks = Marks()
        self.list = SessionList(self._known, self.marks)
        self.rows = PickerRows(self, self.list, on_shown=self._rows_shown)
        self.field = SearchField(
            key=self.keymap.name(Action.SEARCH),
            invitation="search titles and everything said",
            example='words, "a phrase", project: file: tool: source: since: until:',
        )
        self._search_keys = SearchKeys(self, self.field, self.rows, open_row=self._open)
        self._knowledge = Knowledge(
            self, self.rows, lambda: self.list.on_screen, self._redraw_panes, self._turn_changed
        )
        self._preview = Preview(self, lambda: self.rows.selected, self._known)
        self._previewed: str | None = None  # a session's path
        self._list_pane = Pane(
            self.list,
            self._list_title,
            "sessions-pane",
            remark=self._knowledge.live.remark,
            footnote=self._list_footnote,
        )
        self._preview_pane = Pane(
            self._preview, self._preview.title, "preview-pane", footnote=self._preview.footnote
        )
        self._panes = Panes(self._list_pane, self._preview_pane, on_change=self._focus_moved)
        self.list.when_empty = partial(no_rows_lines, context, self.rows)
        self.list.on_other_sessions = self._knowledge.read_rows_on_screen
        self.list.report_move = self._cursor_moved
        self._share_height()

    def compose(self) -> ComposeResult:
        yield self.field
        with Container(id="body"):
            yield self._list_pane
            yield self._preview_pane
        yield self.key_bar

    def on_resize(self) -> None:
        self._share_height()

    def _share_height(self) -> None:
        """Above the preview, the list takes only the lines that it needs."""
        width, height = self.app.size
        most = round(height * _LIST_SHARE)
        if width >= WIDE:
            self._list_pane.styles.height = "1fr"
        elif self.rows.is_searching or not self.list.rows:
            self._list_pane.styles.height = most
        else:
            self._list_pane.styles.height = min(most, len(self.list.rows) + _FRAME_LINES)

    # Keys

    def handlers(self) -> Handlers:
        if self._panes.focused is self._list_pane:
            moves = movement(self.list, self.list.move) | pane_movement(self._panes, self.list)
        else:
            moves = movement(self._preview, self._preview.scroll_rows)
            moves |= pane_movement(self._panes, self._preview)
        return {
            **super().handlers(),
            **moves,
            **session_handlers(self, self.marks),
            **self._search_keys.handlers(),
            Action.SEARCH: self._start_typing,
            Action.OPEN: self._open,
            Action.WAITING: self._knowledge.live.go_to_next_need,
            Action.SORT: self._knowledge.sorting.take_next_order,
            Action.SCOPE: self.rows.switch_scope,
            Action.FOLD: self.rows.fold,
            Action.MARK: self._toggle_mark,
            Action.QUIT: self.go_back,
        }

    def hints(self) -> Sequence[Hint]:
        if self.field.is_editing:
            return hints.while_typing(self.context)
        if self._panes.focused is self._preview_pane:
            return hints.in_preview(self.context)
        if self.marks:
            return hints.with_marks(self.context, len(self.marks))
        return hints.usual(
            self.context, self.rows.listing.everywhere, bool(self._knowledge.live.needs)
        )

    async def on_search_field_clicked(self) -> None:
        await self._start_typing()

    async def _start_typing(self) -> None:
        self._panes.focus(self._list_pane)
        await self._search_keys.start_typing()

    def on_input_changed(self) -> None:
        self._search_keys.take_text()
        self._knowledge.wait_for_quiet()

    # Keeping up to date

    def on_mount(self) -> None:
        self.call_after_refresh(self._start_watching)

    def on_unmount(self) -> None:
        self._knowledge.close()
        if self.rows.search:
            self.rows.search.close()

    def on_screen_resume(self) -> None:
        if self.rows.listing.is_complete:
            self.attempt(self.rows.refresh, "refresh")
            self._knowledge.look_again()
            self._preview.chore.request()

    def _start_watching(self) -> None:
        Chore(self, self.rows.refresh, quiet=0, every=1).start()
        self.keep_doing(self.rows.refresh_foreign, every=3)
        self._preview.chore.start()
        self._knowledge.start()

    def _turn_changed(self) -> None:
        self.key_bar.redraw()
        self._preview.chore.request()

    def _rows_shown(self) -> None:
        self._share_height()
        self._follow_cursor()
        self._knowledge.notice_new_rows()
        self.redraw()

    def _follow_cursor(self) -> None:
        session = self.subject()
        path = session.path if session else None
        if path != self._previewed:
            self._previewed = path
            self._preview.show_digest()
            self._preview.chore.request()

    # Painting

    def _known(self, row: SessionRow) -> Known:
        return self._knowledge.of(row)

    def _list_title(self, palette: Palette) -> Line:
        return list_title(self.rows, self._knowledge.week.total(), palette)

    def _list_footnote(self, palette: Palette) -> Line:
        notes = []
        if self._knowledge.sorting.share is not None:
            notes.append(f"sorting… {self._knowledge.sorting.share:.0%}")
        if self.marks:
            notes.append(f"{len(self.marks)} marked")
        hidden_by = self.rows.listing.catalog.hidden_by
        if hidden_by and not notes:
            return [Segment(hidden_note(hidden_by), palette.muted)]
        return [Segment(" · ".join(notes), palette.caution)]

    def _redraw_panes(self) -> None:
        self.list.redraw()
        self._preview.redraw()
        self._list_pane.redraw_captions()
        self._preview_pane.redraw_captions()

    def _focus_moved(self) -> None:
        if self._panes.focused is self._preview_pane:
            self._search_keys.stop_typing()
            self._preview.show_whole()
        else:
            self._preview.show_digest()
        self.key_bar.redraw()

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

    def _cursor_moved(self) -> None:
        self.rows.cursor_keeps_its_row = True
        self.context.dropped_prompt = None
        self._follow_cursor()
        self._preview_pane.redraw()
        self._knowledge.wait_for_quiet()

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
        if self._panes.focused is self._preview_pane:
            self._panes.focus(self._list_pane)
        elif self.field.text or self.field.is_editing:
            self._search_keys.clear()
        elif self.marks:
            self.marks.clear()
            self.redraw()
        else:
            self.app.exit()
