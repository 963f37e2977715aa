"""Scrolls through one text, of any length."""

from collections.abc import Callable

from rich.segment import Segment

from grokview.render.lines import Line, Piece
from grokview.render.palette import Palette
from grokview.widgets.canvas import text_width
from grokview.widgets.flow import Anchor, Flow, Place
from grokview.widgets.selecting import SelectingCanvas

Content = Callable[[Palette], list[Piece]]

_START = Place(section=0, entry=0)


class _Text:
    """What a pager lays out: one section, whose only entry is the text itself."""

    def __init__(self, content: Content) -> None:
        self.content = content
        self.revision = 0

    def __len__(self) -> int:
        return 1

    def entries(self, section: int) -> list["_Text"]:
        return [self]

    def anchor(self, section: int) -> Anchor:
        return 0, 0


class Pager(SelectingCanvas):
    def __init__(self, content: Content, id: str) -> None:
        self._text = _Text(content)
        self._top = _START
        self._flow: Flow[_Text] = Flow(
            self._text,
            paint=lambda text: text.content(self.palette),
            look=lambda _text: self.palette,
        )
        super().__init__(self._flow, id)

    def layout_version(self) -> object:
        return self._flow.width, self._text.revision

    def is_wide(self) -> bool:
        return self._flow.is_wide

    def show(self, content: Content) -> None:
        """Show another text, from its start."""
        if content != self._text.content:
            self._text.content = content
            self._text.revision += 1
        self._top = _START
        self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        flow = self._flow
        flow.width = text_width(width)
        top = flow.nearest(self._top) or _START
        if len(flow.rows_from(top, height)) < height:
            top = flow.moved(flow.end_of(top), 1 - height)
        self._top = top
        rows = self.visible_rows(top, height)
        bottom, _ = rows[-1]
        start = flow.share_of_entry(top)
        end = flow.share_of_entry(bottom._replace(row=bottom.row + 1))
        lines = [[Segment(" "), *line] for _, line in rows]
        return self.with_scrollbar(lines, start, end - start)

    def scroll_rows(self, rows: int) -> None:
        top = self._flow.nearest(self._top) or _START
        self._top = self._flow.moved(top, rows)
        self.redraw()

    def jump_to_share(self, share: float) -> None:
        if share >= 1:
            self._top = self._flow.end_of(self._top)
        else:
            self._top = _START._replace(piece=int(share * len(self._flow.pieces(self._top))))
        self.redraw()

    def clicked(self, x: int, y: int, times: int) -> None:
        """There is no cursor here to move."""
