"""Where the matches of a pattern are drawn."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from grokview.render.lines import Line, Piece, marked, plain
from grokview.render.palette import Palette
from grokview.widgets.flow import Flow, Item, Place


class DrawnMatch(NamedTuple):
    place: Place
    offset: int | None  # among the row's characters; None if the match itself is not drawn


def matches_in(piece: Piece, pattern: re.Pattern[str]) -> int:
    return len(pattern.findall(piece.findable_text()))


def drawn_match(
    flow: Flow[Item], entry: Place, counts: Iterable[int], number: int, pattern: re.Pattern[str]
) -> DrawnMatch:
    """Return where an entry's match of that number is. `counts` are those of its pieces."""
    for piece, count in zip(range(len(flow.pieces(entry))), counts, strict=False):
        if number < count:
            return _match_in_piece(flow, entry._replace(piece=piece), number, pattern)
        number -= count
    return DrawnMatch(entry, None)


def _match_in_piece(
    flow: Flow[Item], piece: Place, number: int, pattern: re.Pattern[str]
) -> DrawnMatch:
    drawn = "\n".join(map(plain, flow.lines(piece)))  # so that words match across rows
    starts = [match.start() for match in pattern.finditer(drawn)]
    if not starts:
        return DrawnMatch(piece, None)
    before = drawn[: starts[min(number, len(starts) - 1)]]
    _, _, before_in_row = before.rpartition("\n")
    return DrawnMatch(piece._replace(row=before.count("\n")), len(before_in_row))


def with_current_match(line: Line, offset: int, pattern: re.Pattern[str], palette: Palette) -> Line:
    """Return the row with the match that begins at `offset` set off from the others."""
    text = plain(line)
    match = pattern.match(text, offset)
    end = match.end() if match else len(text.rstrip())  # it may go on in the next row
    return marked(line, [(offset, max(offset, end))], palette.current_match)
