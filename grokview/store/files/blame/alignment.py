"""Which lines of one version of a file are still there in another, and how sure that is."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from grokview.store.files.blame.prints import (
    PRINT_SIZE,
    Prints,
    each,
    indent_of,
    is_blank,
    is_wordy,
)
from grokview.store.model.diffing import Hunk, Match, hunks_between, matches

Lines = Sequence[int]
# Lines that were added or removed beside their like could be in several places.
Place = Literal["first", "last"]

_LONGEST_SLIDE = 200  # lines
_WORDY_LINES_OF_PROOF = 3  # in a row, though each of them occurs elsewhere too


class Alignment:
    def __init__(self, old: Prints, new: Prints) -> None:
        self._old = each(old)
        self._new = each(new)
        self._hunks = _hunks(old, new)

    def runs(self, place: Place = "last") -> list[Match]:
        """Return the shared runs in order."""
        hunks = list(self._hunks)
        for number, hunk in enumerate(hunks):
            old_from = hunks[number - 1].old_end if number else 0
            old_until = hunks[number + 1].old_start if number + 1 < len(hunks) else len(self._old)
            room = _Room(hunk.old_start - old_from, old_until - hunk.old_end)
            if hunk.old_start == hunk.old_end:
                by = _best_slide(self._new, hunk.new_start, hunk.new_end, room, place)
            elif hunk.new_start == hunk.new_end:
                by = _best_slide(self._old, hunk.old_start, hunk.old_end, room, place)
            else:
                continue
            hunks[number] = Hunk(*(edge + by for edge in hunk))
        return _runs_between(hunks, len(self._old), len(self._new))

    def without_coincidences(self, runs: list[Match]) -> list[Match]:
        """Return the runs, less those that somebody may well have written anew."""
        old_counts = Counter(self._old)
        new_counts = Counter(self._new)

        def is_telling(run: Match) -> bool:
            wordy = filter(is_wordy, self._new[run.new_start : run.new_end])
            return any(
                count >= _WORDY_LINES_OF_PROOF or old_counts[line] == new_counts[line]
                for count, line in enumerate(wordy, 1)
            )

        telling = [run for run in runs if is_telling(run)]
        if not telling:
            return []
        kept = list(telling)
        starts = [run.new_start for run in runs]
        for gap in hunks_between(telling, len(self._old), len(self._new)):
            islands = runs[bisect_left(starts, gap.new_start) : bisect_left(starts, gap.new_end)]
            if islands and self._is_lightly_changed(gap, islands):
                kept += islands
        return list(self._without_ends_of_rewrites(sorted(kept)))

    def _without_ends_of_rewrites(self, runs: list[Match]) -> Iterator[Match]:
        """Whoever replaced a whole block may have written its closing brace and blank too."""
        for above, run in pairwise([Match(0, 0, 0), *runs]):
            removed = self._old[above.old_end : run.old_start]
            added = self._new[above.new_end : run.new_start]
            doubtful = _count_doubtful(self._new[run.new_start : run.new_end], removed, added)
            if doubtful < run.length:
                yield Match(
                    run.old_start + doubtful, run.new_start + doubtful, run.length - doubtful
                )

    def _is_lightly_changed(self, gap: Hunk, islands: list[Match]) -> bool:
        """Whether only single lines were replaced around the islands, and none is like theirs."""
        old = self._old[gap.old_start : gap.old_end]
        new = self._new[gap.new_start : gap.new_end]
        inner = _shifted(islands, -gap.old_start, -gap.new_start)
        shared = {line for run in inner for line in new[run.new_start : run.new_end]}
        for hunk in hunks_between(inner, len(old), len(new)):
            removed = old[hunk.old_start : hunk.old_end]
            added = new[hunk.new_start : hunk.new_end]
            if (len(removed) > 1 and added) or shared.intersection([*removed, *added]):
                return False
        return True


def _count_doubtful(following: Lines, removed: Lines, added: Lines) -> int:
    """Return how many of the common lines after a replacement may be a part of it."""
    if not removed or not added:
        return 0
    within = {*removed, *added}
    outermost = min(map(indent_of, filter(is_wordy, added)), default=0)
    is_rewrite = len(removed) > 1
    for count, line in enumerate(following):
        may_close = is_rewrite and (is_blank(line) or indent_of(line) >= outermost)
        if is_wordy(line) or not (may_close or line in within):
            return count
    return len(following)


def _hunks(old: Prints, new: Prints) -> list[Hunk]:
    """Lines that occur once are matched first, so that no number of blanks outweighs one."""
    head = _alike_at_start(old, new)
    tail = _alike_at_end(old[head * PRINT_SIZE :], new[head * PRINT_SIZE :])
    old_lines = list(each(old)[head : len(old) // PRINT_SIZE - tail])
    new_lines = list(each(new)[head : len(new) // PRINT_SIZE - tail])
    anchors = list(_unique_matches(old_lines, new_lines))
    found = []
    for gap in hunks_between(anchors, len(old_lines), len(new_lines)):
        old_part = old_lines[gap.old_start : gap.old_end]
        new_part = new_lines[gap.new_start : gap.new_end]
        old_at = head + gap.old_start
        new_at = head + gap.new_start
        for hunk in hunks_between(_matches(old_part, new_part), len(old_part), len(new_part)):
            old_range = (hunk.old_start + old_at, hunk.old_end + old_at)
            found.append(Hunk(*old_range, hunk.new_start + new_at, hunk.new_end + new_at))
    return found


def _alike_at_start(old: Prints, new: Prints) -> int:
    sizes = range(PRINT_SIZE, min(len(old), len(new)) + 1, PRINT_SIZE)
    return bisect_left(sizes, True, key=lambda size: not old.startswith(new[:size]))


def _alike_at_end(old: Prints, new: Prints) -> int:
    sizes = range(PRINT_SIZE, min(len(old), len(new)) + 1, PRINT_SIZE)
    return bisect_left(sizes, True, key=lambda size: not old.endswith(new[-size:]))


def _unique_matches(old: list[int], new: list[int]) -> Iterator[Match]:
    old_counts = Counter(old)
    unique = {
        line
        for line, count in Counter(new).items()
        if count == old_counts[line] == 1 and is_wordy(line)
    }
    old_places = [place for place, line in enumerate(old) if line in unique]
    new_places = [place for place, line in enumerate(new) if line in unique]
    for run in _matches([old[at] for at in old_places], [new[at] for at in new_places]):
        for step in range(run.length):
            yield Match(old_places[run.old_start + step], new_places[run.new_start + step], 1)


def _matches(old: list[int], new: list[int]) -> list[Match]:
    """The plain cases are most of them, and need no library loaded."""
    if set(old).isdisjoint(new):
        return []
    return [Match(0, 0, len(old))] if old == new else matches(old, new)


class _Room(NamedTuple):
    """The shared lines on each side of a hunk."""

    above: int
    below: int


def _best_slide(lines: Lines, start: int, end: int, room: _Room, place: Place) -> int:
    """Return how far to move a block of lines, so that it reads most like a whole."""
    up = 0
    while up < min(room.above, _LONGEST_SLIDE) and lines[start - up - 1] == lines[end - up - 1]:
        up += 1
    down = 0
    while down < min(room.below, _LONGEST_SLIDE) and lines[start + down] == lines[end + down]:
        down += 1
    if not up and not down:
        return 0
    slides = range(-up, down + 1) if place == "first" else range(down, -up - 1, -1)
    return min(
        slides, key=lambda by: _cost_of_cut(lines, start + by) + _cost_of_cut(lines, end + by)
    )


def _cost_of_cut(lines: Lines, at: int) -> int:
    """People add and remove whole blocks: best at a blank line, and before a shallow one."""
    following = next((line for line in lines[at:] if not is_blank(line)), None)
    if at == 0 or following is None:
        return 0
    is_at_blank = is_blank(lines[at - 1]) or is_blank(lines[at])
    return (0 if is_at_blank else 100) + 2 * indent_of(following) + (not is_wordy(following))


def _runs_between(hunks: list[Hunk], old_length: int, new_length: int) -> list[Match]:
    runs = []
    old_at = 0
    new_at = 0
    for hunk in [*hunks, Hunk(old_length, old_length, new_length, new_length)]:
        if hunk.old_start > old_at:
            runs.append(Match(old_at, new_at, hunk.old_start - old_at))
        old_at = hunk.old_end
        new_at = hunk.new_end
    return runs


def _shifted(runs: list[Match], old_by: int, new_by: int) -> list[Match]:
    return [Match(run.old_start + old_by, run.new_start + new_by, run.length) for run in runs]
