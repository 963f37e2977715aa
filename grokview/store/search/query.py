"""Reads what the user typed. Any text is a query; none is an error."""

import math
import os
import re
import time
from typing import NamedTuple, get_args

from grokview.store.model.session import SourceName
from grokview.store.search.words import name_parts, spaced

_FILTER_NAMES = ("project", "file", "tool", "source", "since", "until")
# A word or a quoted phrase, perhaps after `name:`. The closing quote may not be typed yet.
_PIECE = re.compile(
    r'(?:(?P<name>[A-Za-z]+):)?(?:"(?P<quoted>[^"]*)(?P<closing>"?)|(?P<bare>[^\s"]+))'
)
_WORD = re.compile(r"[^\W_]+")
_WORD_CATEGORIES = ("L", "N", "M")  # Unicode's letters, numbers and combining marks
_MOST_TERMS = 24


class Term(NamedTuple):
    words: tuple[str, ...]  # adjacent, in this order
    is_prefix: bool

    def spellings(self) -> list[tuple[str, ...]]:
        """Return the words as typed, and split: `parse HTML` for `parseHTML` finds `parse_html`."""
        if not all(word.isascii() for word in self.words):
            return [self.words]
        parts = tuple(part for word in self.words for part in name_parts(word))
        return [self.words] if parts == self.words else [self.words, parts]

    def expression(self, whole_words: bool) -> str:
        """Return the term in the query language of SQLite's FTS5."""
        star = " *" if self.is_prefix and not whole_words else ""
        phrases = [f'"{" ".join(words)}"{star}' for words in self.spellings()]
        return f"({' OR '.join(phrases)})"


class Filter(NamedTuple):
    name: str  # any of the filters' names but `since` and `until`
    value: str  # in lower case


class Query(NamedTuple):
    terms: list[Term]
    filters: list[Filter]
    since: float  # with `until`, the bounds of a session's last activity; infinite if not given
    until: float
    plain: str  # the query without its filters

    @property
    def is_filtered(self) -> bool:
        return bool(self.filters) or math.isfinite(self.since) or math.isfinite(self.until)


def parse_query(text: str, now: float | None = None) -> Query:
    terms = []
    filters = []
    plain = []
    since = -math.inf
    until = math.inf
    for piece in _PIECE.finditer(text.encode(errors="replace").decode()):
        typed = piece.group()
        name = (piece["name"] or "").lower()
        value = piece["bare"] or piece["quoted"]
        if name in ("since", "until"):
            from grokview.store.model.periods import parse_period

            period = parse_period(value, now or time.time())
            if period:  # otherwise it is searched for as words
                if name == "since":
                    since = period.start
                else:
                    until = period.end
                continue
        elif name in _FILTER_NAMES:
            if value.startswith("~/"):
                value = os.path.expanduser(value)
            filters.append(Filter(name, value.lower()))
            continue
        if typed.endswith(":") and typed.lower().removesuffix(":") in _FILTER_NAMES:
            continue  # its value is still being typed
        if words := _words(typed):
            terms.append(Term(words, is_prefix=not piece["closing"]))
            plain.append(typed)
    return Query(terms[:_MOST_TERMS], filters, since=since, until=until, plain=" ".join(plain))


def why_nothing(text: str) -> str:
    """Return what to tell a user whose query has no hit."""
    query = parse_query(text)
    for name in ("since:", "until:"):
        if name in query.plain.lower():
            return (
                f"Nothing matches. {name} takes an age, such as 7d or 12h, or a date: 2026-01-31."
            )
    if query.since > query.until:
        return "Nothing matches, as until: is earlier than since:. Swap their values."
    if any(name == "source" for name, _ in query.filters):
        *names, last = (name for name in get_args(SourceName) if name != "remote")
        return f"Nothing matches. The sources are {', '.join(names)} and {last}."
    fewer = "filters or words" if query.is_filtered else "words"
    return f"Nothing matches. Try fewer {fewer}, or the start of a word."


def _words(text: str) -> tuple[str, ...]:
    """Split text into words. Combining marks stay in, for SQLite to treat as in the index."""
    if text.isascii():
        return tuple(_WORD.findall(text))
    from unicodedata import category

    kept = "".join(
        char if category(char).startswith(_WORD_CATEGORIES) else " " for char in spaced(text)
    )
    return tuple(word for word in kept.split() if _WORD.search(word))
