"""Divides a diff into pieces that are each small enough to draw within a frame."""

from collections.abc import Iterator
from math import ceil
from typing import NamedTuple

from grokview.render.diffs.rows import WHOLE, Comparison, Share, Stretch
from grokview.store.model.diffing import Hunk

LONGEST_ROW = 2000  # in characters, as is the next
_PIECE_SIZE = 2000
_PIECE_ROWS = 16


class Portion(NamedTuple):
    """A stretch, or a share of one very long line, or a share of a window's pairs."""

    stretch: Stretch
    rows: int  # about how many
    size: int  # in characters
    share: Share = WHOLE
    window: Hunk | None = None  # set if its removed and added lines are shown together


def portions_by_piece(comparison: Comparison, in_pairs: bool) -> list[list[Portion]]:
    pieces: list[list[Portion]] = []
    rows = 0
    size = 0
    portions = _paired_portions(comparison) if in_pairs else _portions(comparison)
    for portion in portions:
        rows += portion.rows
        size += portion.size
        if not pieces or rows > _PIECE_ROWS or size > _PIECE_SIZE:
            pieces.append([])
            rows = portion.rows
            size = portion.size
        pieces[-1].append(portion)
    return pieces


def _portions(comparison: Comparison) -> Iterator[Portion]:
    for stretch in comparison.stretches:
        yield from _divided(comparison, stretch)


def _divided(comparison: Comparison, stretch: Stretch) -> Iterator[Portion]:
    rows = max(1, len(stretch.old), len(stretch.new))
    size = comparison.new.size(stretch.new) or comparison.old.size(stretch.old)
    if rows <= _PIECE_ROWS and size <= _PIECE_SIZE:
        yield Portion(stretch, rows, size)
    elif rows == 1:
        among = ceil(size / LONGEST_ROW)
        for number in range(among):
            yield Portion(stretch, rows, LONGEST_ROW, Share(number, among))
    else:
        step = _PIECE_ROWS if rows > _PIECE_ROWS else ceil(rows / 2)
        for start in range(0, rows, step):
            part = slice(start, start + step)
            smaller = Stretch(stretch.kind, stretch.hunk, stretch.old[part], stretch.new[part])
            yield from _divided(comparison, smaller)


def _paired_portions(comparison: Comparison) -> Iterator[Portion]:
    """A hunk with a very long line is not paired, since one pair could fill many screens."""
    paired_hunk = None
    for stretch in comparison.stretches:
        if stretch.kind == "added" and stretch.hunk == paired_hunk:
            continue
        if stretch.kind == "removed" and _can_be_paired(comparison, stretch.hunk):
            paired_hunk = stretch.hunk
            for window in comparison.windows(stretch.hunk):
                yield from _shares(comparison, stretch, window)
        else:
            yield from _divided(comparison, stretch)


def _can_be_paired(comparison: Comparison, number: int) -> bool:
    hunk = comparison.hunks[number]
    removed = comparison.old.lines[hunk.old_start : hunk.old_end]
    added = comparison.new.lines[hunk.new_start : hunk.new_end]
    return bool(added) and max(map(len, removed + added)) <= LONGEST_ROW


def _shares(comparison: Comparison, stretch: Stretch, window: Hunk) -> Iterator[Portion]:
    old = range(window.old_start, window.old_end)
    new = range(window.new_start, window.new_end)
    rows = max(len(old), len(new))
    size = comparison.old.size(old) + comparison.new.size(new)
    among = min(rows, max(ceil(rows / _PIECE_ROWS), ceil(size / _PIECE_SIZE)))
    for number in range(among):
        yield Portion(stretch, rows // among, size // among, Share(number, among), window)
