"""Titled frames around widgets, of which one has the focus."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from rich.segment import Segment
from textual import events
from textual.widget import Widget

from grokview.render.lines import Line, fit, width_of
from grokview.render.palette import Palette
from grokview.widgets.canvas import Canvas

Caption = Callable[[Palette], Line]

_FEWEST_TITLE_CELLS = 12  # that a remark may leave to the title


class _Frame(NamedTuple):
    top_left: str
    top_right: str
    bottom_left: str
    bottom_right: str
    across: str
    down: str


_ROUND = _Frame(*"╭╮╰╯─│")
_HEAVY = _Frame(*"┏┓┗┛━┃")  # shows the focus where there is no colour


def _nothing(_palette: Palette) -> Line:
    return []


class Pane(Canvas):
    """A frame with a title at its top left, a remark at its top right, and a footnote below.

    The frame is drawn here, since Textual's borders hold only one title on each edge.
    Its content's margin is in `app.tcss`, which is parsed before the first paint anyway.
    """

    def __init__(
        self,
        content: Widget,
        title: str | Caption,
        id: str,
        remark: Caption = _nothing,
        footnote: Caption = _nothing,
    ) -> None:
        super().__init__(id)
        self.content = content
        self.is_in_focus = False
        self.on_pressed: Callable[[], None] = lambda: None
        self._title = title
        self._remark = remark
        self._footnote = footnote
        self._drawn_captions: tuple[Line, Line, Line] | None = None
        self.compose_add_child(content)

    def on_mouse_down(self, _event: events.MouseDown) -> None:
        self.on_pressed()

    def redraw_captions(self) -> None:
        """Like `redraw`, but nearly free if the title, the remark and the footnote are the same."""
        if self.is_attached and self._captions(self.palette) != self._drawn_captions:
            self.redraw()

    def _captions(self, palette: Palette) -> tuple[Line, Line, Line]:
        return self._title_line(palette), self._remark(palette), self._footnote(palette)

    def draw(self, width: int, height: int) -> list[Line]:
        palette = self.palette
        frame = _HEAVY if self.is_in_focus and self.app.no_color else _ROUND
        style = palette.accent if self.is_in_focus else palette.faint
        room = max(0, width - 2)  # between the corners

        def edge(left: Line, right: Line) -> Line:
            if room - width_of(right) < min(_FEWEST_TITLE_CELLS, width_of(left)):
                right = []
            spare = room - width_of(left) - width_of(right)
            if spare < 0:
                return [*fit(left, room - width_of(right)), *right]
            return [*left, Segment(frame.across * spare, style), *right]

        self._drawn_captions = self._captions(palette)
        title, remark, footnote = self._drawn_captions
        top = edge(_padded(title), _padded(remark))
        bottom = edge([], _padded(footnote))
        side = Segment(frame.down, style)
        return [
            [Segment(frame.top_left, style), *top, Segment(frame.top_right, style)],
            *[[side, Segment(" " * room), side] for _ in range(height - 2)],
            [Segment(frame.bottom_left, style), *bottom, Segment(frame.bottom_right, style)],
        ]

    def _title_line(self, palette: Palette) -> Line:
        title = [Segment(self._title)] if isinstance(self._title, str) else self._title(palette)
        style = palette.accent + palette.bold if self.is_in_focus else palette.muted
        return [Segment(text, own or style) for text, own, _ in title]


def _padded(line: Line) -> Line:
    return [Segment(" "), *line, Segment(" ")] if width_of(line) else []


class Panes:
    """A screen's panes, in the order in which the focus goes round them. The first has it first."""

    def __init__(self, *panes: Pane, on_change: Callable[[], None]) -> None:
        self._panes = panes
        self._on_change = on_change
        self.focused = panes[0]
        self.focused.is_in_focus = True
        for pane in panes:
            pane.on_pressed = partial(self.focus, pane)

    def focus(self, pane: Pane) -> None:
        if pane is self.focused:
            return
        self.focused.is_in_focus = False
        self.focused.redraw()
        self.focused = pane
        pane.is_in_focus = True
        pane.redraw()
        self._on_change()

    def step(self, direction: int) -> None:
        """Move the focus to the next (or previous) pane that is on screen."""
        shown = [pane for pane in self._panes if pane.display or pane is self.focused]
        self.focus(shown[(shown.index(self.focused) + direction) % len(shown)])
