"""Scrolls through one file's diff with a cursor, above a footer that stays in view."""

from collections.abc import Callable

from rich.segment import Segment
from textual.message import Message

from grokview.render.diffs.files import file_view, prepare
from grokview.render.diffs.view import DiffView, Spot
from grokview.render.lines import Line, Piece, fit, styled
from grokview.render.palette import Palette
from grokview.store.model.diffs import FileDiff
from grokview.widgets.canvas import palette_of, text_width
from grokview.widgets.flow import Place
from grokview.widgets.pager import Content, Pager

Footer = Callable[[Palette, int, int], list[Line]]  # given a width, and the most rows it may take

_START = Place(section=0, entry=0)
_NOWHERE = Spot(hunk=None, line=1)
_TWO_COLUMNS_FROM = 124  # cells
_ROWS_AROUND_CURSOR = 3
ROWS_PER_FOOTER_ROW = 3


class DiffPager(Pager):
    class Moved(Message):
        """The user moved the cursor."""

    class Activated(Message):
        """The user clicked twice on a row."""

    def __init__(self, footer: Footer, shows_cursor: Callable[[], bool], id: str) -> None:
        super().__init__(self._pieces, id)
        self.file: FileDiff | None = None
        self.is_coloured = False
        self.side_by_side: bool | None = None  # None leaves it to the width
        self._footer = footer
        self._shows_cursor = shows_cursor
        self._message: Content = lambda _palette: []
        self._view: DiffView | None = None
        self._laid_out_for: object = None
        self._cursor = _START
        self._spot: Spot | None = None  # the cursor's, by which it is found in a new layout
        self._repeats = 0  # how many rows just above the cursor have the same spot
        self._height = 1  # less the footer

    @property
    def palette(self) -> Palette:
        return palette_of(self.app, self.is_coloured)

    @property
    def has_two_columns(self) -> bool:
        if self.side_by_side is None:
            return text_width(self.size.width) >= _TWO_COLUMNS_FROM
        return self.side_by_side

    @property
    def spot(self) -> Spot:
        """The hunk and the line in focus."""
        self._lay_out()
        return self._spot or _NOWHERE

    # What it shows, from the next redraw on

    def show_file(self, file: FileDiff, spot: Spot | None = None) -> None:
        """Show a diff at its first change, or with the cursor on `spot` and on the row it had."""
        self.file = file
        self._spot = spot
        self._laid_out_for = None

    def show_message(self, message: Content) -> None:
        self.file = None
        self._message = message
        self._spot = None
        self._laid_out_for = None

    def rehearsal(self, file: FileDiff) -> Callable[[], None]:
        """Return work for a thread, after which the file's first screenful is quick to draw."""
        palette = palette_of(self.app)
        has_two_columns = self.has_two_columns
        width, height = self.size

        def rehearse() -> None:
            prepare(file)
            rows = 0
            for piece in file_view(file, palette, has_two_columns).pieces:
                rows += len(piece.draw(text_width(width)))
                if rows >= height:
                    return

        return rehearse

    def _pieces(self, palette: Palette) -> list[Piece]:
        return self._view.pieces if self._view else self._message(palette)

    def _lay_out(self) -> None:
        """Lay the diff out again if anything has changed, and find the cursor in it."""
        width = text_width(self.size.width)
        wanted = (self.palette, self.has_two_columns, width)
        if wanted == self._laid_out_for:
            return
        self._laid_out_for = wanted
        self._view = file_view(self.file, self.palette, self.has_two_columns) if self.file else None
        self._text.revision += 1
        self._flow.width = width
        row_on_screen = (
            self._on_screen.index(self._cursor) if self._cursor in self._on_screen else 0
        )
        if self._spot and self._view and self._view.pieces:
            self._cursor = self._place_of(self._spot, self._view)
            self._top = self._flow.moved(self._cursor, -row_on_screen)
        else:
            self._cursor = self._start_of(0)
            self._top = self._flow.moved(self._cursor, -((self.size.height - 1) // 2))
        self._note_spot()

    def _note_spot(self) -> None:
        self._spot = self._spot_at(self._cursor)
        self._repeats = self._spots(self._cursor.piece)[: self._cursor.row].count(self._spot)

    def _start_of(self, hunk: int) -> Place:
        if self._view is None:
            return _START
        piece, row = self._view.start_of(hunk, self._flow.width)
        return _START._replace(piece=piece, row=row)

    def _spots(self, piece: int) -> list[Spot]:
        if self._view is None or piece >= len(self._view.pieces):
            return [_NOWHERE]
        return self._view.spots(piece, self._flow.width) or [_NOWHERE]

    def _spot_at(self, place: Place) -> Spot:
        spots = self._spots(place.piece)
        return spots[min(place.row, len(spots) - 1)]

    def _place_of(self, spot: Spot, view: DiffView) -> Place:
        """Return the cursor's own place if that still shows the spot, else its line's."""
        here = self._flow.nearest(self._cursor)
        if here and self._spot_at(here) == spot:
            return here
        piece = view.piece_near(spot.line)
        while piece + 1 < len(view.pieces) and self._spots(piece)[-1].line < spot.line:
            piece += 1
        spots = self._spots(piece)

        def distance(row: int) -> tuple[int, bool]:
            return abs(spots[row].line - spot.line), spots[row].is_change != spot.is_change

        least = min(map(distance, range(len(spots))))
        rows = [row for row in range(len(spots)) if distance(row) == least]
        return _START._replace(piece=piece, row=rows[min(self._repeats, len(rows) - 1)])

    # Drawing

    def draw(self, width: int, height: int) -> list[Line]:
        self._lay_out()
        flow = self._flow
        palette = self.palette
        footer = self._footer(palette, flow.width, height // ROWS_PER_FOOTER_ROW)
        self._height = max(1, height - len(footer))
        top = max(min(self._top, self._cursor), flow.moved(self._cursor, 1 - self._height))
        if len(flow.rows_from(top, self._height)) < self._height:
            top = flow.moved(flow.end_of(top), 1 - self._height)
        self._top = top
        rows = self.visible_rows(top, self._height)
        lines = [self._with_margin(place, line, palette, width) for place, line in rows]
        lines += [[] for _ in range(self._height - len(lines))]
        lines += [[Segment(" "), *line] for line in footer]
        bottom = self._on_screen[-1]
        start = flow.share_of_entry(top)
        end = flow.share_of_entry(bottom._replace(row=bottom.row + 1))
        return self.with_scrollbar(lines, start, end - start)

    def _with_margin(self, place: Place, line: Line, palette: Palette, width: int) -> Line:
        """Return the row after the cursor's bar, or after the thinner one of the hunk in focus."""
        if self.file is None or not self._shows_cursor():
            return [Segment(" "), *line]
        if place == self._cursor:
            gutter = [
                Segment(text, (own or palette.bold) + palette.selected) for text, own, _ in line[:1]
            ]
            return styled(
                fit([Segment("▌", palette.accent), *gutter, *line[1:]], width - 2), palette.selected
            )
        spot = self._spot_at(place)
        is_in_focus = spot.is_change and spot.hunk == (self._spot or _NOWHERE).hunk
        return [Segment("│" if is_in_focus else " ", palette.accent), *line]

    # Moving

    def move(self, rows: int) -> None:
        self._lay_out()
        self._go_to(self._flow.moved(self._cursor, rows))

    def go_to_hunk(self, hunk: int) -> None:
        self._lay_out()
        start = self._start_of(hunk)
        if start not in self._on_screen[: self._height * 2 // 3]:
            self._top = self._flow.moved(start, -self._height // 3)
        self._go_to(start)

    def _go_to(self, cursor: Place) -> None:
        """Move the cursor, and scroll as little as shows a few rows on each side of it."""
        around = min(_ROWS_AROUND_CURSOR, (self._height - 1) // 2)
        highest = self._flow.moved(cursor, around + 1 - self._height)
        lowest = self._flow.moved(cursor, -around)
        self._top = max(highest, min(self._top, lowest))
        self._put_cursor(cursor)

    def _put_cursor(self, cursor: Place) -> None:
        self._cursor = cursor
        self._note_spot()
        self.redraw()
        self.post_message(self.Moved())

    def scroll_rows(self, rows: int) -> None:
        """Move the text, and the cursor with it."""
        self._lay_out()
        self._top = self._flow.moved(self._top, rows)
        self._put_cursor(self._flow.moved(self._cursor, rows))

    def turn_page(self, pages: int) -> None:
        self.scroll_rows(pages * max(1, self._height - 1))

    def jump_to_share(self, share: float) -> None:
        self._lay_out()
        if share >= 1:
            self._top = self._flow.end_of(_START)
        else:
            self._top = _START._replace(piece=int(share * len(self._flow.pieces(_START))))
        self._put_cursor(self._top)

    def clicked(self, x: int, y: int, times: int) -> None:
        if self.file and y < len(self._on_screen):
            self._put_cursor(self._on_screen[y])
            if times == 2:
                self.post_message(self.Activated())
