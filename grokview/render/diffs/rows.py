"""Two texts as the rows of a diff. Nothing here knows how a row is drawn."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import Literal, NamedTuple

from grokview.render.diffs.headings import enclosing
from grokview.render.diffs.pairing import Pair, pairs, windows
from grokview.render.diffs.source import UNLOGGED_REST, Source
from grokview.render.diffs.tokens import Token, tokens_of
from grokview.render.diffs.words import Marks, Span, changed_words
from grokview.store.model.diffing import Hunk, hunks

RowKind = Literal["heading", "context", "removed", "added"]

SIGNS: dict[RowKind, str] = {"heading": " ", "context": " ", "removed": "-", "added": "+"}
_CONTEXT_LINES = 3
_LONGEST_HEADING = 200  # characters
_ODD_ENDS = {"": Token(" ∅ no newline", "muted"), UNLOGGED_REST: Token(" ⋯", "muted")}
_ENDING_SIGNS = {"\r\n": "␍␊", "\n": "␊"}


class Row(NamedTuple):
    kind: RowKind
    old_number: int | None  # as shown, so from 1
    new_number: int | None
    tokens: list[Token]


GAP = Row("heading", None, None, [])  # lines left out, in no known function


class Stretch(NamedTuple):
    """Rows of one kind, not yet made. Lines are numbered from 0.

    Removed lines have the empty range of the new text where they were, and the reverse.
    A heading has the empty ranges where its lines begin.
    """

    kind: RowKind
    hunk: int  # for a heading or context, the nearest
    old: range
    new: range

    @property
    def is_change(self) -> bool:
        return self.kind in ("removed", "added")


class Share(NamedTuple):
    """One of several equal parts of something whose length is not known yet."""

    number: int
    among: int

    @property
    def is_last(self) -> bool:
        return self.number == self.among - 1

    def within(self, length: int) -> slice:
        return slice(length * self.number // self.among, length * (self.number + 1) // self.among)


WHOLE = Share(0, 1)


class Comparison:
    """Finds the hunks at once. Pairs, marks and colours wait for a row."""

    def __init__(
        self,
        old: Source,
        new: Source,
        known_hunks: list[Hunk] | None = None,
        first_numbers: tuple[int, int] | None = (1, 1),
    ) -> None:
        """For part of a file, `first_numbers` are those of its first line, where known."""
        self.old = old
        self.new = new
        self.hunks = hunks(old.lines, new.lines) if known_hunks is None else known_hunks
        self.first_old, self.first_new = first_numbers or (1, 1)
        self.has_numbers = first_numbers is not None
        self._windows: dict[int, list[Hunk]] = {}
        self._pairs: dict[Hunk, list[Pair]] = {}
        self._marks: dict[Pair, Marks] = {}

    @property
    def added(self) -> int:
        return sum(hunk.new_end - hunk.new_start for hunk in self.hunks)

    @property
    def removed(self) -> int:
        return sum(hunk.old_end - hunk.old_start for hunk in self.hunks)

    @property
    def digits(self) -> int:
        """How many the highest line number has; 0 if the numbers are not known."""
        end = max(self.first_old + len(self.old.lines), self.first_new + len(self.new.lines))
        return len(str(end - 1)) if self.has_numbers else 0

    def extent(self, hunk: int) -> tuple[int, int]:
        """Return how many lines of context are shown before the hunk, and how many after it."""
        hunks = self.hunks
        start = hunks[hunk].new_start
        shown_to = min(start, hunks[hunk - 1].new_end + _CONTEXT_LINES) if hunk else 0
        next_start = hunks[hunk + 1].new_start if hunk + 1 < len(hunks) else len(self.new.lines)
        return min(_CONTEXT_LINES, start - shown_to), min(
            _CONTEXT_LINES, next_start - hunks[hunk].new_end
        )

    def stretches(self, hunk: int) -> Iterator[Stretch]:
        """Yield the hunk with its context, after a heading if lines are left out above it."""
        old_start, old_end, new_start, new_end = self.hunks[hunk]
        before, after = self.extent(hunk)
        old_lead = range(old_start - before, old_start)
        new_lead = range(new_start - before, new_start)
        shown_to = self.hunks[hunk - 1].new_end + _CONTEXT_LINES if hunk else 0
        if new_lead.start > shown_to:
            yield Stretch("heading", hunk, old_lead[:0], new_lead[:0])
        if before:
            yield Stretch("context", hunk, old_lead, new_lead)
        if old_end > old_start:
            yield Stretch("removed", hunk, range(old_start, old_end), range(new_start, new_start))
        if new_end > new_start:
            yield Stretch("added", hunk, range(old_end, old_end), range(new_start, new_end))
        if after:
            old_tail = range(old_end, old_end + after)
            yield Stretch("context", hunk, old_tail, range(new_end, new_end + after))

    def all_rows(self, coloured: bool = True) -> Iterator[Row]:
        for hunk in range(len(self.hunks)):
            for stretch in self.stretches(hunk):
                yield from self.rows(stretch, coloured)

    def rows(self, stretch: Stretch, coloured: bool = True, share: Share = WHOLE) -> Iterator[Row]:
        """Yield the stretch's rows, with that share of each line. Only the first has numbers."""
        for row in self._rows(stretch, coloured, share):
            yield row._replace(old_number=None, new_number=None) if share.number else row

    def _rows(self, stretch: Stretch, coloured: bool, share: Share) -> Iterator[Row]:
        if stretch.kind == "heading":
            yield self._heading(stretch, coloured)
        elif stretch.kind == "context":
            for old, new in zip(stretch.old, stretch.new, strict=True):
                tokens = _tokens(self.new, new, [], coloured, share)
                yield Row("context", self.first_old + old, self.first_new + new, tokens)
        else:
            for number in stretch.old or stretch.new:
                pair = self._pair_of(stretch, number)
                yield self.changed_row(stretch.kind, pair, coloured, share)

    def changed_row(self, kind: RowKind, pair: Pair, coloured: bool, share: Share = WHOLE) -> Row:
        """Return the row of the pair's removed line, or of its added one."""
        marks = self._marks_of(pair)
        if kind == "removed":
            assert pair.old is not None
            tokens = _tokens(self.old, pair.old, marks.old, coloured, share)
            row = Row(kind, self.first_old + pair.old, None, tokens)
            ending = self.old.ending(pair.old)
        else:
            assert pair.new is not None
            tokens = _tokens(self.new, pair.new, marks.new, coloured, share)
            row = Row(kind, None, self.first_new + pair.new, tokens)
            ending = self.new.ending(pair.new)
        if share.is_last and self._changes_ending(pair):
            tokens.append(Token(_ENDING_SIGNS[ending], is_changed=True))
        return row

    def _changes_ending(self, pair: Pair) -> bool:
        if pair.old is None or pair.new is None:
            return False
        return {self.old.ending(pair.old), self.new.ending(pair.new)} == _ENDING_SIGNS.keys()

    def _heading(self, stretch: Stretch, coloured: bool) -> Row:
        hunk = self.hunks[stretch.hunk]
        if hunk.new_end > hunk.new_start:
            source = self.new
            number = enclosing(source, hunk.new_start, stretch.new.start)
        else:
            source = self.old
            number = enclosing(source, hunk.old_start, stretch.old.start)
        tokens = []
        if number is not None and len(source.lines[number]) <= _LONGEST_HEADING:
            first, *others = _tokens(source, number, [], coloured)
            tokens = [first._replace(text=first.text.lstrip()), *others]
        return Row("heading", None, None, tokens)

    def windows(self, hunk: int) -> list[Hunk]:
        if hunk not in self._windows:
            self._windows[hunk] = windows(self.hunks[hunk], self.old.lines, self.new.lines)
        return self._windows[hunk]

    def pairs(self, window: Hunk) -> list[Pair]:
        if window not in self._pairs:
            self._pairs[window] = pairs(window, self.old.lines, self.new.lines)
        return self._pairs[window]

    def _pair_of(self, stretch: Stretch, number: int) -> Pair:
        parts = self.windows(stretch.hunk)
        if stretch.kind == "removed":
            window = parts[bisect_right(parts, number, key=lambda part: part.old_end)]
            if window.new_start == window.new_end:
                return Pair(number, None)
            return next(pair for pair in self.pairs(window) if pair.old == number)
        window = parts[bisect_right(parts, number, key=lambda part: part.new_end)]
        if window.old_start == window.old_end:
            return Pair(None, number)
        return next(pair for pair in self.pairs(window) if pair.new == number)

    def _marks_of(self, pair: Pair) -> Marks:
        if pair.old is None or pair.new is None:
            return Marks([], [])
        if pair not in self._marks:
            self._marks[pair] = changed_words(self.old.text(pair.old), self.new.text(pair.new))
        return self._marks[pair]


def _tokens(
    source: Source, number: int, marks: list[Span], coloured: bool, share: Share = WHOLE
) -> list[Token]:
    if coloured and share == WHOLE:
        tokens = tokens_of(source.coloured(number), marks)
    else:
        text = source.text(number)
        part = share.within(len(text))
        moved = [(max(0, start - part.start), max(0, end - part.start)) for start, end in marks]
        tokens = tokens_of([(text[part], None)], moved)
    if share.is_last and source.ending(number) in _ODD_ENDS:
        tokens.append(_ODD_ENDS[source.ending(number)])
    return tokens
