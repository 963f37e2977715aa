"""Lays out entries lazily. A place is (section, entry, piece, row), never a line number.

So nothing above or below the screen is ever measured, and any length opens equally fast.
A `direction` is 1 for down and -1 for up.
"""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import takewhile
from typing import Generic, NamedTuple, Protocol, TypeVar

from grokview.render.diffs.drawing import WIDE_ENOUGH
from grokview.render.lines import Line, Piece
from grokview.render.pieces import BLANK

Anchor = tuple[int, int]

_CACHED_ENTRIES = 400
_CACHED_PIECES = 16  # of each entry


class Item(Hashable, Protocol):
    """What a flow needs of an entry: a key for its cache, and a way to tell that it changed."""

    @property
    def revision(self) -> int: ...


ItemT = TypeVar("ItemT", bound=Item, covariant=True)


class Sections(Protocol[ItemT]):
    """Entries in groups, each group read when it is first needed."""

    def __len__(self) -> int: ...

    def entries(self, section: int) -> Sequence[ItemT]: ...

    def anchor(self, section: int) -> Anchor:
        """Return what names the section even after the sections have changed. Anchors ascend."""


class Place(NamedTuple):
    section: int
    entry: int
    piece: int = 0
    row: int = 0

    @property
    def start(self) -> "Place":
        """The first row of the same entry."""
        return Place(self.section, self.entry)


class _Painting:
    """An entry's pieces, and the lines of those that were drawn lately."""

    def __init__(self, version: object, pieces: list[Piece]) -> None:
        self.version = version
        self.pieces = pieces or [BLANK]
        self.lines: dict[tuple[int, int], list[Line]] = {}  # by piece and width


