"""Scrolls through entries of any number and size, with a cursor and folds."""

import re
from bisect import bisect_right
from collections.abc import Callable
from typing import NamedTuple

from rich.segment import Segment
from textual.message import Message

from grokview.render.entries import BLANK
from grokview.render.lines import Line, Piece, fit, highlighted, plain, styled
from grokview.render.palette import Palette
from grokview.store.model.entries import Entry
from grokview.widgets.canvas import ScrollingCanvas, palette_of
from grokview.widgets.flow import Anchor, Flow, Place, Sections

Painter = Callable[[Entry, bool, Palette], list[Piece]]


class _Pin(NamedTuple):
    """A place, named so that it can be found again when the sections have changed."""

    anchor: Anchor
    key: str
    place: Place


class Timeline(ScrollingCanvas):
    class Moved(Message):
        """The user moved the cursor."""

    class Activated(Message):
        """The user clicked on the entry under the cursor."""

    def __init__(
        self, sections: Sections, paint: Painter, is_open: Callable[[Entry], bool], id: str
    ) -> None:
        super().__init__(id)
        self.following = True
        self._highlights = False
        self.pattern: re.Pattern[str] | None = None
        self.flow = Flow(
            sections,
            lambda entry: paint(entry, is_open(entry), self._colours),
            lambda entry: (is_open(entry), self._colours),
        )
        self._colours: Palette
        self._top = self._cursor = _Pin((-(2**62), 0), "", Place(0, 0))
        self._on_screen: list[Place] = []

    def on_mount(self) -> None:
        self._colours = self.palette

    @property
    def palette(self) -> Palette:
        return palette_of(self.app, self._highlights)

    def start_highlighting(self) -> None:
        """A lexer takes several frames to load, so the very first is drawn without one."""
        self._highlights = True
        self.redraw()

    @property
    def cursor(self) -> Place | None:
        return self.flow.last() if self.following else self._found(self._cursor)

    @property
    def selected(self) -> Entry | None:
        cursor = self.cursor
        return self.flow.entry(cursor) if cursor else None

    def _pinned(self, place: Place) -> _Pin:
        return _Pin(self.flow.sections.anchor(place.section), self.flow.entry(place).key, place)

    def _found(self, pin: _Pin) -> Place | None:
        sections, place = self.flow.sections, pin.place
        if place.section >= len(sections) or sections.anchor(place.section) != pin.anchor:
            after = bisect_right(range(len(sections)), pin.anchor, key=sections.anchor)
            place = place._replace(section=max(0, after - 1))
        entries = sections.entries(place.section)
        if place.entry >= len(entries) or entries[place.entry].key != pin.key:
            same = (at for at, entry in enumerate(entries) if entry.key == pin.key)
            place = place._replace(entry=next(same, place.entry))
        return self.flow.nearest(place)

    def _settled_top(self, height: int) -> Place | None:
        """The top row, pulled back if the screen would otherwise end in blank lines."""
        flow = self.flow
        top = None if self.following else self._found(self._top)
        if top and len(flow.rows_from(top, height)) == height:
            return top
        last = flow.last()
        return flow.moved(flow.end_of(last), 1 - height) if last else None

    def draw(self, width: int, height: int) -> list[Line]:
        palette = self._colours = self.palette
        self.flow.width = max(8, width - 3)
        top, cursor = self._settled_top(height), self.cursor
        if top is None or cursor is None:
            self._on_screen = []
            return []
        self._top, self._cursor = self._pinned(top), self._pinned(cursor)
        rows = self.flow.rows_from(top, height)
        self._on_screen = [place for place, _ in rows]
        first = self._first_row(cursor)
        bar, gap = Segment("▌ ", palette.accent), Segment("  ")
        lines = []
        for place, line in rows:
            line = highlighted(line, self.pattern, palette.match)
            if place == first:
                lines.append(styled(fit([bar, *line], width - 1), palette.selected))
            else:
                lines.append([bar if place[:2] == cursor[:2] and place > first else gap, *line])
        return self.with_scrollbar(lines, *self._extent(top, rows[-1][0]))

    def _first_row(self, place: Place) -> Place:
        """Past the blank line that sets a turn apart."""
        pieces = self.flow.pieces(place)
        return Place(place.section, place.entry, int(len(pieces) > 1 and pieces[0] is BLANK))

    def _extent(self, top: Place, bottom: Place) -> tuple[float, float]:
        at_start, at_end = self.flow.is_edge(top, -1), self.flow.is_edge(bottom, 1)
        start = 0.0 if at_start else self._share(top)
        length = min(0.95, max(0.001, (1.0 if at_end else self._share(bottom)) - start))
        return (0.0, 1.0) if at_start and at_end else (1.0 if at_end else start, length)

    def _share(self, place: Place) -> float:
        flow = self.flow
        in_entry = (place.piece + place.row / len(flow.lines(place))) / len(flow.pieces(place))
        in_section = (place.entry + in_entry) / len(flow.sections.entries(place.section))
        return (place.section + in_section) / len(flow.sections)

    def go_to(self, place: Place, at_top: bool = False) -> None:
        """Put the cursor on an entry, and scroll as little as shows it."""
        flow, reach = self.flow, max(0, self.size.height - 1)
        top = self._settled_top(self.size.height or 1)
        if place.piece or place.row:
            top = top if top and place in self._on_screen else flow.moved(place, -(reach // 3))
        elif at_top or top is None or place < top:
            top = place
        else:
            bottom = flow.moved(place, reach)
            if bottom.start == place:
                top = place
            else:
                top = max(top, flow.moved(flow.end_of(place), -reach))
        self._settle(top, place.start, following=False)

    def _settle(self, top: Place, cursor: Place, following: bool) -> None:
        self._top, self._cursor = self._pinned(top), self._pinned(cursor)
        self.following = following
        self.redraw()
        self.post_message(self.Moved())

    def hold(self) -> None:
        """Stop following, so that what is on screen stays there."""
        self.following = False

    def move(self, step: int) -> None:
        cursor = self.cursor
        if cursor and (target := next(self.flow.entries_from(cursor, step), None)):
            self.go_to(target)
        elif step > 0:
            self.go_to_end()

    def go_to_start(self) -> None:
        if first := self.flow.first():
            self.go_to(first, at_top=True)

    def go_to_end(self) -> None:
        if last := self.flow.last():
            self._settle(last, last, following=True)

    def turn_page(self, pages: int) -> None:
        self.scroll_rows(pages * max(1, self.size.height - 2))

    def scroll_rows(self, rows: int) -> None:
        flow, height = self.flow, self.size.height or 1
        top, cursor = self._settled_top(height), self.cursor
        if top is None or cursor is None:
            return
        top = flow.moved(top, rows)
        bottom = flow.moved(top, height - 1)
        if rows > 0 and flow.is_edge(bottom, 1):
            self.go_to_end()
        else:
            self._settle(top, min(max(cursor, top.start), bottom.start), following=False)

    def jump_to_share(self, share: float) -> None:
        sections = self.flow.sections
        section, rest = divmod(share * len(sections), 1)
        if section >= len(sections):
            self.go_to_end()
            return
        entry, rest = divmod(rest * len(sections.entries(int(section))), 1)
        if place := self.flow.nearest(Place(int(section), int(entry))):
            top = place._replace(piece=int(rest * len(self.flow.pieces(place))))
            self._settle(top, place.start, following=False)

    def clicked(self, x: int, y: int, times: int) -> None:
        if y >= len(self._on_screen):
            return
        place = self._on_screen[y]
        on_heading = place == self._first_row(place)
        on_mark = on_heading and plain(self._frame[y])[max(0, x - 1) : x + 2].strip() in ("▸", "▾")
        again = place.start == self.cursor
        self._settle(self._on_screen[0], place.start, following=False)
        if on_heading and (again or on_mark):
            self.post_message(self.Activated())

    def match_in(self, entry: Place, beyond: Place | None, step: int) -> Place | None:
        """The next row of one entry that shows the pattern."""
        pattern, pieces = self.pattern, self.flow.pieces(entry)
        for number in range(len(pieces))[::step]:
            passed = beyond is not None and (number - beyond.piece) * step < 0
            if pattern is None or passed or not pattern.search(pieces[number].text):
                continue
            lines = self.flow.lines(entry._replace(piece=number))
            rows = [row for row, line in enumerate(lines) if pattern.search(plain(line))] or [0]
            for row in rows[::step]:
                place = entry._replace(piece=number, row=row)
                if beyond is None or (place > beyond if step > 0 else place < beyond):
                    return place
        return None
