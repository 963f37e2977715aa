"""A list of any length, whose rows all have one height."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from rich.segment import Segment
from textual.message import Message

from grokview.render.lines import Line, fit, styled
from grokview.render.palette import Palette
from grokview.widgets.canvas import ScrollingCanvas

T = TypeVar("T")


class RowList(ScrollingCanvas, Generic[T]):
    class Moved(Message):
        """The user moved the cursor."""

    class Activated(Message):
        """The user clicked twice on a row."""

    def __init__(self, paint: Callable[[T, Palette, int], list[Line]], id: str) -> None:
        super().__init__(id)
        self._paint = paint
        self.rows: Sequence[T] = ()
        self.row_height = 1
        self.cursor = 0
        self.when_empty: Callable[[Palette, int], list[Line]] = lambda _palette, _width: []
        self.is_heading: Callable[[T], bool] = lambda _row: False  # the cursor passes over those
        # A screen replaces this if the next key must find it up to date, as messages take a while.
        self.report_move: Callable[[], object] = lambda: self.post_message(self.Moved())
        self._top = 0

    @property
    def selected(self) -> T | None:
        return self.rows[self.cursor] if self.rows else None

    @property
    def page(self) -> int:
        """How many rows fit on the screen."""
        return max(1, self.size.height // self.row_height)

    def visible_rows(self) -> Sequence[T]:
        return self.rows[self._top : self._top + self.page]

    def show(self, rows: Sequence[T], cursor: int) -> None:
        """Replace the rows, keeping the cursor on the same line of the screen if possible."""
        self._top += cursor - self.cursor
        self.rows = rows
        self.select(cursor)

    def select(self, cursor: int) -> None:
        cursor = max(0, min(cursor, len(self.rows) - 1))
        if self.rows and self.is_heading(self.rows[cursor]):
            is_going_up = 0 < cursor < self.cursor
            cursor += -1 if is_going_up else 1
        self.cursor = cursor
        self.redraw()

    def move(self, rows: int) -> None:
        self.select(self.cursor + rows)
        self.report_move()

    def turn_page(self, pages: int) -> None:
        self.scroll_rows(pages * self.page)

    def scroll_rows(self, rows: int) -> None:
        self._top += rows
        self.move(rows)

    def jump_to_share(self, share: float) -> None:
        self.move(round(share * (len(self.rows) - 1)) - self.cursor)

    def clicked(self, x: int, y: int, times: int) -> None:
        row = self._top + y // self.row_height
        if row < len(self.rows):
            self.move(row - self.cursor)
            if times == 2:
                self.post_message(self.Activated())

    def scroll_to_cursor(self) -> None:
        """Scroll as little as keeps the cursor in view and the screen full."""
        least_top = max(0, self.cursor - self.page + 1)
        greatest_top = min(self.cursor, len(self.rows) - self.page)
        self._top = max(least_top, min(self._top, greatest_top))

    def draw(self, width: int, height: int) -> list[Line]:
        palette = self.palette
        page = self.page
        count = len(self.rows)
        if not count:
            return self.when_empty(palette, width)
        self.scroll_to_cursor()
        row_width = width - 2  # less the cursor's bar and the scrollbar
        lines = []
        for number, row in enumerate(self.visible_rows(), self._top):
            for line in self._paint(row, palette, row_width):
                if number == self.cursor:
                    marked = [Segment("▌", palette.accent), *line]
                    lines.append(styled(fit(marked, width - 1), palette.selected))
                else:
                    lines.append([Segment(" "), *line])
        return self.with_scrollbar(lines, self._top / count, page / count)
