"""Which lines two texts share, in a time that grows with their length and no faster."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import count
from typing import NamedTuple

_LARGEST_TABLE = 1 << 22  # pairs of lines that are all compared with each other
_WINDOW = 4096  # lines; tables of no more than these stay in the processor's cache
_SMALL_WINDOW = 1024  # lines, where there is no unique one to go by

Lines = Sequence[Hashable]


class Hunk(NamedTuple):
    """Lines `old_start:old_end` became lines `new_start:new_end`."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


class Match(NamedTuple):
    """A run of lines that both texts have."""

    old_start: int
    new_start: int
    length: int

    @property
    def old_end(self) -> int:
        return self.old_start + self.length

    @property
    def new_end(self) -> int:
        return self.new_start + self.length


def hunks(old: Lines, new: Lines) -> list[Hunk]:
    return hunks_between(matches(old, new), len(old), len(new))


def hunks_between(runs: Iterable[Match], old_length: int, new_length: int) -> list[Hunk]:
    found = []
    old_at = 0
    new_at = 0
    for run in [*runs, Match(old_length, new_length, 0)]:
        if run.old_start > old_at or run.new_start > new_at:
            found.append(Hunk(old_at, run.old_start, new_at, run.new_start))
        old_at = run.old_end
        new_at = run.new_end
    return found


def matches(old: Lines, new: Lines) -> list[Match]:
    """Return the shared runs in order."""
    if len(old) * len(new) <= _LARGEST_TABLE:
        return _compare_all(old, new)
    anchors = _anchors_by_window(old, new)
    found = list(anchors)
    for gap in hunks_between(anchors, len(old), len(new)):
        old_part = old[gap.old_start : gap.old_end]
        new_part = new[gap.new_start : gap.new_end]
        if old_part == new_part:  # most gaps are only a blank line, or the like
            found.append(Match(gap.old_start, gap.new_start, len(old_part)))
        else:
            found += _shifted(_compare_by_window(old_part, new_part), gap.old_start, gap.new_start)
    return _joined(sorted(found))


def _joined(runs: list[Match]) -> list[Match]:
    joined: list[Match] = []
    for run in runs:
        last = joined[-1] if joined else None
        if last and last.old_end == run.old_start and last.new_end == run.new_start:
            joined[-1] = Match(last.old_start, last.new_start, last.length + run.length)
        else:
            joined.append(run)
    return joined


def _compare_all(old: Lines, new: Lines) -> list[Match]:
    if set(old).isdisjoint(new):  # as in most edits of one line; rapidfuzz is slow to load
        return []
    from rapidfuzz.distance import Indel

    # rapidfuzz would compare the lines' hashes, and two lines can share one.
    numbers: dict[Hashable, int] = {}
    left = [numbers.setdefault(line, len(numbers)) for line in old]
    right = [numbers.setdefault(line, len(numbers)) for line in new]
    blocks = Indel.editops(left, right).as_matching_blocks()
    return [Match(block.a, block.b, block.size) for block in blocks if block.size]


def _compare_by_window(old: Lines, new: Lines) -> list[Match]:
    """Compare a stretch at a time. Only its first half counts, since its end is cut anywhere."""
    found: list[Match] = []
    old_at = 0
    new_at = 0
    half = _SMALL_WINDOW // 2
    while (len(old) - old_at) * (len(new) - new_at) > _LARGEST_TABLE:
        old_part = old[old_at : old_at + _SMALL_WINDOW]
        new_part = new[new_at : new_at + _SMALL_WINDOW]
        runs = [
            run._replace(length=min(run.length, half - run.old_start))
            for run in _compare_all(old_part, new_part)
            if run.old_start < half
        ]
        found += _shifted(runs, old_at, new_at)
        old_at += half
        new_at += runs[-1].new_end + half - runs[-1].old_end if runs else half
    return found + _shifted(_compare_all(old[old_at:], new[new_at:]), old_at, new_at)


def _shifted(runs: list[Match], old_by: int, new_by: int) -> list[Match]:
    return [Match(run.old_start + old_by, run.new_start + new_by, run.length) for run in runs]


def _anchors_by_window(old: Lines, new: Lines) -> list[Match]:
    """Anchor a stretch at a time. One that the texts hardly share is widened until they do."""
    found: list[Match] = []
    old_at = 0
    new_at = 0
    size = _WINDOW
    while True:
        runs = _anchors(old[old_at : old_at + size], new[new_at : new_at + size])
        is_last = old_at + size >= len(old) and new_at + size >= len(new)
        if not is_last and sum(run.length for run in runs) < size // 4:
            size *= 4
            continue
        found += _shifted(runs, old_at, new_at)
        if is_last:
            return found
        old_at = found[-1].old_end
        new_at = found[-1].new_end
        size = _WINDOW


def _anchors(old: Lines, new: Lines) -> list[Match]:
    """Return the longest ordered chain of the lines that each text has exactly once, as runs."""
    counts = Counter(old)
    counts.update(new)
    new_places = dict(zip(new, count()))
    runs: list[list[int]] = []
    old_end = -1  # of the last run
    new_end = -1
    for old_place, line in enumerate(old):
        if counts[line] != 2 or line not in new_places:  # once here, and once there
            continue
        new_place = new_places[line]
        if old_place == old_end and new_place == new_end:
            runs[-1][2] += 1
        else:
            runs.append([old_place, new_place, 1])
        old_end = old_place + 1
        new_end = new_place + 1
    return _heaviest_chain([Match(*run) for run in runs])


def _heaviest_chain(runs: list[Match]) -> list[Match]:
    """Return the runs that keep their order in the new text, and hold the most lines together."""
    # The best chains so far, by where each ends in the new text. Their weights rise.
    ends: list[int] = []
    weights: list[int] = []
    last_runs: list[int] = []
    previous: list[int | None] = []
    for number, run in enumerate(runs):
        place = bisect_left(ends, run.new_start)
        weight = run.length + (weights[place - 1] if place else 0)
        previous.append(last_runs[place - 1] if place else None)
        outdone = bisect_left(weights, weight + 1, place)
        ends[place:outdone] = [run.new_start]
        weights[place:outdone] = [weight]
        last_runs[place:outdone] = [number]
    chain = []
    link = last_runs[-1] if last_runs else None
    while link is not None:
        chain.append(runs[link])
        link = previous[link]
    return chain[::-1]
