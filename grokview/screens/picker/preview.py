"""The picker's preview: a digest of the last exchanges, or all of them once it is scrolled."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING

from rich.segment import Segment

from grokview.render.lines import Line, indented, wrap, wrap_text
from grokview.render.palette import Palette
from grokview.render.safe import safe_line
from grokview.render.session_preview import digest, fact_lines, facts_of, whole_exchange
from grokview.render.session_rows import SessionRow
from grokview.render.sessions import Known, status_line
from grokview.screens.base import AnyScreen
from grokview.screens.keymap import Action
from grokview.screens.picker.chore import Chore
from grokview.store.model.session import Session
from grokview.widgets.canvas import ScrollingCanvas, text_width

if TYPE_CHECKING:
    from grokview.store.model.details import Exchange

_QUIET_SECONDS = 0.06  # a held key passes over rows without reading them
_STATUS_LINES = 2  # about, since it is cut before it is wrapped
_TALL = 14  # lines, from which the facts stand above the exchanges rather than in the frame


class Preview(ScrollingCanvas):
    def __init__(
        self,
        screen: AnyScreen,
        selected: Callable[[], SessionRow | None],
        known: Callable[[SessionRow], Known],
    ) -> None:
        super().__init__("preview")
        self._store = screen.store
        self._continue_key = screen.keymap.name(Action.CONTINUE)
        self._selected = selected
        self._known = known
        self._path = ""  # of the session that was read
        self._version = ""
        self._exchanges: list[Exchange] = []
        self._top: int | None = None  # the first line on screen; None for the digest
        self._drawn_from: object = None
        self._lines: list[Line] = []
        self._last_start = 0  # the line at which the last exchange begins
        self.chore = Chore(screen, self._load, quiet=_QUIET_SECONDS, every=1)

    async def _load(self) -> None:
        row = self._selected()
        if row is None or not self._store.traits(row.session).can("read"):
            return
        session = row.session
        version = self._store.version(session)
        if (session.path, version) != (self._path, self._version):
            self._exchanges = await asyncio.to_thread(self._store.last_exchanges, session)
            self._path = session.path
            self._version = version
            self.redraw()

    # Its frame

    def title(self, _palette: Palette) -> Line:
        row = self._selected()
        return [Segment(safe_line(row.session.title) if row else "Preview")]

    def footnote(self, palette: Palette) -> Line:
        lines = [] if self.size.height >= _TALL else self._facts(palette, self.size.width - 2)
        return lines[0] if lines else []

    def _facts(self, palette: Palette, width: int) -> list[Line]:
        row = self._selected()
        if row is None:
            return []
        return fact_lines(facts_of(row.session, self._known(row), palette), palette, width)

    # Its text

    def draw(self, width: int, height: int) -> list[Line]:
        row = self._selected()
        if row is None:
            return []
        width = text_width(width) + 1
        head = self._head(row, width, height)
        room = max(1, height - len(head))
        self._lay_out(row.session, width, room)
        lines = indented([*head, *self._lines[self._top or 0 :][:room]], [Segment(" ")])
        if self._top is None or not self._lines:
            return lines
        count = len(self._lines)
        return self.with_scrollbar(lines, self._top / count, room / count)

    def _head(self, row: SessionRow, width: int, height: int) -> list[Line]:
        palette = self.palette
        session = row.session
        is_tall = height >= _TALL
        lines = self._facts(palette, width) if is_tall else []
        known = self._known(row)
        if known.status and known.status.kind != "idle":
            lines += wrap(status_line(known, palette, _STATUS_LINES * width), width)
        if session.problem:
            lines += wrap_text(f"! {safe_line(session.problem)}", width, palette.caution)
        traits = self._store.traits(session)
        if not traits.can("read"):
            where = "on xAI's servers" if traits.is_remote else f"in {session.source}'s own store"
            note = f"This conversation is {where}. Press {self._continue_key} to go on with it."
            lines += wrap_text(note, width, palette.muted)
        return [*lines, []] if is_tall else lines

    def _lay_out(self, session: Session, width: int, room: int) -> None:
        palette = self.palette
        is_read = session.path == self._path
        exchanges = self._exchanges if is_read else []
        drawn_from = (exchanges, is_read, palette, width, room, self._top is None)
        if drawn_from != self._drawn_from:
            self._drawn_from = drawn_from
            if is_read and not exchanges:
                self._lines = [[Segment("Nothing has been said yet.", palette.muted)]]
            elif self._top is None:
                self._lines = digest(exchanges, palette, width, room)
            else:
                self._lines = []
                for exchange in exchanges:
                    if self._lines:
                        self._lines.append([])
                    self._last_start = len(self._lines)
                    self._lines += whole_exchange(exchange, palette, width)
        if self._top is not None and exchanges:
            wanted = self._last_start if self._top < 0 else self._top
            self._top = max(0, min(wanted, len(self._lines) - room))

    # Scrolling it

    def show_digest(self) -> None:
        self._top = None
        self.redraw()

    def show_whole(self) -> None:
        """Go to the start of the last exchange, unless it is being scrolled already."""
        if self._top is None:
            self._top = -1
            self.redraw()

    def scroll_rows(self, rows: int) -> None:
        self.show_whole()
        self._top = max(0, (self._top or 0) + rows)
        self.redraw()

    def jump_to_share(self, share: float) -> None:
        self.show_whole()
        self._top = round(share * len(self._lines))
        self.redraw()

    def clicked(self, x: int, y: int, times: int) -> None:
        """There is nothing here to select."""
