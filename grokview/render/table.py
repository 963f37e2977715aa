"""A table whose cells wrap to fit a width."""

from itertools import zip_longest

from rich.segment import Segment

from grokview.render.lines import Line, fit, width_of, wrap
from grokview.render.palette import Palette

_DIVIDER = " │ "
_NARROWEST_COLUMN = 2
_NARROWEST_SHRUNK_COLUMN = 3


def table_lines(
    rows: list[list[Line]], right_aligned: list[bool], palette: Palette, width: int
) -> list[Line]:
    """Return the table, with a rule under its first row. `right_aligned` is by column."""
    widths = _column_widths(rows, width)
    header, *body = rows
    lines = _row_lines(header, widths, right_aligned, palette)
    lines.append([Segment("─┼─".join("─" * size for size in widths), palette.faint)])
    for row in body:
        lines += _row_lines(row, widths, right_aligned, palette)
    return lines


def _column_widths(rows: list[list[Line]], width: int) -> list[int]:
    """Start from what each column needs, and narrow the widest until all fit."""
    widths = []
    for column in zip(*rows, strict=False):
        needed = max(_NARROWEST_COLUMN, *map(width_of, column))
        widths.append(min(width, needed))
    room = width - len(_DIVIDER) * (len(widths) - 1)
    while sum(widths) > room and max(widths) > _NARROWEST_SHRUNK_COLUMN:
        widths[widths.index(max(widths))] -= 1
    return widths


def _row_lines(
    row: list[Line], widths: list[int], right_aligned: list[bool], palette: Palette
) -> list[Line]:
    wrapped_cells = [wrap(cell, size) for cell, size in zip(row, widths, strict=False)]
    empty: Line = []
    lines = []
    for parts in zip_longest(*wrapped_cells, fillvalue=empty):
        line: Line = []
        for part, size, is_right_aligned in zip(parts, widths, right_aligned, strict=False):
            if line:
                line.append(Segment(_DIVIDER, palette.faint))
            padding = size - width_of(part) if is_right_aligned else 0
            line += fit([Segment(" " * padding), *part], size)
        lines.append(line)
    return lines
