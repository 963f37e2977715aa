"""The words around a match."""

import re
from collections.abc import Iterator

from grokview.store.search.query import Term
from grokview.store.search.words import vowel_and_tone_marks

_LENGTH = 140
_RAW_LENGTH = 4 * _LENGTH  # this much is read, since white space collapses
_LEAD = 36  # characters before the first match
_MOST_MARKS = 8  # on one letter


def pattern_of(terms: list[Term]) -> re.Pattern[str] | None:
    """Return what matches any of the terms, whatever separates their words."""
    if not terms:
        return None
    alternatives = []
    for term in terms:
        for words in term.spellings():
            alternatives.append(_phrase(words, term.is_prefix))
    return re.compile("|".join(alternatives), re.IGNORECASE)


def _phrase(words: tuple[str, ...], is_prefix: bool) -> str:
    escaped = [re.escape(word) for word in words]
    if all(word.isascii() for word in words):
        return r"[\W_]*".join(escaped)
    # To `re` a combining mark is no part of a word, so it would pass for a gap between two.
    marks = vowel_and_tone_marks()
    gap = rf"(?:[^\w{marks}]|_)*"
    ending = f"[{marks}]*" if is_prefix else f"(?![{marks}])"
    return gap.join(escaped) + ending


def snippet_of(text: str, pattern: re.Pattern[str] | None) -> tuple[str, list[tuple[int, int]]]:
    """Return one line of the text around its first match, and the ranges in it to highlight."""
    start = _snippet_start(text, pattern)
    end = start + _RAW_LENGTH
    words = " ".join(text[start:end].split())
    line = words[: _letter_start(words, _LENGTH)]
    if start > 0:
        line = "…" + line
    if len(words) > _LENGTH or end < len(text):
        line += "…"
    return line, [match.span() for match in _at_word_starts(line, pattern)]


def _snippet_start(text: str, pattern: re.Pattern[str] | None) -> int:
    match = next(_at_word_starts(text, pattern), None)
    if match is None or match.start() <= _LEAD:
        return 0
    start = match.start() - _LEAD
    space = text.find(" ", start, start + _LEAD // 2)
    return space + 1 if space >= 0 else _letter_start(text, start)


def _letter_start(text: str, place: int) -> int:
    """Return a place to cut at, moved back if it would part a letter from its marks."""
    if text[place : place + 1].isascii():
        return place
    earliest = max(0, place - _MOST_MARKS)
    while place > earliest and text[place] in vowel_and_tone_marks():
        place -= 1
    return place


def _at_word_starts(text: str, pattern: re.Pattern[str] | None) -> Iterator[re.Match[str]]:
    """Yield the matches that begin a word, or a part of a camelCase name."""
    if pattern is None:
        return
    for match in pattern.finditer(text):
        start = match.start()
        previous = text[start - 1] if start > 0 else ""
        first = text[start]
        follows_a_word = previous.isascii() and previous.isalnum()
        could_go_on_with_it = first.isascii() and not first.isupper()
        if not (follows_a_word and could_go_on_with_it):
            yield match
