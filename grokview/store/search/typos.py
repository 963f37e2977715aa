"""Finds what a query that has no hit was meant to be: each word may be one letter off."""

import itertools
import sqlite3
import string
from collections.abc import Callable, Iterator
from typing import NamedTuple

from grokview.store.model.search import FIELDS, Hit
from grokview.store.search.query import Query, Term
from grokview.store.search.ranking import find

_SHORTEST_WORD = 3
_SHORTEST_START = 5  # of a word that is still being typed; nearly any shorter one is near another
_LONGEST_WORD = 40
_MOST_QUERIES = 60
_MOST_USES_COUNTED = 100
_ALPHABET_BLOCK = 128  # Unicode keeps the letters of an alphabet within so many code points


class Correction(NamedTuple):
    terms: list[Term]
    hits: list[Hit]

    @property
    def text(self) -> str:
        """The terms as they would be typed."""
        phrases = [(" ".join(term.words), term.is_prefix) for term in self.terms]
        return " ".join(words if is_prefix else f'"{words}"' for words, is_prefix in phrases)


class _Word(NamedTuple):
    text: str
    may_go_on: bool  # it also finds the words that begin with it


class _Likelihood(NamedTuple):
    """Sorts the likeliest first."""

    is_only_a_start: bool
    rank_of_field: int
    rarity: int


def corrected(
    database: sqlite3.Connection, query: Query, limit: int, is_wanted: Callable[[], bool]
) -> Correction | None:
    """Return the likeliest correction that has hits. Give up once `is_wanted` is false."""
    readings = _Vocabulary(database, is_wanted).readings(_words_of(query.terms))
    for words in itertools.islice(readings, _MOST_QUERIES):
        if not is_wanted():
            break
        terms = _with_words(query.terms, words)
        if hits := find(database, query._replace(terms=terms), limit):
            return Correction(terms, hits)
    return None


def _words_of(terms: list[Term]) -> list[_Word]:
    return [
        _Word(text, may_go_on=term.is_prefix and number == len(term.words))
        for term in terms
        for number, text in enumerate(term.words, 1)
    ]


def _with_words(terms: list[Term], words: tuple[str, ...]) -> list[Term]:
    rest = iter(words)
    return [term._replace(words=tuple(next(rest) for _ in term.words)) for term in terms]


class _Vocabulary:
    """The words of the index. It is asked for each guess, since reading them all takes seconds."""

    def __init__(self, database: sqlite3.Connection, is_wanted: Callable[[], bool]) -> None:
        self._run = database.execute
        self._is_wanted = is_wanted

    def readings(self, words: list[_Word]) -> Iterator[tuple[str, ...]]:
        """Yield what the words may have been meant to be, the likeliest first."""
        unknown = [word for word in words if not self._likelihood(word)]
        if unknown:
            choices = [self._near(word) if word in unknown else [word.text] for word in words]
            yield from itertools.product(*choices)
            return
        # A typo may be a word too, as "form" is for "from".
        typed = [word.text for word in words]
        for others in itertools.zip_longest(*(self._near(word) for word in words)):
            for place, other in enumerate(others):
                if other:
                    yield (*typed[:place], other, *typed[place + 1 :])

    def _near(self, word: _Word) -> list[str]:
        """Return the known words that are one letter off, the likeliest first."""
        if not _SHORTEST_WORD <= len(word.text) <= _LONGEST_WORD:
            return []
        may_go_on = word.may_go_on and len(word.text) >= _SHORTEST_START
        known = {}
        for guess in dict.fromkeys(_one_letter_off(word.text)):
            if not self._is_wanted():
                return []
            if likelihood := self._likelihood(_Word(guess, may_go_on)):
                known[guess] = likelihood
        # Of two that are alike, the longer has more of what was meant.
        return sorted(known, key=lambda guess: (known[guess], -len(guess)))

    def _likelihood(self, word: _Word) -> _Likelihood | None:
        """Return None if the index does not have the word."""
        term = Term((word.text,), word.may_go_on)
        found = self._best_use(term.expression(whole_words=False))
        if found is None:
            return None
        whole = self._best_use(term.expression(whole_words=True))
        rank, uses = whole or found
        return _Likelihood(is_only_a_start=whole is None, rank_of_field=rank, rarity=-uses)

    def _best_use(self, expression: str) -> tuple[int, int] | None:
        """Return the rank of the best field that matches, and how often it does there."""
        for rank, field in enumerate(FIELDS):
            some = f"SELECT 1 FROM {field}_words(?) LIMIT {_MOST_USES_COUNTED}"
            (uses,) = self._run(f"SELECT count(*) FROM ({some})", [expression]).fetchone()
            if uses:
                return rank, uses
        return None


def _one_letter_off(word: str) -> Iterator[str]:
    """Yield the word with a letter swapped, taken out, replaced or put in. Numbers stay exact."""
    if not any(char.isalpha() for char in word):
        return
    letters = _letters_for(word)
    for place in range(len(word) + 1):
        before = word[:place]
        char = word[place : place + 1]
        after = word[place + 1 :]
        if after and not (char + after[0]).isdigit():
            yield before + after[0] + char + after[1:]
        if char.isalpha():
            yield before + after
        for letter in letters:
            if char and letter != char.lower():
                yield before + letter + after
            yield before + letter + char + after


def _letters_for(word: str) -> list[str]:
    """Return the small letters of the alphabets that the word is written in."""
    letters: set[str] = set()
    for char in word:
        if char.isascii():
            letters.update(string.ascii_lowercase)
        else:
            first = ord(char) - ord(char) % _ALPHABET_BLOCK
            block = map(chr, range(first, first + _ALPHABET_BLOCK))
            letters.update(one for one in block if one.isalpha() and not one.isupper())
    return sorted(letters)
