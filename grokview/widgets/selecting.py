"""Selects text with the mouse, in anything that scrolls through a flow."""

from dataclasses import dataclass
from typing import NamedTuple

from textual import events
from textual.geometry import Offset
from textual.message import Message
from textual.timer import Timer

from grokview.render.copying import Side, Stripe, copied_text, side_at, with_selection
from grokview.render.lines import Line
from grokview.widgets.canvas import ScrollingCanvas
from grokview.widgets.flow import Flow, Item, Place

_LEFT_BUTTON = 1
_SCROLL_SECONDS = 0.05  # between two steps, while the pointer is held past an edge


class _Point(NamedTuple):
    place: Place
    cell: int


@dataclass
class _Selection:
    origin: _Point  # where the button went down
    end: _Point
    side: Side
    layout: object  # in any other, its places mean other text
    has_moved: bool = False  # until then, it is only a click

    def stripe(self, place: Place, line: Line, width: int) -> Stripe | None:
        first, last = sorted([self.origin, self.end])
        if not first.place <= place <= last.place:
            return None
        start = first.cell if place == first.place else 0
        stop = last.cell + 1 if place == last.place else width
        return Stripe(line, range(start, stop), self.side)


class SelectingCanvas(ScrollingCanvas):
    """A drag selects text, and scrolls when it passes an edge. Letting go copies the text."""

    TEXT_BEGINS = 1  # the cell at which a flow's rows are drawn

    class Selected(Message):
        def __init__(self, text: str) -> None:
            super().__init__()
            self.text = text

    def __init__(self, flow: Flow[Item], id: str) -> None:
        super().__init__(id)
        self._selected_flow = flow
        self._on_screen: list[Place] = []
        self._lines: list[Line] = []  # of those places
        self._selection: _Selection | None = None
        self._pointer: Offset | None = None  # while the button is down
        self._scroller: Timer | None = None

    def layout_version(self) -> object:
        """Return what changes whenever the same place comes to mean other text."""
        return self._selected_flow.width

    def visible_rows(self, top: Place, height: int) -> list[tuple[Place, Line]]:
        """Return the rows for `draw` to show, with the selection on them."""
        flow = self._selected_flow
        rows = flow.rows_from(top, height)
        self._on_screen = [place for place, _ in rows]
        self._lines = [line for _, line in rows]
        if self._selection and self._selection.layout != self.layout_version():
            self._selection = None
        if self._selection and self._selection.has_moved:
            for number, (place, line) in enumerate(rows):
                if stripe := self._selection.stripe(place, line, flow.width):
                    rows[number] = (place, with_selection(stripe, self.palette.selection))
        return rows

    def selected_text(self) -> str:
        selection = self._selection
        if selection is None or not selection.has_moved:
            return ""
        flow = self._selected_flow
        first, last = sorted([selection.origin.place, selection.end.place])
        rows = flow.rows_between(first, last)
        stripes = [selection.stripe(place, line, flow.width) for place, line in rows]
        return copied_text(filter(None, stripes))

    def drop_selection(self) -> None:
        """Forget the selection, unless it is still being made. The next redraw shows that."""
        if self._pointer is None:
            self._selection = None

    def selection_began(self) -> None:
        """Called when a press has become a drag."""

    def _point_at(self, offset: Offset) -> _Point:
        if offset.y < 0:
            return _Point(self._on_screen[0], 0)
        if offset.y >= len(self._on_screen):
            return _Point(self._on_screen[-1], self._selected_flow.width)
        return _Point(self._on_screen[offset.y], max(0, offset.x - self.TEXT_BEGINS))

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._end_drag()
        self._selection = None
        self.redraw()
        at = event.get_content_offset(self)
        if at and at.x < self.size.width - 1 and self._on_screen and event.button == _LEFT_BUTTON:
            point = self._point_at(at)
            side = side_at(self._lines[min(at.y, len(self._lines) - 1)], point.cell)
            self._selection = _Selection(point, point, side, self.layout_version())
            self._pointer = at
            self.capture_mouse()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._pointer is None:
            return
        event.prevent_default()  # it is not the scrollbar that is held
        if not event.button:  # it was let go where the terminal did not see it
            self.on_mouse_up(event)
            return
        self._pointer = event.get_content_offset_capture(self)
        self._extend()

    def _extend(self) -> None:
        selection = self._selection
        if selection is None or self._pointer is None or not self._on_screen:
            return
        selection.end = self._point_at(self._pointer)
        if not selection.has_moved and selection.end != selection.origin:
            selection.has_moved = True
            self._scroller = self.set_interval(_SCROLL_SECONDS, self._scroll_to_pointer)
            self.selection_began()
        self.redraw()

    def _scroll_to_pointer(self) -> None:
        if self._pointer is None:
            return
        y = self._pointer.y
        rows_past_edge = y if y < 0 else max(0, y + 1 - self.size.height)
        if rows_past_edge:
            self.scroll_rows(rows_past_edge)
        self._extend()  # the wheel may have scrolled too

    def _end_drag(self) -> None:
        self._pointer = None
        if self._scroller:
            self._scroller.stop()
            self._scroller = None

    def on_mouse_up(self, event: events.MouseEvent) -> None:  # type: ignore[override]
        if self._pointer is None:
            return
        self._pointer = event.get_content_offset_capture(self)
        self._extend()
        self._end_drag()
        self.release_mouse()
        if text := self.selected_text():
            self.post_message(self.Selected(text))

    def on_click(self, event: events.Click) -> None:
        if self._selection and self._selection.has_moved:
            event.prevent_default()  # the end of a drag is no click
