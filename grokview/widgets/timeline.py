"""Scrolls through entries of any number and size, with a cursor and folds."""

import re
from bisect import bisect_right
from collections.abc import Callable
from typing import NamedTuple

from rich.segment import Segment
from textual.message import Message

from grokview.render.lines import Line, Piece, Trim, fit, highlighted, plain, styled
from grokview.render.palette import Palette
from grokview.store.model.entries import Entry
from grokview.widgets.canvas import palette_of, text_width
from grokview.widgets.flow import Anchor, Flow, Place, Sections
from grokview.widgets.matching import DrawnMatch, with_current_match
from grokview.widgets.selecting import SelectingCanvas

Painter = Callable[[Entry, bool, Palette], list[Piece]]

_SHORTEST_THUMB = 0.001  # as shares of the scrollbar
_LONGEST_THUMB = 0.95


class _Pin(NamedTuple):
    """A place, named so that it can be found again when the sections have changed."""

    anchor: Anchor
    key: str
    place: Place


_BEFORE_EVERYTHING = _Pin(anchor=(-(2**62), 0), key="", place=Place(0, 0))


class Timeline(SelectingCanvas):
    TEXT_BEGINS = 2

    class Moved(Message):
        """The user moved the cursor."""

    class Activated(Message):
        """The user clicked on the entry under the cursor."""

    def __init__(
        self, sections: Sections[Entry], paint: Painter, is_open: Callable[[Entry], bool], id: str
    ) -> None:
        self.flow = Flow(
            sections,
            paint=lambda entry: paint(entry, is_open(entry), self._frame_palette),
            look=lambda entry: (
                entry.abandoned,
                is_open(entry),
                self._frame_palette,
                self.setting_of(entry),
            ),
        )
        super().__init__(self.flow, id)
        self.following = True  # whether the cursor stays on the last entry as more arrive
        self.pattern: re.Pattern[str] | None = None  # what is being found
        self.current_match: DrawnMatch | None = None
        self.setting_of: Callable[[Entry], object] = lambda _entry: None  # what else `paint` uses
        self._highlights = False
        self._frame_palette: Palette  # looked up once a frame, not once an entry
        self._top = _BEFORE_EVERYTHING
        self._cursor = _BEFORE_EVERYTHING

    def on_mount(self) -> None:
        self._frame_palette = self.palette

    @property
    def palette(self) -> Palette:
        return palette_of(self.app, self._highlights)

    def start_highlighting(self) -> None:
        """Colour source code from now on. It starts off, since a lexer is slow to load."""
        self._highlights = True
        self.redraw()

    @property
    def cursor(self) -> Place | None:
        return self.flow.last() if self.following else self._locate(self._cursor)

    @property
    def selected(self) -> Entry | None:
        cursor = self.cursor
        return self.flow.entry(cursor) if cursor else None

    def _pin(self, place: Place) -> _Pin:
        return _Pin(self.flow.sections.anchor(place.section), self.flow.entry(place).key, place)

    def _locate(self, pin: _Pin) -> Place | None:
        """Return where the pinned place is now, or the nearest one if it has gone."""
        sections = self.flow.sections
        place = pin.place
        if place.section >= len(sections) or sections.anchor(place.section) != pin.anchor:
            after = bisect_right(range(len(sections)), pin.anchor, key=sections.anchor)
            place = place._replace(section=max(0, after - 1))
        entries = sections.entries(place.section)
        if place.entry >= len(entries) or entries[place.entry].key != pin.key:
            for number, entry in enumerate(entries):
                if entry.key == pin.key:
                    place = place._replace(entry=number)
                    break
        return self.flow.nearest(place)

    def _top_row(self, height: int) -> Place | None:
        """Return the top row, pulled back if the screen would otherwise end in blank lines."""
        flow = self.flow
        top = None if self.following else self._locate(self._top)
        if top and flow.has_rows(top, height):
            return top
        last = flow.last()
        return flow.moved(flow.end_of(last), 1 - height) if last else None

    def draw(self, width: int, height: int) -> list[Line]:
        palette = self.palette
        self._frame_palette = palette
        if self.flow.width != text_width(width):
            self.flow.width = text_width(width)
            self.current_match = None
        top = self._top_row(height)
        cursor = self.cursor
        if top is None or cursor is None:
            self._on_screen = []
            return []
        self._top = self._pin(top)
        self._cursor = self._pin(cursor)
        rows = self.visible_rows(top, height)
        heading = self._heading_row(cursor)
        past_bar = self._after_last_row(cursor)
        bar = Segment("▌ ", palette.accent)
        no_bar = Segment("  ")
        match = self.current_match
        lines = []
        for place, line in rows:
            line = highlighted(line, self.pattern, palette.match)
            if self.pattern and match and match.place == place and match.offset is not None:
                line = with_current_match(line, match.offset, self.pattern, palette)
            if place == heading:
                lines.append(styled(fit([bar, *line], width - 1), palette.selected))
            elif heading < place < past_bar:
                lines.append([bar, *line])
            else:
                lines.append([no_bar, *line])
        start, share = self._extent(top, bottom=self._on_screen[-1])
        return self.with_scrollbar(lines, start, share)

    def _heading_row(self, place: Place) -> Place:
        """Return the entry's first row, not counting the trim that sets it apart."""
        pieces = self.flow.pieces(place)
        if len(pieces) > 1 and isinstance(pieces[0], Trim):
            return Place(place.section, place.entry, piece=1)
        return place.start

    def _after_last_row(self, place: Place) -> Place:
        """Return the place just past the entry, not counting the trim under it."""
        pieces = self.flow.pieces(place)
        end = len(pieces)
        while end and isinstance(pieces[end - 1], Trim):
            end -= 1
        return Place(place.section, place.entry, end)

    def visible_sections(self) -> list[int]:
        return sorted({place.section for place in self._on_screen})

    def _extent(self, top: Place, bottom: Place) -> tuple[float, float]:
        """Return roughly how much of the whole is above the screen, and how much is on it."""
        at_start = self.flow.is_edge(top, -1)
        at_end = self.flow.is_edge(bottom, 1)
        if at_start and at_end:
            return 0.0, 1.0
        start = 0.0 if at_start else self._share_above(top)
        end = 1.0 if at_end else self._share_above(bottom)
        share = min(_LONGEST_THUMB, max(_SHORTEST_THUMB, end - start))
        if at_end:
            return 1.0, share  # so that the thumb touches the bottom, however rough the shares
        return start, share

    def _share_above(self, place: Place) -> float:
        flow = self.flow
        entries = flow.sections.entries(place.section)
        share_of_section = (place.entry + flow.share_of_entry(place)) / len(entries)
        return (place.section + share_of_section) / len(flow.sections)

    def go_to(self, place: Place, at_top: bool = False, through: Place | None = None) -> None:
        """Put the cursor on an entry. Scroll as little as shows it, and those up to `through`."""
        self._set_position(self._top_that_shows(place, at_top, through or place), place.start)

    def go_to_match(self, match: DrawnMatch) -> None:
        self.go_to(match.place)
        self.current_match = match
        self.redraw()

    def _top_that_shows(self, place: Place, at_top: bool, last: Place) -> Place:
        flow = self.flow
        rows_below_top = max(0, self.size.height - 1)
        top = self._top_row(self.size.height or 1)
        if place != place.start:  # one row within the entry, such as a match
            if top and place in self._on_screen:
                return top
            return flow.moved(place, -(rows_below_top // 3))
        if at_top or top is None or place < top:
            return place
        end = flow.end_within(place, last, rows_below_top)
        return max(top, flow.moved(end, -rows_below_top))

    def _set_position(self, top: Place, cursor: Place, following: bool = False) -> None:
        self._top = self._pin(top)
        self._cursor = self._pin(cursor)
        self.following = following
        if self.current_match and self.current_match.place.start != cursor:
            self.current_match = None
        self.drop_selection()
        self.redraw()
        self.post_message(self.Moved())

    def hold(self) -> None:
        """Stop following, so that what is on screen stays there."""
        self.following = False

    def selection_began(self) -> None:
        self.hold()

    def move(self, direction: int) -> None:
        """Go to the next (or previous) entry. Going past the last one starts following."""
        cursor = self.cursor
        target = self.flow.next_entry(cursor, direction) if cursor else None
        if target:
            self.go_to(target)
        elif direction > 0:
            self.go_to_end()

    def go_to_start(self) -> None:
        first = self.flow.first()
        if first:
            self.go_to(first, at_top=True)

    def go_to_end(self) -> None:
        last = self.flow.last()
        if last:
            self._set_position(last, last, following=True)

    def scroll_rows(self, rows: int) -> None:
        flow = self.flow
        height = self.size.height or 1
        top = self._top_row(height)
        cursor = self.cursor
        if top is None or cursor is None:
            return
        top = flow.moved(top, rows)
        bottom = flow.moved(top, height - 1)
        if rows > 0 and flow.is_edge(bottom, 1):
            self.go_to_end()
        else:
            cursor_on_screen = min(max(cursor, top.start), bottom.start)
            self._set_position(top, cursor_on_screen)

    def jump_to_share(self, share: float) -> None:
        sections = self.flow.sections
        section, share_of_section = divmod(share * len(sections), 1)
        if section >= len(sections):
            self.go_to_end()
            return
        entry, share_of_entry = divmod(share_of_section * len(sections.entries(int(section))), 1)
        place = self.flow.nearest(Place(int(section), int(entry)))
        if place:
            top = place._replace(piece=int(share_of_entry * len(self.flow.pieces(place))))
            self._set_position(top, place.start)

    def clicked(self, x: int, y: int, times: int) -> None:
        if y >= len(self._on_screen):
            return
        place = self._on_screen[y]
        on_heading = place == self._heading_row(place)
        around_pointer = plain(self._frame[y])[max(0, x - 1) : x + 2]
        on_fold_mark = around_pointer.strip() in ("▸", "▾")
        was_selected = place.start == self.cursor
        self._set_position(self._on_screen[0], place.start)
        if on_heading and (was_selected or on_fold_mark):
            self.post_message(self.Activated())
