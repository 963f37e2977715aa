"""Lays out entries lazily. A place is (section, entry, piece, row), never a line number.

So nothing above or below the screen is ever measured, and any length opens equally fast.
"""

from collections import OrderedDict
from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

from grokview.render.entries import BLANK
from grokview.render.lines import Line, Piece
from grokview.store.model.entries import Entry

Anchor = tuple[int, int]

_CACHED_ENTRIES = 400
_CACHED_PIECES = 16  # of each entry


class Sections(Protocol):
    """Entries in groups, each group read when it is first needed."""

    def __len__(self) -> int: ...

    def entries(self, section: int) -> list[Entry]: ...

    def anchor(self, section: int) -> Anchor:
        """Return what names the section even after the sections have changed. Anchors ascend."""


class Place(NamedTuple):
    section: int
    entry: int
    piece: int = 0
    row: int = 0

    @property
    def start(self) -> "Place":
        return Place(self.section, self.entry)


class _Painted:
    def __init__(self, version: object, pieces: list[Piece]) -> None:
        self.version, self.pieces = version, pieces or [BLANK]
        self.lines: dict[tuple[int, int], list[Line]] = {}


class Flow:
    def __init__(
        self,
        sections: Sections,
        paint: Callable[[Entry], list[Piece]],
        look: Callable[[Entry], object],
    ) -> None:
        """`look` gives whatever else, besides the entry, its painting depends on."""
        self.sections = sections
        self.width = 80
        self._paint, self._look = paint, look
        self._painted: OrderedDict[Entry, _Painted] = OrderedDict()

    def entry(self, place: Place) -> Entry:
        return self.sections.entries(place.section)[place.entry]

    def _painting(self, place: Place) -> _Painted:
        entry = self.entry(place)
        version = entry.revision, entry.abandoned, self._look(entry)
        painted = self._painted.get(entry)
        if painted is None or painted.version != version:
            painted = self._painted[entry] = _Painted(version, self._paint(entry))
            if len(self._painted) > _CACHED_ENTRIES:
                self._painted.popitem(last=False)
        return painted

    def pieces(self, place: Place) -> list[Piece]:
        return self._painting(place).pieces

    def lines(self, place: Place) -> list[Line]:
        painted, key = self._painting(place), (place.piece, self.width)
        if key not in painted.lines:
            if len(painted.lines) >= _CACHED_PIECES:
                del painted.lines[next(iter(painted.lines))]
            painted.lines[key] = painted.pieces[place.piece].draw(self.width) or [[]]
        return painted.lines[key]

    def entries_from(self, place: Place, step: int) -> Iterator[Place]:
        """The entries after (or before) the one at `place`."""
        section, entry = place.section, place.entry + step
        while 0 <= section < len(self.sections):
            count = len(self.sections.entries(section))
            yield from (Place(section, at) for at in range(entry, count if step > 0 else -1, step))
            section += step
            if 0 <= section < len(self.sections):
                entry = 0 if step > 0 else len(self.sections.entries(section)) - 1

    def first(self) -> Place | None:
        return next(self.entries_from(Place(0, -1), 1), None)

    def last(self) -> Place | None:
        final = len(self.sections) - 1
        return next(self.entries_from(Place(final, len(self.sections.entries(final))), -1), None)

    def nearest(self, place: Place) -> Place | None:
        """A place that exists, after the content under this one has changed."""
        count = len(self.sections.entries(place.section))
        if place.entry >= count:
            following = self.entries_from(Place(place.section, count - 1), 1)
            return next(following, None) or self.last()
        place = place._replace(piece=min(place.piece, len(self.pieces(place)) - 1))
        return place._replace(row=min(place.row, len(self.lines(place)) - 1))

    def end_of(self, place: Place) -> Place:
        place = place._replace(piece=len(self.pieces(place)) - 1)
        return place._replace(row=len(self.lines(place)) - 1)

    def is_edge(self, place: Place, step: int) -> bool:
        """Whether this is the very last (or first) row."""
        if step > 0 and place.piece + 1 < len(self.pieces(place)):
            return False
        own_edge = self.end_of(place) if step > 0 else place.start
        return place == own_edge and next(self.entries_from(place, step), None) is None

    def _neighbour(self, place: Place, step: int) -> Place | None:
        """The nearest row of the next (or previous) piece."""
        found: Place | None = Place(place.section, place.entry, place.piece + step)
        assert found
        if not 0 <= found.piece < len(self.pieces(place)):
            found = next(self.entries_from(place, step), None)
            return self.end_of(found) if found and step < 0 else found
        return found._replace(row=len(self.lines(found)) - 1) if step < 0 else found

    def moved(self, place: Place, rows: int) -> Place:
        """So many rows on, or as far as there are."""
        step = 1 if rows > 0 else -1
        while True:
            room = len(self.lines(place)) - 1 - place.row if step > 0 else place.row
            neighbour = self._neighbour(place, step) if abs(rows) > room else None
            if neighbour is None:
                return place._replace(row=place.row + step * min(room, abs(rows)))
            place, rows = neighbour, rows - step * (room + 1)

    def rows_from(self, top: Place, count: int) -> list[tuple[Place, Line]]:
        rows: list[tuple[Place, Line]] = []
        place: Place | None = top
        while place:
            lines = self.lines(place)[place.row : place.row + count - len(rows)]
            rows += [(Place(*place[:3], row), line) for row, line in enumerate(lines, place.row)]
            place = self._neighbour(place, 1) if len(rows) < count else None
        return rows
