"""Which words of a line changed."""

import re
from itertools import accumulate
from typing import NamedTuple

from grokview.store.model.diffing import hunks

Span = tuple[int, int]

# Scripts that are written without spaces are compared by character.
_WORD = r"[^\W\u2e80-\ud7ff]+|\s+|."
_LONGEST_COMPARED = 2000  # in characters; of a longer line, all between the first and last change
_LONGEST_BRIDGE = 3  # characters of punctuation that may join two changes
_LEAST_KEPT = 0.35  # of the shorter line; below this, marks would hide more than they show
_MOST_MARKS = 4  # on a line of which less than half is kept


class Marks(NamedTuple):
    """The changed ranges of characters, in each of two lines."""

    old: list[Span]
    new: list[Span]


def changed_words(old: str, new: str) -> Marks:
    """Return the changed ranges, or none if the two lines have too little in common."""
    if max(len(old), len(new)) > _LONGEST_COMPARED:
        changes = [_between_shared_ends(old, new)]
    else:
        changes = _bridged(_word_changes(old, new), old)
    kept = len(old.strip()) - sum(len(old[start:end].strip()) for (start, end), _ in changes)
    shorter = min(len(old.strip()), len(new.strip()))
    is_scattered = len(changes) > _MOST_MARKS and kept < shorter / 2
    if kept < _LEAST_KEPT * shorter or is_scattered:
        return Marks([], [])
    return Marks(
        [(start, end) for (start, end), _ in changes if end > start],
        [(start, end) for _, (start, end) in changes if end > start],
    )


def _word_changes(old: str, new: str) -> list[tuple[Span, Span]]:
    from rapidfuzz.distance import Prefix

    old_words = re.findall(_WORD, old, re.DOTALL)
    new_words = re.findall(_WORD, new, re.DOTALL)
    old_starts = [0, *accumulate(map(len, old_words))]
    new_starts = [0, *accumulate(map(len, new_words))]
    changes = []
    for hunk in hunks(old_words, new_words):
        old_start = old_starts[hunk.old_start]
        new_start = new_starts[hunk.new_start]
        removed = old[old_start : old_starts[hunk.old_end]]
        added = new[new_start : new_starts[hunk.new_end]]
        # Of a run of spaces that grew or shrank, only the difference changed.
        same = Prefix.similarity(removed, added) if (removed + added).isspace() else 0
        old_span = (old_start + same, old_start + len(removed))
        changes.append((old_span, (new_start + same, new_start + len(added))))
    return changes


def _bridged(changes: list[tuple[Span, Span]], old: str) -> list[tuple[Span, Span]]:
    """Join changes that only a space or a little punctuation parts, which read as one."""
    joined: list[tuple[Span, Span]] = []
    for old_span, new_span in changes:
        if joined:
            last_old, last_new = joined[-1]
            between = old[last_old[1] : old_span[0]]
            if len(between) <= _LONGEST_BRIDGE and not re.search(r"\w", between):
                joined[-1] = ((last_old[0], old_span[1]), (last_new[0], new_span[1]))
                continue
        joined.append((old_span, new_span))
    return joined


def _between_shared_ends(old: str, new: str) -> tuple[Span, Span]:
    from rapidfuzz.distance import Postfix, Prefix

    head = Prefix.similarity(old, new)
    tail = Postfix.similarity(old[head:], new[head:])
    return (head, len(old) - tail), (head, len(new) - tail)
