"""A diff as pieces that are drawn only when seen, and what each drawn row stands for."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from grokview.render.diffs import drawing
from grokview.render.diffs.pairing import abreast
from grokview.render.diffs.portions import Portion, hunk_portions, plans
from grokview.render.diffs.rows import Comparison, Row
from grokview.render.lines import Line, Piece
from grokview.render.palette import Palette
from grokview.store.model.diffing import Hunk

_CACHED_PIECES = 32


class Spot(NamedTuple):
    """What a drawn row stands for."""

    hunk: int | None  # the nearest, if there is any
    line: int  # of the new file, from 1
    is_change: bool = False


class DiffView:
    def __init__(
        self,
        comparison: Comparison,
        palette: Palette,
        side_by_side: bool = False,
        notes: Sequence[Piece] = (),
        digits: int = 0,
    ) -> None:
        """The notes come before the diff. `digits` lines its numbers up with another view's."""
        self._comparison = comparison
        self._coloured = palette.highlights
        self._notes = notes
        has_both_sides = bool(comparison.old.lines and comparison.new.lines)
        # A file that is new or gone would leave one column empty.
        self._side_by_side = side_by_side and has_both_sides
        self._look = drawing.Look(palette, max(digits, comparison.digits), has_both_sides)
        self._plans = plans(comparison, in_pairs=self._side_by_side)
        self._drawn = lru_cache(_CACHED_PIECES)(self._draw)
        self.pieces = list(notes)
        for number in range(len(self._plans)):
            self.pieces.append(Piece("", partial(self._lines, number), partial(self._text, number)))

    def spots(self, piece: int, width: int) -> list[Spot]:
        """Return a spot for each line that the piece draws at this width."""
        if piece >= len(self._notes):
            return [spot for _, spot in self._drawn(piece - len(self._notes), width)]
        hunks = self._comparison.hunks
        first = Spot(0, self._line(hunks[0].new_start)) if hunks else Spot(None, 1)
        return [first for _ in self._notes[piece].draw(width)]

    def start_of(self, hunk: int, width: int) -> tuple[int, int]:
        """Return the piece and the row of the hunk's first changed line."""
        first = bisect_left(self._plans, hunk, key=lambda plan: plan.hunks[-1])
        for number in range(first, len(self._plans)):
            stretches = [portion.stretch for portion in self._portions(number)]
            if any(each.hunk == hunk and each.is_change for each in stretches):
                spots = [spot for _, spot in self._drawn(number, width)]
                row = [(spot.hunk, spot.is_change) for spot in spots].index((hunk, True))
                return len(self._notes) + number, row
        return 0, 0

    def piece_near(self, line: int) -> int:
        """Return the first piece that may show a line of the new file, without drawing any."""

        def last_line(number: int) -> int:
            last = self._portions(number)[-1]
            end = last.window.new_end if last.window else last.stretch.new.stop
            return self._line(end)

        last_piece = max(0, len(self._plans) - 1)
        found = bisect_left(range(last_piece), line, key=last_line)
        return min(len(self._notes) + found, len(self.pieces) - 1)

    def _portions(self, number: int) -> list[Portion]:
        plan = self._plans[number]
        return plan.portions or [
            portion
            for hunk in plan.hunks
            for portion in hunk_portions(self._comparison, hunk, self._side_by_side)
        ]

    def _line(self, number: int) -> int:
        """Return the shown number of a line of the new text, or of its last if it ends sooner."""
        last = max(0, len(self._comparison.new.lines) - 1)
        return self._comparison.first_new + min(number, last)

    def _text(self, number: int) -> str:
        """Return a piece's text, for finding."""
        return "\n".join(text for part in self._portions(number) for text in self._texts(part))

    def _texts(self, portion: Portion) -> Iterator[str]:
        comparison = self._comparison
        if portion.window:
            pairs = abreast(comparison.pairs(portion.window))
            for left, right in pairs[portion.share.within(len(pairs))]:
                if left and left.old is not None:
                    yield comparison.old.text(left.old)
                if right and right.new is not None:
                    yield comparison.new.text(right.new)
            return
        stretch = portion.stretch
        source = comparison.new if stretch.new else comparison.old
        for line in stretch.new or stretch.old:
            text = source.text(line)
            yield text[portion.share.within(len(text))]

    def _lines(self, number: int, width: int) -> list[Line]:
        return [line for line, _ in self._drawn(number, width)]

    def _draw(self, number: int, width: int) -> list[tuple[Line, Spot]]:
        drawn = []
        for portion in self._portions(number):
            if portion.window:
                rows = self._pairs(portion, portion.window, width)
            else:
                rows = self._rows(portion, width)
            stretch = portion.stretch
            for lines, new_line in rows:
                spot = Spot(stretch.hunk, self._line(new_line), stretch.is_change)
                drawn += [(line, spot) for line in lines]
        return drawn

    def _rows(self, portion: Portion, width: int) -> Iterator[tuple[list[Line], int]]:
        """Yield each row's lines, with its place in the new text."""
        stretch = portion.stretch
        rows = self._comparison.rows(stretch, self._coloured, portion.share)
        for offset, row in enumerate(rows):
            if row.kind == "heading":
                lines = [drawing.heading_line(row, self._look, width)]
            elif row.kind == "context" and self._has_two_columns(width):
                lines = drawing.paired_lines(row, row, self._look, width)
            elif row.kind == "added":
                lines = self._changed_lines(None, row, width)
            else:
                lines = self._changed_lines(row, None, width)
            yield lines, stretch.new[offset] if stretch.new else stretch.new.start

    def _pairs(
        self, portion: Portion, window: Hunk, width: int
    ) -> Iterator[tuple[list[Line], int]]:
        comparison = self._comparison
        pairs = abreast(comparison.pairs(window))
        shown = portion.share.within(len(pairs))
        new_at = window.new_start + sum(new is not None for _, new in pairs[: shown.start])
        for old, new in pairs[shown]:
            removed = comparison.changed_row("removed", old, self._coloured) if old else None
            added = comparison.changed_row("added", new, self._coloured) if new else None
            yield self._changed_lines(removed, added, width), new_at
            if new:
                new_at += 1

    def _changed_lines(self, old: Row | None, new: Row | None, width: int) -> list[Line]:
        if self._has_two_columns(width):
            return drawing.paired_lines(old, new, self._look, width)
        rows = [row for row in (old, new) if row]
        return [line for row in rows for line in drawing.row_lines(row, self._look, width)]

    def _has_two_columns(self, width: int) -> bool:
        return self._side_by_side and width >= drawing.NARROWEST_SIDE_BY_SIDE
