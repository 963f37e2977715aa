"""Answers a query with one hit a session: titles first, then prompts, replies and output."""

import json
import re
import sqlite3
from collections.abc import Iterator

from grokview.store.model.search import FIELDS, Hit
from grokview.store.model.session import Session
from grokview.store.search.database import ID_BITS, first_id
from grokview.store.search.query import Query, Term
from grokview.store.search.snippets import pattern_of, snippet_of

_NEWEST_FIRST = "SELECT number FROM sessions WHERE NOT empty ORDER BY updated_at DESC"
_PART_OF_AN_ID = r"[0-9a-fA-F-]{8,36}"


def find(database: sqlite3.Connection, query: Query, limit: int) -> list[Hit]:
    if limit <= 0 or not (query.terms or query.is_filtered):
        return []
    with database:
        database.execute("BEGIN")  # one view of an index that may be growing
        return _Search(database, query).hits(limit)


class _Search:
    """One query. A `number` is a session's, and a `document` is an id that begins with one."""

    def __init__(self, database: sqlite3.Connection, query: Query) -> None:
        self._run = database.execute
        self._query = query
        self._examples: dict[int, int] = {}  # a document that satisfies a filter, by session
        self._allowed = self._filtered()

    def _filtered(self) -> set[int] | None:
        """Return the numbers of the sessions that pass the filters; None if there is no filter."""
        if not self._query.is_filtered:
            return None
        in_time = "SELECT number, cwd, source FROM sessions WHERE updated_at BETWEEN ? AND ?"
        rows = self._run(in_time, [self._query.since, self._query.until]).fetchall()
        allowed = {number for number, _, _ in rows}
        for name, value in self._query.filters:
            if name == "project":
                allowed &= {number for number, cwd, _ in rows if value in cwd.lower()}
            elif name == "source":
                allowed &= {number for number, _, source in rows if source.startswith(value)}
            else:
                having = "SELECT session, document FROM facets WHERE kind = ? AND instr(value, ?)"
                self._examples = dict(self._run(having, [name, value]))
                allowed &= self._examples.keys()
        return allowed

    def hits(self, limit: int) -> list[Hit]:
        # The best document of each session. Subagents come after the sessions that people had.
        shown: dict[int, int] = {}
        hidden: dict[int, int] = {}
        hidden_numbers = set(self._column("SELECT number FROM sessions WHERE hidden"))
        for document in self._documents():
            number = document >> ID_BITS
            if self._allowed is not None and number not in self._allowed:
                continue
            if number in hidden_numbers:
                hidden.setdefault(number, document)
            else:
                shown.setdefault(number, document)
            if len(shown) == limit:
                break
        pattern = pattern_of(self._query.terms)
        best = [*shown.values(), *hidden.values()][:limit]
        return [self._hit(document, pattern) for document in best]

    def _documents(self) -> Iterator[int]:
        """Yield the documents that match, the best first. One may come more than once."""
        terms = self._query.terms
        if not terms:
            for number in self._column(_NEWEST_FIRST):
                yield self._examples.get(number, first_id(number))
            return
        if re.fullmatch(_PART_OF_AN_ID, self._query.plain):
            by_id = "SELECT number FROM sessions WHERE instr(lower(id), ?) ORDER BY updated_at DESC"
            for number in self._column(by_id, self._query.plain.lower()):
                yield first_id(number)
        whole_words = " AND ".join(term.expression(whole_words=True) for term in terms)
        word_starts = " AND ".join(term.expression(whole_words=False) for term in terms)
        for field in FIELDS:
            ranked = f"SELECT rowid FROM {field}_words(?) ORDER BY rank"
            yield from self._column(ranked, whole_words)
            if word_starts != whole_words:
                yield from self._column(ranked, word_starts)
        if len(terms) > 1:
            yield from self._scattered(terms)

    def _scattered(self, terms: list[Term]) -> Iterator[int]:
        """Yield a document of each session that has every term, though in different places."""
        longest, *others = sorted(terms, key=lambda term: -len("".join(term.words)))
        found = self._first_documents(longest)
        for term in others:
            if not found:
                return
            having = self._first_documents(term)
            found = {number: document for number, document in found.items() if number in having}
        for number in self._column(_NEWEST_FIRST):
            if number in found:
                yield found[number]

    def _first_documents(self, term: Term) -> dict[int, int]:
        """Return, by session, the first document with the term in the best field that has it."""
        found: dict[int, int] = {}
        for field in reversed(FIELDS):
            firsts = f"SELECT rowid >> {ID_BITS}, min(rowid) FROM {field}_words(?) GROUP BY 1"
            found.update(self._run(firsts, [term.expression(whole_words=False)]))
        return found

    def _column(self, statement: str, *values: object) -> Iterator[int]:
        return (value for (value,) in self._run(statement, values))

    def _hit(self, document: int, pattern: re.Pattern[str] | None) -> Hit:
        facts, abandoned = self._run(
            "SELECT facts, abandoned FROM sessions LEFT JOIN bookmarks ON session = number"
            " WHERE number = ?",
            [document >> ID_BITS],
        ).fetchone()
        session = Session(*json.loads(facts))
        row = self._run(
            "SELECT text, field, prompt_index, position FROM documents WHERE id = ?", [document]
        ).fetchone()
        if row is None:  # the session matched as a whole, by its id or by a filter
            return Hit(session, *snippet_of(session.title, pattern))
        text, field, prompt_index, position = row
        snippet, highlights = snippet_of(text, pattern)
        abandoned_ranges = json.loads(abandoned or "[]")
        return Hit(
            session,
            snippet,
            highlights,
            field=field,
            prompt_index=prompt_index,
            abandoned=any(start <= position < end for start, end in abandoned_ranges),
            position=position,
        )
