"""Which removed line of a hunk became which added one."""

from collections.abc import Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple

from grokview.store.model.diffing import Hunk

_LEAST_LIKENESS = 0.5
_SURE_LIKENESS = 0.7
_COMPARED_SIZE = 160  # characters of each line
_LARGEST_TABLE = 2500  # pairs of lines that are all compared with each other
_WINDOW = 40  # lines


class Pair(NamedTuple):
    """Two lines by their numbers from 0. One that has no partner is paired with None."""

    old: int | None
    new: int | None


def windows(hunk: Hunk, old: Sequence[str], new: Sequence[str]) -> list[Hunk]:
    """Return the hunk in parts that are each small enough to pair within a frame."""
    parts = []
    old_at, old_end, new_at, new_end = hunk
    while (old_end - old_at) * (new_end - new_at) > _LARGEST_TABLE:
        old_rest = range(old_at, old_end)
        new_rest = range(new_at, new_end)
        if len(old_rest) >= len(new_rest):
            old_cut, new_cut = _cut(old, old_rest, new, new_rest)
        else:
            new_cut, old_cut = _cut(new, new_rest, old, old_rest)
        parts.append(Hunk(old_at, old_cut, new_at, new_cut))
        old_at = old_cut
        new_at = new_cut
    return [*parts, Hunk(old_at, old_end, new_at, new_end)]


def _cut(
    longer: Sequence[str], longer_rest: range, shorter: Sequence[str], shorter_rest: range
) -> tuple[int, int]:
    """Return where to cut each side: at two lines that are alike, or else in proportion."""
    from rapidfuzz.distance import Indel
    from rapidfuzz.process import extractOne

    cut = longer_rest[_WINDOW]
    expected = shorter_rest[_WINDOW * len(shorter_rest) // len(longer_rest)]
    # Of lines that are equally alike, the first wins.
    near = sorted(shorter_rest[: 2 * _WINDOW], key=lambda number: abs(number - expected))
    best = extractOne(
        _compared(longer[cut]),
        [_compared(shorter[number]) for number in near],
        scorer=Indel.normalized_similarity,
        score_cutoff=_SURE_LIKENESS,
    )
    return cut, near[best[2]] if best else expected


def _compared(line: str) -> str:
    return line[: 2 * _COMPARED_SIZE].strip()[:_COMPARED_SIZE]


def pairs(window: Hunk, old: Sequence[str], new: Sequence[str]) -> list[Pair]:
    """Return every line of the window in order, paired so that the pairs are most alike in all."""
    old_numbers = range(window.old_start, window.old_end)
    new_numbers = range(window.new_start, window.new_end)
    if len(old_numbers) == len(new_numbers) == 1:
        return [Pair(window.old_start, window.new_start)]
    alike = []
    if old_numbers and new_numbers:
        alike = _most_alike(
            [_compared(old[number]) for number in old_numbers],
            [_compared(new[number]) for number in new_numbers],
        )
    found = []
    old_at = 0
    new_at = 0
    for old_place, new_place in [*alike, (len(old_numbers), len(new_numbers))]:
        found += [Pair(number, None) for number in old_numbers[old_at:old_place]]
        found += [Pair(None, number) for number in new_numbers[new_at:new_place]]
        if old_place < len(old_numbers):
            found.append(Pair(old_numbers[old_place], new_numbers[new_place]))
        old_at = old_place + 1
        new_at = new_place + 1
    return found


def _most_alike(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    from rapidfuzz.distance import Indel

    # best[i][j] is the greatest sum of likenesses between old[:i] and new[:j].
    best = [[0.0] * (len(new) + 1)]
    for old_line in old:
        above = best[-1]
        row = [0.0]
        for place, new_line in enumerate(new):
            likeness = Indel.normalized_similarity(old_line, new_line, score_cutoff=_LEAST_LIKENESS)
            # Cubed, so that one close pair outweighs two loose ones.
            row.append(max(row[-1], above[place + 1], above[place] + likeness**3))
        best.append(row)
    found = []
    old_at = len(old)
    new_at = len(new)
    while old_at and new_at:
        if best[old_at][new_at] == best[old_at - 1][new_at]:
            old_at -= 1
        elif best[old_at][new_at] == best[old_at][new_at - 1]:
            new_at -= 1
        else:
            old_at -= 1
            new_at -= 1
            found.append((old_at, new_at))
    return found[::-1]


def abreast(found: list[Pair]) -> list[tuple[Pair | None, Pair | None]]:
    """Return what is on the left and right of each row. Lines with no partner share rows."""
    rows: list[tuple[Pair | None, Pair | None]] = []
    for is_lone, run in groupby(found, key=lambda pair: None in pair):
        members = list(run)
        if is_lone:
            removed = [pair for pair in members if pair.new is None]
            rows += zip_longest(removed, members[len(removed) :])
        else:
            rows += [(pair, pair) for pair in members]
    return rows
