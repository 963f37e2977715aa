"""A table whose cells wrap to fit a width. One that still does not fit becomes a list."""

from itertools import zip_longest

from rich.segment import Segment

from grokview.render.lines import Line, fit, width_of, wrap
from grokview.render.palette import Palette

_DIVIDER = " │ "
_NARROWEST_COLUMN = 2
_NARROWEST_SHRUNK_COLUMN = 8  # narrower text cannot be read
_NAMES_SHARE = 3  # in a list, the columns' names take at most a third of the width


def table_lines(
    rows: list[list[Line]], right_aligned: list[bool], palette: Palette, width: int
) -> list[Line]:
    """Return the table, with a rule under its first row. `right_aligned` is by column."""
    widths = _column_widths(rows, width)
    header, *body = rows
    if sum(widths) + len(_DIVIDER) * (len(widths) - 1) > width:
        return _listed(header, body, palette, width)
    lines = _row_lines(header, widths, right_aligned, palette)
    lines.append([Segment("─┼─".join("─" * size for size in widths), palette.faint)])
    for row in body:
        lines += _row_lines(row, widths, right_aligned, palette)
    return lines


def _listed(header: list[Line], body: list[list[Line]], palette: Palette, width: int) -> list[Line]:
    """Return each row as a block, in which every cell has a line after its column's name."""
    name_width = max(_NARROWEST_COLUMN, min(width // _NAMES_SHARE, max(map(width_of, header))))
    widths = [name_width, width - name_width - len(_DIVIDER)]
    empty_row: list[Line] = [[] for _ in header]
    lines: list[Line] = []
    for row in body or [empty_row]:
        if lines:
            lines.append([Segment("─" * width, palette.faint)])
        for name, cell in zip(header, row, strict=False):
            if widths[1] < _NARROWEST_SHRUNK_COLUMN:
                lines += wrap([*name, Segment(": "), *cell], width)
            else:
                lines += _row_lines([name, cell], widths, [False, False], palette)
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
        # As plain text, a row is copied as it looks, with its padding.
        lines.append([Segment(str(text), style) for text, style, _ in line])
    return lines
