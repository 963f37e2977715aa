"""A diff's rows as styled lines, in one column or side by side."""

from itertools import zip_longest
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from grokview.render.code import hue_style
from grokview.render.diffs.rows import SIGNS, Row
from grokview.render.diffs.source import Source
from grokview.render.diffs.tokens import Token, tokens_of
from grokview.render.lines import SIDES_DIVIDER, Gutter, Line, fit, plain, width_of, wrap
from grokview.render.palette import Palette, RowStyles

NARROWEST_SIDE_BY_SIDE = 44  # in cells, as are the next
WIDE_ENOUGH = 130  # for side by side to be the better choice
_NARROWEST_WITH_BOTH_NUMBERS = 56
_CONTINUED = "↪"


class Look(NamedTuple):
    palette: Palette
    digits: int  # of the highest line number
    has_both_numbers: bool  # a file that is added or deleted needs only one


def code_line(source: Source, number: int, palette: Palette) -> Line:
    """Return a line of a file, inert and coloured. Lines are numbered from 0."""
    if not palette.highlights:
        return _segments(tokens_of([(source.text(number), None)]), palette, palette.unchanged)
    return _segments(tokens_of(source.coloured(number)), palette, palette.unchanged)


def _segments(tokens: list[Token], palette: Palette, styles: RowStyles) -> Line:
    return [
        Segment(text, styles.word if is_changed else styles.line + hue_style(hue, palette))
        for text, hue, is_changed in tokens
    ]


def heading_line(row: Row, look: Look, width: int) -> Line:
    """Return the rule that stands for lines left out, with the function that follows."""
    palette = look.palette
    line = [Segment(Gutter("┄" * (look.digits + 1)), palette.faint)]
    if row.tokens:
        line += [Segment(" "), *_segments(row.tokens, palette, palette.unchanged), Segment(" ")]
    line.append(Segment(Gutter("┄" * (width - width_of(line))), palette.faint))
    return fit(line, width)


def row_lines(row: Row, look: Look, width: int) -> list[Line]:
    numbers = [row.old_number, row.new_number]
    if not look.has_both_numbers or width < _NARROWEST_WITH_BOTH_NUMBERS:
        numbers = [row.new_number or row.old_number]
    return _cell(row, numbers, look, width)


def paired_lines(old: Row | None, new: Row | None, look: Look, width: int) -> list[Line]:
    left_width = (width - len(SIDES_DIVIDER)) // 2
    right_width = width - len(SIDES_DIVIDER) - left_width
    left = _cell(old, [old.old_number], look, left_width) if old else []
    right = _cell(new, [new.new_number], look, right_width) if new else []
    divider = Segment(SIDES_DIVIDER, look.palette.faint)
    empty: Line = []
    return [
        [*fit(left_line, left_width), divider, *right_line]
        for left_line, right_line in zip_longest(left, right, fillvalue=empty)
    ]


def _cell(row: Row, numbers: list[int | None], look: Look, width: int) -> list[Line]:
    """Return the row after its numbers and sign. What does not fit goes on after a mark."""
    palette = look.palette
    styles = {"removed": palette.removed, "added": palette.added}.get(row.kind, palette.unchanged)
    sign = SIGNS[row.kind]
    shown = " ".join(f"{number or '':>{look.digits}}" for number in numbers) if look.digits else " "
    continued = Segment(Gutter(f"{_CONTINUED:>{len(shown)}} {sign} "), styles.margin)
    margin = Segment(Gutter(f"{shown} {sign} "), styles.margin) if any(numbers) else continued
    room = width - len(margin.text)
    first, *others = _wrapped(_segments(row.tokens, palette, styles), room, styles.line)
    lines = [[margin, *first], *([continued, *line] for line in others)]
    if row.kind == "context":
        return lines
    return [[*line, Segment(Gutter(" " * (width - width_of(line))), styles.line)] for line in lines]


def _wrapped(line: Line, width: int, style: Style) -> list[Line]:
    """Return the line broken at words, with its later parts under the start of its text."""
    text = plain(line)
    if cell_len(text) <= width:
        return [line]
    indent = min(len(text) - len(text.lstrip(" ")), width // 3)
    body = _without_start(line, indent)
    return [[Segment(" " * indent, style), *part] for part in wrap(body, width - indent)]


def _without_start(line: Line, count: int) -> Line:
    rest = []
    for text, style, _ in line:
        rest.append(Segment(text[count:], style))
        count = max(0, count - len(text))
    return rest
