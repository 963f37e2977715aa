"""The columns at the right of the picker's rows: which of them fit, and how wide each is."""

from collections.abc import Container
from typing import Literal

from rich.segment import Segment

from grokview.render.lines import Line, fit, width_of

Column = Literal["project", "branch", "prompts", "cost", "size", "diffstat", "age"]
Cells = dict[Column, Line]

_ORDER: tuple[Column, ...] = ("project", "branch", "prompts", "cost", "size", "diffstat", "age")
_FIRST_TO_GO: tuple[Column, ...] = ("prompts", "cost", "branch", "project", "diffstat", "size")
_NAMES: tuple[Column, ...] = ("project", "branch")  # these are set to the left, and may be cut
_GAP = 2  # in cells, like all the widths here
_LEAST_TITLE = 30
_EASY_TITLE = 40  # with room for this, names may be long
_SHORT_NAME = 10
_LONG_NAME = 18


class Layout:
    """The columns of rows of one width."""

    def __init__(self, widths: dict[Column, int], kept: Column | None) -> None:
        self.widths = widths
        self.kept = kept

    def width(self) -> int:
        return sum(_GAP + width for width in self.widths.values())

    def line(self, cells: Cells, columns: Container[Column | None] = _ORDER) -> Line:
        line: Line = []
        for column, width in self.widths.items():
            if column not in columns:
                continue
            cell = cells.get(column, [])
            if column in _NAMES:
                line += [Segment(" " * _GAP), *fit(cell, width)]
            else:
                line += [Segment(" " * (_GAP + width - width_of(cell))), *cell]
        return line


class Columns:
    """Each is as wide as the widest cell so far, so that scrolling does not shake them."""

    def __init__(self, kept: Column | None = None) -> None:
        """`kept` stays however narrow the list is."""
        self._kept = kept
        self._widest: dict[Column, int] = {}
        self._layouts: dict[int, Layout] = {}

    def make_room_for(self, cells: Cells) -> None:
        for column, cell in cells.items():
            width = width_of(cell)
            if width > self._widest.get(column, 0):
                self._widest[column] = width
                self._layouts.clear()

    def layout(self, width: int) -> Layout:
        """Return the very same layout for as long as no column grows."""
        if width not in self._layouts:
            self._layouts[width] = self._fitting(width)
        return self._layouts[width]

    def _fitting(self, width: int) -> Layout:
        widths = {column: self._widest[column] for column in _ORDER if column in self._widest}
        layout = Layout(_with_names_cut(widths, _LONG_NAME), self._kept)
        if width - layout.width() < _EASY_TITLE:
            layout = Layout(_with_names_cut(widths, _SHORT_NAME), self._kept)
        for column in _FIRST_TO_GO:
            if width - layout.width() < _LEAST_TITLE and column != self._kept:
                layout.widths.pop(column, None)
        return layout


def _with_names_cut(widths: dict[Column, int], longest: int) -> dict[Column, int]:
    return {
        column: min(width, longest) if column in _NAMES else width
        for column, width in widths.items()
    }
