"""Differences between two texts, as numbered lines."""

from functools import lru_cache, partial
from typing import Literal, NamedTuple

from rich.segment import Segment

from grokview.render.lines import Line, Piece, chunks, fit, indented, styled, wrap
from grokview.render.palette import Hue, Palette
from grokview.render.safe import safe
from grokview.store.model.diffing import hunks
from grokview.store.model.entries import Diff

Sign = Literal["+", "-", " ", "⋯"]  # ⋯ stands for lines left out

_CONTEXT_LINES = 2
_PIECE_ROWS = 60
_LONGEST_ROW = 2000  # in characters, as is the next
_PIECE_SIZE = 2 * _LONGEST_ROW
_SIGN_WIDTH = len(" + ")
_HUES: dict[Sign, Hue] = {"+": "green", "-": "red"}


class Row(NamedTuple):
    sign: Sign
    number: int | None
    text: str


def diff_rows(old: str, new: str, first_line: int = 1) -> list[Row]:
    """Return the changed lines, with a few unchanged ones around each change."""
    if old == new:
        return []
    before = _lines(old)
    after = _lines(new)
    rows: list[Row] = []

    def add(sign: Sign, side: list[str], start: int, end: int) -> None:
        for at in range(start, end):
            rows.append(Row(sign, first_line + at, side[at].rstrip("\r\n")))

    found = hunks(before, after)
    next_starts = [hunk.new_start for hunk in found[1:]] + [len(after)]
    shown_to = 0
    for hunk, next_start in zip(found, next_starts, strict=False):
        start = max(shown_to, hunk.new_start - _CONTEXT_LINES)
        if rows and start > shown_to:
            rows.append(Row("⋯", None, ""))
        shown_to = min(next_start, hunk.new_end + _CONTEXT_LINES)
        add(" ", after, start, hunk.new_start)
        add("-", before, hunk.old_start, hunk.old_end)
        add("+", after, hunk.new_start, hunk.new_end)
        add(" ", after, hunk.new_end, shown_to)
    return rows


def _lines(text: str) -> list[str]:
    """Return the lines with their endings, so that a change of an ending alone still shows."""
    *ended, last = text.split("\n")
    lines = [f"{line}\n" for line in ended]
    if last:
        lines.append(last)
    return lines


@lru_cache(8)  # folding and unfolding ask again
def edit_rows(diff: Diff) -> list[Row]:
    """Return the rows of a tool's edit, after the lines that precede it if the log has them."""
    if not diff.placements:
        return diff_rows(diff.old, diff.new)
    placement = diff.placements[0]
    lead = placement.context_before + placement.prefix
    ends_line = diff.old.endswith("\n") or diff.new.endswith("\n") or not diff.old
    tail = "" if ends_line else "\n"
    first_line = max(1, placement.line - placement.context_before.count("\n"))
    return diff_rows(lead + diff.old + tail, lead + diff.new + tail, first_line)


def content_rows(old: bytes | None, new: bytes | None) -> list[Row]:
    """Return the rows between two contents of a file, where None means that it is absent."""
    return diff_rows((old or b"").decode(errors="replace"), (new or b"").decode(errors="replace"))


def tally(rows: list[Row], palette: Palette) -> Line:
    """Return the counts of added and removed lines, such as "+3 -1"."""
    signs = [row.sign for row in rows]
    return [
        Segment(f"+{signs.count('+')}", palette.good),
        Segment(f" -{signs.count('-')}", palette.bad),
    ]


def diff_pieces(rows: list[Row], palette: Palette) -> list[Piece]:
    highest_number = max((row.number or 0 for row in rows), default=0)
    digits = len(str(highest_number))
    return [
        Piece("\n".join(row.text for row in group), partial(_draw, group, digits, palette))
        for group in _groups(_with_long_rows_cut(rows))
    ]


def _with_long_rows_cut(rows: list[Row]) -> list[Row]:
    short_rows = []
    for row in rows:
        if len(row.text) <= _LONGEST_ROW:
            short_rows.append(row)
            continue
        first, *others = chunks(row.text, _LONGEST_ROW)
        short_rows.append(Row(row.sign, row.number, first))
        short_rows += [Row(row.sign, None, text) for text in others]
    return short_rows


def _groups(rows: list[Row]) -> list[list[Row]]:
    """Return the rows in groups that are each small enough to draw within a frame."""
    groups: list[list[Row]] = []
    size = 0
    for row in rows:
        if not groups or len(groups[-1]) >= _PIECE_ROWS or size > _PIECE_SIZE:
            groups.append([])
            size = 0
        groups[-1].append(row)
        size += len(row.text)
    return groups


def _draw(rows: list[Row], digits: int, palette: Palette, width: int) -> list[Line]:
    margin_width = digits + _SIGN_WIDTH
    lines = []
    for row in rows:
        hue = _HUES.get(row.sign)
        number = Segment(f"{row.number or '':>{digits}}", palette.muted)
        sign = Segment(f" {row.sign} ", palette.colour(hue) if hue else palette.muted)
        text = Segment(safe(row.text), None if hue else palette.muted)
        body = wrap([text], width - margin_width, at_words=False)
        drawn = indented(body, [number, sign], [Segment(" " * margin_width)])
        if hue:
            drawn = [styled(fit(line, width), palette.tint(hue)) for line in drawn]
        lines += drawn
    return lines
