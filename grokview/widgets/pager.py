"""Scrolls through one text, of any length."""

from collections.abc import Callable

from rich.segment import Segment

from grokview.render.lines import Line, Piece
from grokview.render.palette import Palette
from grokview.store.model.entries import Entry
from grokview.widgets.canvas import ScrollingCanvas
from grokview.widgets.flow import Anchor, Flow, Place

Content = Callable[[Palette], list[Piece]]


class _OneEntry:
    def __init__(self) -> None:
        self._entries = [Entry("notice")]

    def __len__(self) -> int:
        return 1

    def entries(self, section: int) -> list[Entry]:
        return self._entries

    def anchor(self, section: int) -> Anchor:
        return 0, 0


class Pager(ScrollingCanvas):
    def __init__(self, content: Content, id: str) -> None:
        super().__init__(id)
        self._content = content
        self._top = Place(0, 0)
        self._flow = Flow(
            _OneEntry(),
            lambda _entry: self._content(self.palette),
            lambda _entry: (self._content, self.palette),
        )

    def show(self, content: Content) -> None:
        self._content, self._top = content, Place(0, 0)
        self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        flow = self._flow
        flow.width = max(8, width - 3)
        top = flow.nearest(self._top) or Place(0, 0)
        if len(flow.rows_from(top, height)) < height:
            top = flow.moved(flow.end_of(top), 1 - height)
        self._top, rows = top, flow.rows_from(top, height)
        start, end = self._share(top, 0), self._share(rows[-1][0], 1)
        return self.with_scrollbar([[Segment(" "), *line] for _, line in rows], start, end - start)

    def _share(self, place: Place, rows_on: int) -> float:
        in_piece = (place.row + rows_on) / len(self._flow.lines(place))
        return (place.piece + in_piece) / len(self._flow.pieces(place))

    def turn_page(self, pages: int) -> None:
        self.scroll_rows(pages * max(1, self.size.height - 2))

    def scroll_rows(self, rows: int) -> None:
        self._top = self._flow.moved(self._flow.nearest(self._top) or Place(0, 0), rows)
        self.redraw()

    def jump_to_share(self, share: float) -> None:
        piece = int(share * len(self._flow.pieces(self._top)))
        self._top = self._flow.end_of(self._top) if share >= 1 else Place(0, 0, piece)
        self.redraw()

    def clicked(self, x: int, y: int, times: int) -> None:
        """There is nothing here to select."""
