"""Drawn rows as the text that they show: without gutters, and with wrapped lines whole again."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from rich.cells import cell_len, get_character_cell_size
from rich.style import Style

from grokview.render.lines import CONTINUES, SIDES_DIVIDER, Gutter, Line, marked

Side = Literal["left", "right"]  # of a diff in two columns


class Stripe(NamedTuple):
    """The selected part of one row."""

    line: Line
    cells: range
    side: Side


class _Part(NamedTuple):
    """A segment that holds text of the row's own."""

    text: str
    offset: int  # in the row's characters
    cell: int


def side_at(line: Line, cell: int) -> Side:
    """Return the column that a cell is in. A row that has only one counts as the right."""
    used = 0
    for segment in line:
        if segment.text is SIDES_DIVIDER:
            return "left" if cell < used else "right"
        used += cell_len(segment.text)
    return "right"


def _column(line: Line, side: Side) -> range:
    """Return the numbers of the segments on that side."""
    for number, segment in enumerate(line):
        if segment.text is SIDES_DIVIDER:
            return range(number) if side == "left" else range(number + 1, len(line))
    return range(len(line))


def _wrap_mark(stripe: Stripe) -> int | None:
    """Return the number of the segment at which the row goes on with the line above it."""
    for number in _column(stripe.line, stripe.side):
        if stripe.line[number].text is CONTINUES:
            return number
    return None


def _own_parts(stripe: Stripe) -> Iterator[_Part]:
    column = _column(stripe.line, stripe.side)
    first = _wrap_mark(stripe) or 0  # a hanging indent comes before the mark
    offset = 0
    cell = 0
    for number, (text, _, _) in enumerate(stripe.line):
        if number in column and number >= first and not isinstance(text, Gutter):
            yield _Part(text, offset, cell)
        offset += len(text)
        cell += cell_len(text)


def _selected(stripe: Stripe) -> Iterator[tuple[int, str]]:
    """Yield the offset and the text of each selected stretch of the row."""
    for text, offset, cell in _own_parts(stripe):
        taken = []
        is_taken = False
        for at, character in enumerate(text):
            size = get_character_cell_size(character)
            if size:  # an accent goes with its letter
                is_taken = cell + size > stripe.cells.start and cell < stripe.cells.stop
            if is_taken:
                taken.append(at)
            cell += size
        if taken:
            yield offset + taken[0], text[taken[0] : taken[-1] + 1]


def with_selection(stripe: Stripe, style: Style) -> Line:
    """Return the row with `style` over exactly what would be copied."""
    ranges = [(offset, offset + len(text)) for offset, text in _selected(stripe)]
    return marked(stripe.line, ranges, style)


def _is_filler(stripe: Stripe) -> bool:
    """Whether only the other side of a diff has a line in this row."""
    has_sides = any(segment.text is SIDES_DIVIDER for segment in stripe.line)
    column = _column(stripe.line, stripe.side)
    return has_sides and not any(stripe.line[number].text.strip() for number in column)


def copied_text(stripes: Iterable[Stripe]) -> str:
    lines: list[str] = []
    for stripe in stripes:
        text = "".join(text for _, text in _selected(stripe))
        if lines and _wrap_mark(stripe) is not None:
            lines[-1] += text
        elif not _is_filler(stripe):
            lines.append(text)
    return "\n".join(line.rstrip() for line in lines).strip("\n")
