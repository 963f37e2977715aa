"""Reads what the user typed. Any text is a query; none is an error."""

import os
import re
import time
from datetime import date, datetime, timedelta
from typing import NamedTuple

from grokview.store.search.words import name_parts, spaced

FILTERS = ("project", "file", "tool", "source", "since")
_PIECE = re.compile(r'(?:([A-Za-z]+):)?(?:"([^"]*)("?)|([^\s"]+))')
_WORD = re.compile(r"[^\W_]+")
_SECONDS = {"m": 60, "h": 3600, "d": 86400, "w": 7 * 86400, "y": 365 * 86400}
_MOST_TERMS = 24


class Term(NamedTuple):
    words: tuple[str, ...]  # adjacent, in this order
    is_prefix: bool

    def spellings(self) -> list[tuple[str, ...]]:
        """`parseHTML` is also looked for as `parse HTML`, which finds `parse_html`."""
        if not all(word.isascii() for word in self.words):
            return [self.words]
        parts = tuple(part for word in self.words for part in name_parts(word))
        return list(dict.fromkeys([self.words, parts]))

    def expression(self, whole_words: bool) -> str:
        star = " *" if self.is_prefix and not whole_words else ""
        return "(" + " OR ".join(f'"{" ".join(words)}"{star}' for words in self.spellings()) + ")"


class Query(NamedTuple):
    terms: list[Term]
    filters: list[tuple[str, str]]
    since: float
    plain: str  # the query without its filters


def parse_query(text: str, now: float | None = None) -> Query:
    terms, filters, plain, since = [], [], [], 0.0
    for piece in _PIECE.finditer(text.encode(errors="replace").decode()):
        name, quoted, closing, bare = piece.groups()
        name, value = (name or "").lower(), quoted if bare is None else bare
        if name == "since" and (moment := _moment(value, now or time.time())) is not None:
            since = moment
        elif name in FILTERS and name != "since":
            filters.append(
                (name, (os.path.expanduser(value) if value[:2] == "~/" else value).lower())
            )
        elif piece[0].lower().removesuffix(":") in FILTERS and piece[0].endswith(":"):
            continue  # its value is still being typed
        elif words := _words(piece[0]):
            terms.append(Term(words, is_prefix=not closing))
            plain.append(piece[0])
    return Query(terms[:_MOST_TERMS], filters, since, " ".join(plain))


def why_nothing(text: str) -> str:
    query = parse_query(text)
    if "since:" in query.plain.lower():
        return "Nothing matches. since: takes an age, such as 7d or 12h, or a date: 2026-01-31."
    if any(name == "source" for name, _ in query.filters):
        return "Nothing matches. The sources are grok, claude, codex and cursor."
    fewer = "filters or words" if query.filters else "words"
    return f"Nothing matches. Try fewer {fewer}, or the start of a word."


def _words(text: str) -> tuple[str, ...]:
    """Combining marks stay with their letters; SQLite splits the phrase as it split the text."""
    if text.isascii():
        return tuple(_WORD.findall(text))
    from unicodedata import category

    kept = "".join(char if category(char)[0] in "LNM" else " " for char in spaced(text))
    return tuple(word for word in kept.split() if _WORD.search(word))


def _moment(text: str, now: float) -> float | None:
    if age := re.fullmatch(r"([0-9]{1,6})([mhdwy])", text.lower()):
        return now - int(age[1]) * _SECONDS[age[2]]
    try:
        if text.lower() in ("today", "yesterday"):
            text = str(date.fromtimestamp(now) - timedelta(days=text.lower() == "yesterday"))
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError, OSError):
        return None