class Flow(Generic[ItemT]):
    def __init__(
        self,
        sections: Sections[ItemT],
        paint: Callable[[ItemT], list[Piece]],
        look: Callable[[ItemT], object],
    ) -> None:
        """An entry is painted again when its revision changes, or what `look` returns for it."""
        self.sections = sections
        self.width = 80
        self._paint = paint
        self._look = look
        self._paintings: OrderedDict[ItemT, _Painting] = OrderedDict()

    @property
    def is_wide(self) -> bool:
        """Whether a diff has room to be side by side. Entries are painted again as this changes."""
        return self.width >= WIDE_ENOUGH

    def entry(self, place: Place) -> ItemT:
        return self.sections.entries(place.section)[place.entry]

    def _painting(self, place: Place) -> _Painting:
        entry = self.entry(place)
        version = (entry.revision, self._look(entry), self.is_wide)
        painting = self._paintings.get(entry)
        if painting is None or painting.version != version:
            painting = _Painting(version, self._paint(entry))
            self._paintings[entry] = painting
            if len(self._paintings) > _CACHED_ENTRIES:
                self._paintings.popitem(last=False)
        return painting

    def pieces(self, place: Place) -> list[Piece]:
        """Return all the pieces of the entry at `place`. There is at least one."""
        return self._painting(place).pieces

    def lines(self, place: Place) -> list[Line]:
        """Return all the lines of the piece at `place`. There is at least one."""
        painting = self._painting(place)
        key = (place.piece, self.width)
        if key not in painting.lines:
            if len(painting.lines) >= _CACHED_PIECES:
                oldest = next(iter(painting.lines))
                del painting.lines[oldest]
            painting.lines[key] = painting.pieces[place.piece].draw(self.width) or [[]]
        return painting.lines[key]

    def entries_from(self, place: Place, direction: int) -> Iterator[Place]:
        """Yield the start of each entry after (or before) the one at `place`."""
        section = place.section
        while 0 <= section < len(self.sections):
            count = len(self.sections.entries(section))
            if section == place.section:
                first = place.entry + direction
            else:
                first = 0 if direction > 0 else count - 1
            end = count if direction > 0 else -1
            for entry in range(first, end, direction):
                yield Place(section, entry)
            section += direction

    def next_entry(self, place: Place, direction: int) -> Place | None:
        return next(self.entries_from(place, direction), None)

    def first(self) -> Place | None:
        before_start = Place(section=0, entry=-1)
        return self.next_entry(before_start, 1)

    def last(self) -> Place | None:
        section = len(self.sections) - 1
        after_end = Place(section, len(self.sections.entries(section)))
        return self.next_entry(after_end, -1)

    def nearest(self, place: Place) -> Place | None:
        """Return the nearest place that still exists, after the content has changed."""
        count = len(self.sections.entries(place.section))
        if place.entry >= count:
            return self.next_entry(Place(place.section, count - 1), 1) or self.last()
        place = place._replace(piece=min(place.piece, len(self.pieces(place)) - 1))
        return place._replace(row=min(place.row, len(self.lines(place)) - 1))

    def end_of(self, place: Place) -> Place:
        """Return the last row of the entry at `place`."""
        return self._end_of_piece(place._replace(piece=len(self.pieces(place)) - 1))

    def end_within(self, first: Place, last: Place, rows: int) -> Place:
        """Return the last row of the entry at `last`, or the row `rows` below `first` if sooner."""
        furthest = self.moved(first, rows)
        return furthest if furthest.start <= last else self.end_of(self._last_through(first, last))

    def _last_through(self, first: Place, last: Place) -> Place:
        entries = takewhile(lambda place: place <= last, self.entries_from(first, 1))
        return max(entries, default=first)

    def _end_of_piece(self, place: Place) -> Place:
        return place._replace(row=len(self.lines(place)) - 1)

    def share_of_entry(self, place: Place) -> float:
        """Return roughly how much of its entry lies above `place`, from 0 to 1."""
        share_of_piece = place.row / len(self.lines(place))
        return (place.piece + share_of_piece) / len(self.pieces(place))

    def is_edge(self, place: Place, direction: int) -> bool:
        """Return whether this is the very last (or first) row."""
        if direction > 0 and place.piece + 1 < len(self.pieces(place)):
            return False  # known without drawing the last piece
        edge_of_entry = self.end_of(place) if direction > 0 else place.start
        return place == edge_of_entry and self.next_entry(place, direction) is None

    def _piece_below(self, place: Place) -> Place | None:
        """Return the first row of the next piece."""
        if place.piece + 1 < len(self.pieces(place)):
            return Place(place.section, place.entry, place.piece + 1)
        return self.next_entry(place, 1)

    def _piece_above(self, place: Place) -> Place | None:
        """Return the last row of the previous piece."""
        if place.piece > 0:
            return self._end_of_piece(Place(place.section, place.entry, place.piece - 1))
        previous = self.next_entry(place, -1)
        return self.end_of(previous) if previous else None

    def moved(self, place: Place, rows: int) -> Place:
        """Return the place so many rows down (or up, if negative), or as far as there are rows."""
        if rows > 0:
            return self._moved_down(place, rows)
        return self._moved_up(place, -rows)

    def _moved_down(self, place: Place, rows: int) -> Place:
        while True:
            rows_below = len(self.lines(place)) - 1 - place.row
            below = self._piece_below(place) if rows > rows_below else None
            if below is None:
                return place._replace(row=place.row + min(rows, rows_below))
            rows -= rows_below + 1
            place = below

    def _moved_up(self, place: Place, rows: int) -> Place:
        while True:
            above = self._piece_above(place) if rows > place.row else None
            if above is None:
                return place._replace(row=max(0, place.row - rows))
            rows -= place.row + 1
            place = above

    def has_rows(self, top: Place, count: int) -> bool:
        """Return whether there are at least `count` rows from `top` down."""
        place: Place | None = top
        while place:
            count -= len(self.lines(place)) - place.row
            if count <= 0:
                return True
            place = self._piece_below(place)
        return False

    def rows_between(self, first: Place, last: Place) -> Iterator[tuple[Place, Line]]:
        """Yield the rows from `first` through `last`, or those of them that still exist."""
        place = self.nearest(first) if first.section < len(self.sections) else None
        while place and place <= last:
            for row, line in enumerate(self.lines(place)[place.row :], place.row):
                if place._replace(row=row) <= last:
                    yield place._replace(row=row), line
            place = self._piece_below(place)

    def rows_from(self, top: Place, count: int) -> list[tuple[Place, Line]]:
        """Return up to `count` rows from `top` down, each with its place."""
        rows: list[tuple[Place, Line]] = []
        place: Place | None = top
        while place:
            section, entry, piece, first_row = place
            lines = self.lines(place)[first_row : first_row + count - len(rows)]
            for row, line in enumerate(lines, first_row):
                rows.append((Place(section, entry, piece, row), line))
            place = self._piece_below(place) if len(rows) < count else None
        return rows
