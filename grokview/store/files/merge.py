"""A three-way merge of lines that would rather refuse than be wrong."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from grokview.store.files.line_list import LineList
from grokview.store.model.diffing import Match, hunks_between, matches

_WORD = re.compile(rb"[\w\x80-\xff]")
_END_OF_NAME = re.compile(rb"[(=:{]")
_CONVINCING_RUN = 8  # lines; so many in a row tell a place, even if each is common


class _Replacement(NamedTuple):
    """One side puts `lines` in place of the base's lines `start:end`."""

    start: int
    end: int
    lines: tuple[bytes, ...]
    is_ours: bool
    is_loose: bool  # it also covers lines that stay, since it is not clear which ones do


class _Base:
    def __init__(self, lines: LineList) -> None:
        self.lines = lines
        self._counts: Counter[bytes] | None = None

    def tells_a_place(self, start: int, end: int) -> bool:
        """Whether these lines are more than a few blank lines, braces or the like."""
        if end - start >= _CONVINCING_RUN:
            return True
        self._counts = self._counts or Counter(self.lines)
        return any(self._counts[line] == 1 for line in self.lines[start:end])


def merge(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """Return `ours` with the changes from `base` to `theirs`, or None if that is in any doubt.

    To take an edit back, `base` is the file after it, `theirs` the file before it, and `ours` the
    file now. A change that `ours` has already is made only once.
    """
    if ours in (base, theirs):
        return theirs
    if theirs == base:
        return ours
    if any(b"\0" in text for text in (base, ours, theirs)):
        return None
    lines = _Base(LineList(base))
    by_us = _replacements(lines, LineList(ours), is_ours=True)
    by_them = _replacements(lines, LineList(theirs), is_ours=False)
    made = {(change.start, change.end, change.lines) for change in by_us}
    wanted = {(change.start, change.end, change.lines) for change in by_them}
    to_make = [c for c in by_them if (c.start, c.end, c.lines) not in made]
    only_ours = [c for c in by_us if (c.start, c.end, c.lines) not in wanted]
    if _would_repeat(lines.lines, to_make, only_ours):
        return None
    return _apply(lines, sorted(by_us + to_make))


def _replacements(base: _Base, side: LineList, is_ours: bool) -> list[_Replacement]:
    # A few common lines between two changes may only happen to be alike.
    kept = [
        run
        for run in _sure_matches(base.lines, side)
        if base.tells_a_place(run.old_start, run.old_end)
    ]
    found = []
    for hunk in hunks_between(kept, len(base.lines), len(side)):
        lines = tuple(side[hunk.new_start : hunk.new_end])
        is_loose = not set(lines).isdisjoint(base.lines[hunk.old_start : hunk.old_end])
        found.append(_Replacement(hunk.old_start, hunk.old_end, lines, is_ours, is_loose))
    return found


def _sure_matches(base: LineList, side: LineList) -> list[Match]:
    """Return the shared runs, less the lines at their ends that the next change also holds.

    Among such lines a change can be read in several places, and so it has to cover them all.
    """
    runs = matches(base, side)
    edges = [Match(0, 0, 0), *runs, Match(len(base), len(side), 0)]
    changed = [
        {*base[one.old_end : other.old_start], *side[one.new_end : other.new_start]}
        for one, other in pairwise(edges)
    ]
    sure = []
    for run, (above, below) in zip(runs, pairwise(changed), strict=True):
        start = run.old_start
        end = run.old_end
        while start < end and base[start] in above:
            start += 1
        while start < end and base[end - 1] in below:
            end -= 1
        if start < end:
            sure.append(Match(start, run.new_start + start - run.old_start, end - start))
    return sure


def _would_repeat(base: LineList, to_make: list[_Replacement], ours: list[_Replacement]) -> bool:
    """Whether the merge would add text that `ours` has already added somewhere else."""
    brought = _marks(line for change in to_make for line in change.lines)
    added = _marks(line for change in ours for line in change.lines)
    in_both = brought & added
    return bool(in_both) and not in_both <= _marks(base)


def _marks(lines: Iterable[bytes]) -> set[bytes]:
    """Return the lines that have words, and how each begins: `def b` stays when `b` is changed."""
    marks = set()
    for line in set(lines):
        marks.add(line.strip())
        marks.add(_END_OF_NAME.split(line, maxsplit=1)[0].strip())
    return {mark for mark in marks if _WORD.search(mark)}


def _apply(base: _Base, changes: list[_Replacement]) -> bytes | None:
    parts = []
    done = 0
    for previous, change in zip([None, *changes], changes, strict=False):
        is_close = previous and not base.tells_a_place(previous.end, change.start)
        if previous and is_close and not _can_be_close(previous, change):
            return None
        parts += [base.lines.joined(done, change.start), b"".join(change.lines)]
        done = change.end
    parts = [part for part in (*parts, base.lines.joined(done, len(base.lines))) if part]
    if not all(part.endswith((b"\n", b"\r")) for part in parts[:-1]):
        return None  # two lines would run together
    return b"".join(parts)


def _can_be_close(first: _Replacement, second: _Replacement) -> bool:
    """Whether two sides' changes, with little or nothing between them, have one outcome."""
    if second.start < first.end or first.is_loose or second.is_loose:
        return False
    theirs = second if first.is_ours else first
    if theirs.start == theirs.end and first.end == second.start:
        return False  # our new lines there may be a version of theirs, or belong on either side
    return set(first.lines).isdisjoint(second.lines)
