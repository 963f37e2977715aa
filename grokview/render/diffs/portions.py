"""Divides a diff into pieces that are each small enough to draw within a frame."""

from collections.abc import Iterator
from math import ceil
from typing import NamedTuple

from grokview.render.diffs.rows import WHOLE, Comparison, Share, Stretch
from grokview.store.model.diffing import Hunk

_LONGEST_ROW = 2000  # in characters, as is the next
_PIECE_SIZE = 2 * _LONGEST_ROW
_PIECE_ROWS = 16


class Portion(NamedTuple):
    """A stretch, or a share of one very long line, or a share of a window's pairs."""

    stretch: Stretch
    load: float  # about how much of a piece it fills
    share: Share = WHOLE
    window: Hunk | None = None  # set if its removed and added lines are shown together


class Plan(NamedTuple):
    """What a piece shows: whole small hunks, or else some portions of one large hunk."""

    hunks: range
    portions: list[Portion] | None = None


def plans(comparison: Comparison, in_pairs: bool) -> list[Plan]:
    """There may be thousands of small hunks, so those are only measured."""
    found = []
    first = 0  # of the small hunks that have no piece yet
    load = 0.0
    for number, (old_start, old_end, new_start, new_end) in enumerate(comparison.hunks):
        before, after = comparison.extent(number)
        old = range(old_start, old_end)
        new = range(new_start - before, new_end + after)
        own = _load(len(old) + len(new), comparison.old.size(old) + comparison.new.size(new))
        load += own
        if load <= 1:
            continue
        if first < number:
            found.append(Plan(range(first, number)))
        first = number
        load = own
        if own > 1:
            groups = _grouped(hunk_portions(comparison, number, in_pairs))
            found += [Plan(range(number, number + 1), group) for group in groups]
            first = number + 1
            load = 0
    if first < len(comparison.hunks):
        found.append(Plan(range(first, len(comparison.hunks))))
    return found


def _load(rows: int, size: int) -> float:
    """Return how much of a piece so many rows and characters fill."""
    return max(rows / _PIECE_ROWS, size / _PIECE_SIZE)


def _grouped(portions: Iterator[Portion]) -> list[list[Portion]]:
    groups: list[list[Portion]] = []
    load = 0.0
    for portion in portions:
        load += portion.load
        if not groups or load > 1:
            groups.append([])
            load = portion.load
        groups[-1].append(portion)
    return groups


def hunk_portions(comparison: Comparison, hunk: int, in_pairs: bool) -> Iterator[Portion]:
    is_paired = in_pairs and _can_be_paired(comparison, hunk)
    for stretch in comparison.stretches(hunk):
        if not is_paired or not stretch.is_change:
            yield from _divided(comparison, stretch)
        elif stretch.kind == "removed":
            for window in comparison.windows(hunk):
                yield from _shares(comparison, stretch, window)


def _divided(comparison: Comparison, stretch: Stretch) -> Iterator[Portion]:
    rows = max(1, len(stretch.old), len(stretch.new))
    size = comparison.new.size(stretch.new) or comparison.old.size(stretch.old)
    load = _load(rows, size)
    if load <= 1:
        yield Portion(stretch, load)
    elif rows == 1:
        among = ceil(size / _LONGEST_ROW)
        for number in range(among):
            yield Portion(stretch, 1, Share(number, among))
    else:
        # A part with more than its share of characters is divided again.
        step = max(1, int(rows / load))
        for start in range(0, rows, step):
            part = slice(start, start + step)
            smaller = Stretch(stretch.kind, stretch.hunk, stretch.old[part], stretch.new[part])
            yield from _divided(comparison, smaller)


def _can_be_paired(comparison: Comparison, number: int) -> bool:
    """A very long line is not paired, since one pair could fill many screens."""
    hunk = comparison.hunks[number]
    removed = comparison.old.lines[hunk.old_start : hunk.old_end]
    added = comparison.new.lines[hunk.new_start : hunk.new_end]
    return bool(removed and added) and max(map(len, removed + added)) <= _LONGEST_ROW


def _shares(comparison: Comparison, stretch: Stretch, window: Hunk) -> Iterator[Portion]:
    old = range(window.old_start, window.old_end)
    new = range(window.new_start, window.new_end)
    rows = max(len(old), len(new))
    size = comparison.old.size(old) + comparison.new.size(new)
    load = _load(rows, size)
    among = min(rows, ceil(load))
    for number in range(among):
        yield Portion(stretch, load / among, Share(number, among), window)
