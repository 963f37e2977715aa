"""A three-way merge of lines that would rather refuse than be wrong."""

import re
from typing import NamedTuple

from grokview.store.files.diffing import Match, hunks_between, matches

_WORD = re.compile(rb"[\w\x80-\xff]")


class _Replacement(NamedTuple):
    """One side puts `lines` in place of the base's lines `start:end`."""

    start: int
    end: int
    lines: tuple[bytes, ...]
    is_ours: bool
    is_loose: bool  # it also covers lines that stay, since it is not clear which ones do


def merge(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """Return `ours` with the changes from `base` to `theirs`, or None if that is in any doubt.

    A change that `ours` has already is made only once.
    """
    if ours in (base, theirs):
        return theirs
    if theirs == base:
        return ours
    if any(b"\0" in text for text in (base, ours, theirs)):
        return None
    lines = base.splitlines(keepends=True)
    by_us = _replacements(lines, ours.splitlines(keepends=True), is_ours=True)
    by_them = _replacements(lines, theirs.splitlines(keepends=True), is_ours=False)
    made = {(change.start, change.end, change.lines) for change in by_us}
    wanted = {(change.start, change.end, change.lines) for change in by_them}
    to_make = [c for c in by_them if (c.start, c.end, c.lines) not in made]
    only_ours = [c for c in by_us if (c.start, c.end, c.lines) not in wanted]
    if _would_repeat(lines, to_make, only_ours):
        return None
    return _apply(lines, sorted(by_us + to_make))


def _replacements(base: list[bytes], side: list[bytes], is_ours: bool) -> list[_Replacement]:
    found = []
    for hunk in hunks_between(_sure_matches(base, side), len(base), len(side)):
        lines = tuple(side[hunk.new_start : hunk.new_end])
        is_loose = not set(lines).isdisjoint(base[hunk.old_start : hunk.old_end])
        found.append(_Replacement(hunk.old_start, hunk.old_end, lines, is_ours, is_loose))
    return found


def _sure_matches(base: list[bytes], side: list[bytes]) -> list[Match]:
    """Return the lines that are paired alike from the top and from the bottom.

    Among repeated lines a change can be read in several places, and this leaves all of them out.
    """
    from_top = matches(base, side)
    from_bottom = [
        Match(len(base) - old - length, len(side) - new - length, length)
        for old, new, length in matches(base[::-1], side[::-1])
    ]
    sure = []
    for run in from_top:
        shift = run.new_start - run.old_start
        run_end = run.old_start + run.length
        while from_bottom and from_bottom[-1].old_start < run_end:
            other = from_bottom[-1]
            other_end = other.old_start + other.length
            start = max(run.old_start, other.old_start)
            end = min(run_end, other_end)
            if start < end and other.new_start - other.old_start == shift:
                sure.append(Match(start, start + shift, end - start))
            if other_end > run_end:
                break
            from_bottom.pop()
    return sure


def _would_repeat(base: list[bytes], to_make: list[_Replacement], ours: list[_Replacement]) -> bool:
    """Whether we have put back, in a place of our own, some of the text that they bring."""
    brought = {line.strip() for change in to_make for line in change.lines}
    added = {line.strip() for change in ours for line in change.lines}
    in_both = {line for line in brought & added if _WORD.search(line)}
    return bool(in_both) and not in_both <= {line.strip() for line in base}


def _apply(base: list[bytes], changes: list[_Replacement]) -> bytes | None:
    merged: list[bytes] = []
    previous = None
    done = 0
    for change in changes:
        if previous and change.start <= done and not _can_touch(previous, change):
            return None
        for part in (base[done : change.start], change.lines):
            if part and merged and not merged[-1].endswith((b"\n", b"\r")):
                return None  # two lines would run together
            merged += part
        previous = change
        done = change.end
    if done < len(base) and merged and not merged[-1].endswith((b"\n", b"\r")):
        return None
    return b"".join(merged + base[done:])


def _can_touch(first: _Replacement, second: _Replacement) -> bool:
    """Whether two sides' changes, with no line between them, still have only one outcome."""
    if second.start < first.end or first.is_loose or second.is_loose:
        return False
    theirs = second if first.is_ours else first
    if theirs.start == theirs.end:
        return False  # our new lines there may be a version of theirs, or belong on either side
    return set(first.lines).isdisjoint(second.lines)
