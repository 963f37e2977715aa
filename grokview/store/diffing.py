"""Line differences, for showing and for merging."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

_LARGEST_TABLE = 1 << 29  # bits; past it, use the algorithm that needs little memory


class Hunk(NamedTuple):
    """Lines `old_start:old_end` became lines `new_start:new_end`."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def hunks(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Hunk]:
    from rapidfuzz.distance import Indel, Levenshtein

    numbers: dict[Hashable, int] = {}
    left, right = ([numbers.setdefault(line, len(numbers)) for line in side] for side in (old, new))
    metric = Indel if len(old) * len(new) < _LARGEST_TABLE else Levenshtein
    found: list[Hunk] = []
    for change in metric.opcodes(left, right):
        if change.tag == "equal":
            continue
        hunk = Hunk(change.src_start, change.src_end, change.dest_start, change.dest_end)
        if found and (found[-1].old_end, found[-1].new_end) == (hunk.old_start, hunk.new_start):
            found[-1] = found[-1]._replace(old_end=hunk.old_end, new_end=hunk.new_end)
        else:
            found.append(hunk)
    return found


def merge(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """Both sides' changes to `base`, or None if they touch the same lines."""
    if base in (ours, theirs) or ours == theirs:
        return theirs if base == ours else ours
    if b"\0" in ours:
        return None
    lines = base.splitlines(keepends=True)
    merged: list[bytes] = []
    done, last_insertion = 0, -1
    for start, end, text in sorted(_changes(lines, ours) | _changes(lines, theirs)):
        # Of two insertions at one place, nothing says which comes first.
        if start < done or start == end == last_insertion:
            return None
        merged += [*lines[done:start], text]
        done, last_insertion = end, start if start == end else -1
    merged = [part for part in (*merged, *lines[done:]) if part]
    if not all(part.endswith((b"\n", b"\r")) for part in merged[:-1]):
        return None  # two lines would run together
    return b"".join(merged)


def _changes(base: list[bytes], side: bytes) -> set[tuple[int, int, bytes]]:
    lines = side.splitlines(keepends=True)
    return {
        (hunk.old_start, hunk.old_end, b"".join(lines[hunk.new_start : hunk.new_end]))
        for hunk in hunks(base, lines)
    }
