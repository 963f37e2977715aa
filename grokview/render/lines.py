"""Styled lines: measuring, cutting, wrapping and highlighting them."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from rich.cells import cell_len, get_character_cell_size
from rich.segment import Segment
from rich.style import Style

Line = list[Segment]

_LEAST_LEFT_CELLS = 12
_EMOJI_SELECTOR = "\ufe0f"  # has no width itself, but widens the character before it


class Piece(NamedTuple):
    """A part of something long, small enough to draw within a frame. Drawn only when seen."""

    text: str  # what it shows, for finding
    draw: Callable[[int], list[Line]]  # given a width
    read: Callable[[], str] | None = None  # gives the text instead, if that is left on disk

    def findable_text(self) -> str:
        return self.read() if self.read else self.text


class Trim(Piece):
    """A piece around an entry, such as a blank line. The cursor's bar does not reach it."""


class Gutter(str):
    """Text that is drawn but never copied: a margin, a line number, a mark or padding."""


CONTINUES = Gutter("")  # begins each row that wrapping has made
SIDES_DIVIDER = Gutter("│")  # parts the two columns of a diff


def plain(line: Line) -> str:
    return "".join(segment.text for segment in line)


def width_of(line: Line) -> int:
    return sum(cell_len(segment.text) for segment in line)


def styled(line: Line, style: Style) -> Line:
    """Return the line with `style` wherever its own styles say nothing."""
    return [Segment(text, style + own if own else style) for text, own, _ in line]


def fit(line: Line, width: int) -> Line:
    """Return the line at exactly `width` cells: padded, or cut with an ellipsis."""
    spare = width - width_of(line)
    if spare == 0:
        return line
    if spare > 0:
        return [*line, Segment(Gutter(" " * spare))]
    if width <= 0:
        return []
    cut = Segment.adjust_line_length(line, width - 1)
    return [*cut, Segment("…", cut[-1].style if cut else None)]


def spread(left: Line, right: Line, width: int) -> Line:
    """Return a line with one part at each end.

    The left part is cut to make room. If too little of it would stay, the right is dropped.
    """
    room = width - width_of(right) - 1
    if not plain(right) or room < min(_LEAST_LEFT_CELLS, width_of(left)):
        return fit(left, width)
    return [*fit(left, room), Segment(" "), *right]


def indented(lines: Iterable[Line], first: Line, rest: Line | None = None) -> list[Line]:
    """Return the lines with `first` before the first, and `rest` (or `first`) before the others."""
    if rest is None:
        rest = first
    result = []
    margin = first
    for line in lines:
        result.append([*margin, *line])
        margin = rest
    return result


def _split_lines(segments: Iterable[Segment]) -> list[Line]:
    lines: list[Line] = [[]]
    for text, style, _ in segments:
        first, *others = text.replace("\t", "    ").split("\n")
        lines[-1].append(Segment(first, style))
        lines += [[Segment(other, style)] for other in others]
    return lines


def wrap(segments: Iterable[Segment], width: int, at_words: bool = True) -> list[Line]:
    wrapped = []
    for line in _split_lines(segments):
        breaks = list(_breaks(plain(line), max(2, width), at_words))
        if breaks:
            first, *others = _divided(line, breaks)
            wrapped.append(first)
            wrapped += [[Segment(CONTINUES), *row] for row in others]
        else:
            wrapped.append(line)
    return wrapped


def wrap_text(text: str, width: int, style: Style | None = None) -> list[Line]:
    return wrap([Segment(text, style)], width)


def _breaks(text: str, width: int, at_words: bool) -> Iterator[int]:
    """Yield the offset at which each row after the first begins."""
    is_ascii = text.isascii()  # then every character is one cell wide
    start = 0
    while True:
        end = start + width if is_ascii else _end_of_row(text, start, width)
        if end >= len(text):
            return
        if at_words:
            # A break in the first third would leave the row too empty.
            space = text.rfind(" ", start + (end - start) // 3, end)
            if space > start:
                end = space + 1
        yield end
        start = end


def _end_of_row(text: str, start: int, width: int) -> int:
    used = 0
    for at in range(start, len(text)):
        character = text[at]
        used += 1 if character == _EMOJI_SELECTOR else get_character_cell_size(character)
        if used > width:
            return max(at, start + 1)
    return len(text)


def _divided(line: Line, offsets: list[int]) -> list[Line]:
    """Return the parts of the line, cut at these character offsets."""
    parts: list[Line] = [[]]
    cuts = iter(offsets)
    cut = next(cuts, None)
    start = 0
    for text, style, _ in line:
        end = start + len(text)
        taken = 0
        while cut is not None and cut <= end:
            parts[-1].append(Segment(text[taken : cut - start], style))
            parts.append([])
            taken = cut - start
            cut = next(cuts, None)
        parts[-1].append(Segment(text[taken:], style))
        start = end
    return parts


def marked(line: Line, ranges: Iterable[tuple[int, int]], style: Style) -> Line:
    """Return the line with `style` over each range of characters."""
    result = []
    is_in_range = False
    for part in _divided(line, [offset for span in ranges for offset in span]):
        if is_in_range:
            result += [Segment(text, own + style if own else style) for text, own, _ in part]
        else:
            result += part
        is_in_range = not is_in_range
    return result


def highlighted(line: Line, pattern: re.Pattern[str] | None, style: Style) -> Line:
    """Return the line with `style` over each match of the pattern."""
    if pattern is None:
        return line
    ranges = [match.span() for match in pattern.finditer(plain(line))]
    return marked(line, ranges, style) if ranges else line


def chunks(text: str, size: int, *separators: str) -> Iterator[str]:
    """Yield the text in parts of at most `size`, cut after a separator where there is one.

    Earlier separators are preferred. One in a part's first quarter is passed over.
    """
    start = 0
    while len(text) - start > size:
        end = start + size
        for separator in separators:
            found = text.rfind(separator, start + size // 4, end)
            if found >= 0:
                end = found + len(separator)
                break
        yield text[start:end]
        start = end
    yield text[start:]
