"""The words around a match."""

import re
from collections.abc import Iterator

from grokview.store.search.query import Term

_LENGTH = 140
_LEAD = 36


def pattern_of(terms: list[Term]) -> re.Pattern[str] | None:
    spellings = (r"[\W_]*".join(map(re.escape, s)) for term in terms for s in term.spellings())
    return re.compile("|".join(spellings), re.IGNORECASE) if terms else None


def snippet_of(text: str, pattern: re.Pattern[str] | None) -> tuple[str, list[tuple[int, int]]]:
    """One line of text, with the ranges in it to highlight."""
    matches = _at_word_starts(text, pattern)
    start = max(0, next(matches, (0, 0))[0] - _LEAD)
    if start and (space := text.find(" ", start, start + _LEAD // 2)) >= 0:
        start = space + 1
    words = " ".join(text[start : start + _LENGTH * 4].split())
    cut = len(words) > _LENGTH or start + _LENGTH * 4 < len(text)
    line = "…" * bool(start) + words[:_LENGTH] + "…" * cut
    return line, list(_at_word_starts(line, pattern))


def _at_word_starts(text: str, pattern: re.Pattern[str] | None) -> Iterator[tuple[int, int]]:
    for match in pattern.finditer(text) if pattern else ():
        before, first = text[max(0, match.start() - 1) : match.start()], match[0][0]
        if not (before.isascii() and before.isalnum() and first.isascii() and not first.isupper()):
            yield match.span()
