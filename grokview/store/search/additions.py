"""Turns documents into the rows that the index takes in. It needs no database."""

from collections.abc import Iterable
from typing import NamedTuple

from grokview.store.model.search import Document, Field
from grokview.store.search.words import indexed_form

_LONGEST_DOCUMENT = 1 << 16
_CUT_REACH = 2000  # how far back from that limit a space to cut at is looked for
_CUT_OVERLAP = 200  # without a space, pieces overlap, in case a word is cut

# Plain tuples, which pass between processes several times faster than named ones.
_Row = tuple[int, str, Field, int, int | None, str]  # the columns of the table of documents


class Additions(NamedTuple):
    """Some documents of one session. Each row begins with its number among them, from 0."""

    rows: list[_Row]
    words: dict[Field, list[tuple[int, str]]]  # a row's number, and the indexed form of its text
    facets: dict[tuple[str, str], int]  # by kind and value, the number of the last row with it

    def document_keys(self) -> set[str]:
        return {key for _, key, *_ in self.rows}


def additions_of(documents: Iterable[Document]) -> Additions:
    rows: list[_Row] = []
    words: dict[Field, list[tuple[int, str]]] = {}
    facets = {}
    for key, field, text, position, prompt_index, tool, files in documents:
        if tool:
            facets["tool", tool.lower()] = len(rows)
        for path in files:
            if path:
                facets["file", path.lower()] = len(rows)
        for piece in _pieces(text):
            number = len(rows)
            rows.append((number, key, field, position, prompt_index, piece))
            words.setdefault(field, []).append((number, indexed_form(piece)))
    return Additions(rows, words, facets)


def _pieces(text: str) -> list[str]:
    """Return long text in pieces, so that making a snippet never means reading megabytes."""
    pieces = []
    start = 0
    while len(text) - start > _LONGEST_DOCUMENT:
        limit = start + _LONGEST_DOCUMENT
        earliest = limit - _CUT_REACH
        space = max(text.rfind("\n", earliest, limit), text.rfind(" ", earliest, limit))
        if space > 0:
            pieces.append(text[start:space])
            start = space
        else:
            pieces.append(text[start:limit])
            start = limit - _CUT_OVERLAP
    pieces.append(text[start:])
    return pieces
