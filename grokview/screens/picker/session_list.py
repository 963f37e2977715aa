"""The list of the picker's rows. A row is painted again only when something in it has changed."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.segment import Segment

from grokview.render.lines import Line, indented
from grokview.render.palette import Palette
from grokview.render.session_columns import Cells, Columns, Layout
from grokview.render.session_rows import Heading, PickerRow, RowKey, SessionRow
from grokview.render.sessions import Known, cells_of, heading_line, session_lines
from grokview.screens.picker.marks import Marks
from grokview.store.model.session import Session
from grokview.widgets.rows import RowList

_MOST_KEPT = 500  # painted rows


class _Painted(NamedTuple):
    made_of: tuple[SessionRow, Known, Palette]
    cells: Cells
    layout: Layout | None = None
    lines: list[Line] = []  # noqa: RUF012  (never changed)


class SessionList(RowList[PickerRow]):
    def __init__(self, known: Callable[[SessionRow], Known], marks: Marks) -> None:
        super().__init__(self._paint_row, "sessions")
        self.is_heading = lambda row: isinstance(row, Heading)
        self.on_other_sessions: Callable[[], None] = lambda: None  # called when they come on screen
        self.on_screen: list[Session] = []
        self._known = known
        self._marks = marks
        self._columns = Columns()
        self._painted: dict[RowKey, _Painted] = {}

    @property
    def selected_row(self) -> SessionRow | None:
        row = self.selected
        return row if isinstance(row, SessionRow) else None

    def use_columns(self, columns: Columns) -> None:
        self._columns = columns
        self._painted.clear()

    def show(self, rows: Sequence[PickerRow], cursor: int) -> None:
        """A list that was at its top stays there, so that what rises to the top is seen."""
        if self._top:
            self._top += cursor - self.cursor
        self.rows = rows
        self.select(cursor)

    def clicked(self, x: int, y: int, times: int) -> None:
        rows = self.visible_rows()[y // self.row_height :]
        if rows and not self.is_heading(rows[0]):
            super().clicked(x, y, times)

    def scroll_to_cursor(self) -> None:
        super().scroll_to_cursor()
        has_heading = self.cursor > 0 and self.is_heading(self.rows[self.cursor - 1])
        if has_heading and self._top == self.cursor and self.page > 1:
            self._top -= 1

    def draw(self, width: int, height: int) -> list[Line]:
        self.scroll_to_cursor()
        rows = [row for row in self.visible_rows() if isinstance(row, SessionRow)]
        if len(self._painted) > _MOST_KEPT:
            self._painted.clear()
        palette = self.palette
        for row in rows:  # all of them first, since each may widen a column of the others
            self._measure(row, palette)
        self._note_sessions([row.session for row in rows if not row.is_group])
        return super().draw(width, height)

    def _measure(self, row: SessionRow, palette: Palette) -> None:
        known = self._known(row)
        painted = self._painted.get(row.key)
        if painted is None or painted.made_of != (row, known, palette):
            cells = cells_of(row, known, palette)
            self._columns.make_room_for(cells)
            self._painted[row.key] = _Painted((row, known, palette), cells)

    def _note_sessions(self, sessions: list[Session]) -> None:
        before = {session.path for session in self.on_screen}
        self.on_screen = sessions
        if any(session.path not in before for session in sessions):
            self.on_other_sessions()

    def _paint_row(self, row: PickerRow, palette: Palette, width: int) -> list[Line]:
        if isinstance(row, Heading):
            return [heading_line(row, palette, width)]
        if not self._marks:
            return self._lines_of(row, palette, width)
        mark = "✓" if row.session in self._marks and not row.is_group else " "
        lines = self._lines_of(row, palette, width - len(mark))
        return indented(lines, [Segment(mark, palette.caution + palette.bold)], [Segment(" ")])

    def _lines_of(self, row: SessionRow, palette: Palette, width: int) -> list[Line]:
        painted = self._painted[row.key]
        layout = self._columns.layout(width)
        if painted.layout is not layout:
            _, known, _ = painted.made_of
            lines = session_lines(row, known, painted.cells, layout, palette, width)
            painted = painted._replace(layout=layout, lines=lines)
            self._painted[row.key] = painted
        return painted.lines
