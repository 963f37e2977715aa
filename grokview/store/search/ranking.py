"""Answers a query with one hit a session: titles first, then prompts, replies and output."""

import json
import re
import sqlite3
from collections.abc import Iterator

from grokview.store.model.search import FIELDS, Hit
from grokview.store.model.session import Session
from grokview.store.search.database import ID_BITS
from grokview.store.search.query import Query, Term
from grokview.store.search.snippets import pattern_of, snippet_of


def find(database: sqlite3.Connection, query: Query, limit: int) -> list[Hit]:
    if limit <= 0 or not (query.terms or query.filters or query.since):
        return []
    with database:
        database.execute("BEGIN")  # one view of an index that may be growing
        return _Search(database, query).hits(limit)


class _Search:
    def __init__(self, database: sqlite3.Connection, query: Query) -> None:
        self._run, self._query = database.execute, query
        self._examples: dict[int, int] = {}  # a document that satisfies a filter, by session
        self._allowed = self._filtered()

    def _filtered(self) -> set[int] | None:
        if not self._query.filters and not self._query.since:
            return None
        rows = self._run(
            "SELECT number, cwd, source FROM sessions WHERE updated_at >= ?", [self._query.since]
        ).fetchall()
        for name, value in self._query.filters:
            if name == "project":
                rows = [row for row in rows if value in row[1].lower()]
            elif name == "source":
                rows = [row for row in rows if row[2].startswith(value)]
            else:
                having = "SELECT session, document FROM facets WHERE kind = ? AND instr(value, ?)"
                self._examples = dict(self._run(having, [name, value]))
                rows = [row for row in rows if row[0] in self._examples]
        return {row[0] for row in rows}

    def hits(self, limit: int) -> list[Hit]:
        shown: dict[int, int] = {}
        hidden: dict[int, int] = {}  # subagents come after the sessions that people had
        hidden_numbers = {row[0] for row in self._run("SELECT number FROM sessions WHERE hidden")}
        for document in self._documents():
            number = document >> ID_BITS
            if self._allowed is None or number in self._allowed:
                (hidden if number in hidden_numbers else shown).setdefault(number, document)
                if len(shown) == limit:
                    break
        pattern = pattern_of(self._query.terms)
        best = [*shown.values(), *hidden.values()][:limit]
        return [self._hit(document, pattern) for document in best]

    def _documents(self) -> Iterator[int]:
        terms = self._query.terms
        if not terms:
            for (number,) in self._run("SELECT number FROM sessions ORDER BY updated_at DESC"):
                yield self._examples.get(number, number << ID_BITS)
            return
        if re.fullmatch(r"[0-9a-fA-F-]{8,36}", self._query.plain):
            by_id = "SELECT number FROM sessions WHERE instr(lower(id), ?) ORDER BY updated_at DESC"
            yield from (row[0] << ID_BITS for row in self._run(by_id, [self._query.plain.lower()]))
        for field in FIELDS:
            whole, begun = (" AND ".join(t.expression(w) for t in terms) for w in (True, False))
            for expression in dict.fromkeys([whole, begun]):
                ranked = f"SELECT rowid FROM {field}_words(?) ORDER BY rank"
                yield from (row[0] for row in self._run(ranked, [expression]))
        if len(terms) > 1:
            yield from self._scattered(terms)

    def _scattered(self, terms: list[Term]) -> Iterator[int]:
        """Sessions that have every word, though in different places."""
        found: dict[int, int] | None = None
        for term in sorted(terms, key=lambda term: -len("".join(term.words))):
            having: dict[int, int] = {}
            for field in reversed(FIELDS):
                firsts = f"SELECT rowid >> {ID_BITS}, min(rowid) FROM {field}_words(?) GROUP BY 1"
                having.update(self._run(firsts, [term.expression(whole_words=False)]))
            found = having if found is None else {n: d for n, d in found.items() if n in having}
            if not found:
                return
        for (number,) in self._run("SELECT number FROM sessions ORDER BY updated_at DESC"):
            if found and number in found:
                yield found[number]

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
        if row is None:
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
