"""Which words of a line changed."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from grokview.store.model.diffing import Hunk, Match, hunks, hunks_between

Span = tuple[int, int]

# Scripts that are written without spaces are compared by character.
_WORD = r"[^\W\u2e80-\ud7ff]+|[^ \t]"
_LONGEST_COMPARED = 2000  # in characters; of a longer line, all between the first and last change
_LARGEST_TABLE = 3600  # pairs of words; difflib is too slow for more
_LONGEST_BRIDGE = 2  # characters of punctuation that may join two changes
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
        changes = _bridged(_word_changes(old, new), old) or _space_changes(old, new)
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
    """Spaces are left out, since any two lines have some in common."""
    old_words = list(re.finditer(_WORD, old))
    new_words = list(re.finditer(_WORD, new))
    found = _word_hunks([word[0] for word in old_words], [word[0] for word in new_words])
    return [
        (
            _span(old_words, hunk.old_start, hunk.old_end),
            _span(new_words, hunk.new_start, hunk.new_end),
        )
        for hunk in found
    ]


def _word_hunks(old: list[str], new: list[str]) -> list[Hunk]:
    if len(old) * len(new) > _LARGEST_TABLE:
        return hunks(old, new)
    # difflib keeps the longest runs whole, which reads better than keeping the most words.
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    return hunks_between((Match(*block) for block in blocks), len(old), len(new))


def _span(words: list[re.Match[str]], start: int, end: int) -> Span:
    if end > start:
        return words[start].start(), words[end - 1].end()
    offset = words[start - 1].end() if start else 0
    return offset, offset


def _space_changes(old: str, new: str) -> list[tuple[Span, Span]]:
    """Return how the gaps differ, between the words of two lines that have the same words."""
    changes = []
    for old_gap, new_gap in zip(_gaps(old), _gaps(new), strict=True):
        removed = old[slice(*old_gap)]
        added = new[slice(*new_gap)]
        if removed != added:
            (head, old_end), (_, new_end) = _between_shared_ends(removed, added)
            old_span = (old_gap[0] + head, old_gap[0] + old_end)
            changes.append((old_span, (new_gap[0] + head, new_gap[0] + new_end)))
    return changes


def _gaps(line: str) -> list[Span]:
    edges = [0, *(edge for word in re.finditer(_WORD, line) for edge in word.span()), len(line)]
    return list(zip(edges[::2], edges[1::2], strict=True))


def _bridged(changes: list[tuple[Span, Span]], old: str) -> list[tuple[Span, Span]]:
    """Join changes that only a space or a little punctuation parts, which read as one."""
    joined: list[tuple[Span, Span]] = []
    for old_span, new_span in changes:
        if joined:
            last_old, last_new = joined[-1]
            between = old[last_old[1] : old_span[0]].strip()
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
