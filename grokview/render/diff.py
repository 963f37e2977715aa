"""Differences between two texts, as numbered lines."""

from functools import lru_cache, partial
from typing import NamedTuple

from rich.segment import Segment

from grokview.render.lines import Line, Piece, chunks, fit, indented, styled, wrap
from grokview.render.palette import Palette
from grokview.render.safe import safe
from grokview.store.model.diffing import hunks
from grokview.store.model.entries import Diff

_CONTEXT = 2
_PIECE_ROWS = 60
_LONGEST_ROW = 2000
_HUES = {"+": "green", "-": "red"}


class Row(NamedTuple):
    sign: str  # +, -, a space, or ⋯ for lines left out
    number: int | None
    text: str


def diff_rows(old: str, new: str, first_line: int = 1) -> list[Row]:
    before, after = _lines(old), _lines(new)
    rows: list[Row] = []
    shown = 0
    found = hunks(before, after) if before != after else []
    for hunk, following in zip(found, [*found[1:], None], strict=False):
        start = max(shown, hunk.new_start - _CONTEXT)
        if rows and start > shown:
            rows.append(Row("⋯", None, ""))
        limit = following.new_start if following else len(after)
        shown = min(limit, hunk.new_end + _CONTEXT)
        for sign, side, numbers in (
            (" ", after, range(start, hunk.new_start)),
            ("-", before, range(hunk.old_start, hunk.old_end)),
            ("+", after, range(hunk.new_start, hunk.new_end)),
            (" ", after, range(hunk.new_end, shown)),
        ):
            rows += [Row(sign, first_line + at, side[at].rstrip("\r\n")) for at in numbers]
    return rows


def _lines(text: str) -> list[str]:
    """With their ends, so that a change of those alone still shows."""
    *ended, last = text.split("\n")
    return [f"{line}\n" for line in ended] + [last] * bool(last)


@lru_cache(8)  # folding and unfolding ask again
def edit_rows(diff: Diff) -> list[Row]:
    """A fragment is shown in the lines around it, where the log has them."""
    if not diff.placements:
        return diff_rows(diff.old, diff.new)
    at = diff.placements[0]
    lead = at.context_before + at.prefix
    ends_line = diff.old.endswith("\n") or diff.new.endswith("\n") or not diff.old
    tail = "" if ends_line else "\n"
    first = max(1, at.line - at.context_before.count("\n"))
    return diff_rows(lead + diff.old + tail, lead + diff.new + tail, first)


def content_rows(old: bytes | None, new: bytes | None) -> list[Row]:
    return diff_rows((old or b"").decode(errors="replace"), (new or b"").decode(errors="replace"))


def tally(rows: list[Row], palette: Palette) -> Line:
    added, removed = (sum(row.sign == sign for row in rows) for sign in "+-")
    return [Segment(f"+{added}", palette.good), Segment(f" -{removed}", palette.bad)]


def diff_pieces(rows: list[Row], palette: Palette) -> list[Piece]:
    digits = len(str(max((row.number or 0 for row in rows), default=0)))
    groups: list[list[Row]] = [[]]
    size = 0
    for row in rows:
        parts = chunks(row.text, _LONGEST_ROW) if len(row.text) > _LONGEST_ROW else (row.text,)
        for number, part in enumerate(parts):
            if len(groups[-1]) >= _PIECE_ROWS or size > 2 * _LONGEST_ROW:
                groups.append([])
                size = 0
            groups[-1].append(Row(row.sign, None if number else row.number, part))
            size += len(part)
    return [
        Piece("\n".join(row.text for row in group), partial(_draw, group, digits, palette))
        for group in groups
        if group
    ]


def _draw(rows: list[Row], digits: int, palette: Palette, width: int) -> list[Line]:
    lines = []
    for sign, number, text in rows:
        hue = _HUES.get(sign)
        mark = Segment(f" {sign} ", palette.colour(hue) if hue else palette.muted)
        body = wrap(
            [Segment(safe(text), None if hue else palette.muted)], width - digits - 3, False
        )
        first = [Segment(f"{number or '':>{digits}}", palette.muted), mark]
        drawn = indented(body, first, [Segment(" " * (digits + 3))])
        lines += [styled(fit(line, width), palette.tint(hue)) for line in drawn] if hue else drawn
    return lines
