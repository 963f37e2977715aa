"""Styled lines: measuring, cutting, wrapping and highlighting them."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from rich.cells import cell_len, get_character_cell_size
from rich.segment import Segment
from rich.style import Style

Line = list[Segment]


class Piece(NamedTuple):
    """A part of something long, small enough to draw within a frame. Drawn only when seen."""

    text: str  # what it shows, for finding
    draw: Callable[[int], list[Line]]  # given a width


def plain(line: Line) -> str:
    return "".join(segment.text for segment in line)


def width_of(line: Line) -> int:
    return sum(cell_len(segment.text) for segment in line)


def styled(line: Line, style: Style) -> Line:
    """The line with `style` beneath its own."""
    return [Segment(text, style + own if own else style) for text, own, _ in line]


def fit(line: Line, width: int) -> Line:
    """Exactly `width` cells: padded, or cut with an ellipsis."""
    spare = width - width_of(line)
    if spare >= 0:
        return [*line, Segment(" " * spare)] if spare else line
    if width <= 0:
        return []
    cut = Segment.adjust_line_length(line, width - 1)
    return [*cut, Segment("…", cut[-1].style if cut else None)]


def spread(left: Line, right: Line, width: int) -> Line:
    """One part at each end. The left gives way, unless too little of it would stay."""
    room = width - width_of(right) - 1
    if not plain(right) or room < min(12, width_of(left)):
        return fit(left, width)
    return [*fit(left, room), Segment(" "), *right]


def indented(lines: Iterable[Line], first: Line, rest: Line | None = None) -> list[Line]:
    rest = first if rest is None else rest
    return [[*(rest if number else first), *line] for number, line in enumerate(lines)]


def split_lines(segments: Iterable[Segment]) -> list[Line]:
    lines: list[Line] = [[]]
    for text, style, _ in segments:
        first, *others = text.replace("\t", "    ").split("\n")
        lines[-1].append(Segment(first, style))
        lines += [[Segment(other, style)] for other in others]
    return lines


def wrap(segments: Iterable[Segment], width: int, at_words: bool = True) -> list[Line]:
    wrapped = []
    for line in split_lines(segments):
        breaks = list(_breaks(plain(line), max(2, width), at_words))
        wrapped += _divided(line, breaks) if breaks else [line]
    return wrapped


def wrap_text(text: str, width: int, style: Style | None = None) -> list[Line]:
    return wrap([Segment(text, style)], width)


def _breaks(text: str, width: int, at_words: bool) -> Iterator[int]:
    start, narrow = 0, text.isascii()
    while (end := start + width if narrow else _end_of_row(text, start, width)) < len(text):
        space = text.rfind(" ", start + (end - start) // 3, end) if at_words else -1
        start = space + 1 if space > start else end
        yield start


def _end_of_row(text: str, start: int, width: int) -> int:
    used = 0
    for at in range(start, len(text)):
        used += get_character_cell_size(text[at]) or text[at] == "\ufe0f"
        if used > width:
            return max(at, start + 1)
    return len(text)


def _divided(line: Line, offsets: list[int]) -> list[Line]:
    """The line cut at these character offsets."""
    parts: list[Line] = [[]]
    cuts = iter(offsets)
    cut = next(cuts, None)
    ends = accumulate(len(segment.text) for segment in line)
    for (text, style, _), end in zip(line, ends, strict=True):
        start, taken = end - len(text), 0
        while cut is not None and cut <= end:
            parts[-1].append(Segment(text[taken : cut - start], style))
            parts.append([])
            taken, cut = cut - start, next(cuts, None)
        parts[-1].append(Segment(text[taken:], style))
    return parts


def marked(line: Line, ranges: Iterable[tuple[int, int]], style: Style) -> Line:
    """The line with `style` over each range of characters."""
    parts = _divided(line, [offset for pair in ranges for offset in pair])
    return [
        Segment(text, (own + style if own else style) if number % 2 else own)
        for number, part in enumerate(parts)
        for text, own, _ in part
    ]


def highlighted(line: Line, pattern: re.Pattern[str] | None, style: Style) -> Line:
    ranges = [match.span() for match in pattern.finditer(plain(line))] if pattern else []
    return marked(line, ranges, style) if ranges else line


def chunks(text: str, size: int, *separators: str) -> Iterator[str]:
    """The text in parts of at most `size`, cut at the first kind of separator that is near."""
    start = 0
    while len(text) - start > size:
        found = ((text.rfind(mark, start + size // 4, start + size), mark) for mark in separators)
        end = next((at + len(mark) for at, mark in found if at >= 0), start + size)
        yield text[start:end]
        start = end
    yield text[start:]
