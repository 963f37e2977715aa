"""The searchable text of another tool's session: all that was said, and nothing injected."""

import zlib
from collections.abc import Iterator

import msgspec

from grokview.store.model.output_file import BLOCK_BYTES
from grokview.store.model.search import Batch, Bookmark, Document
from grokview.store.sources.foreign.conversation import ForeignConversation
from grokview.store.sources.foreign.entries import ForeignCall, ForeignEntry
from grokview.store.sources.foreign.reader import Reader
from grokview.store.sources.foreign.spans import Span
from grokview.store.sources.said import (
    asked_text,
    call_document,
    output_text,
    said_document,
    without_colours,
)

_BATCH_BYTES = 1 << 21


class _Indexed(msgspec.Struct, array_like=True):
    """A span as it was when it was indexed."""

    size: int
    revision: int
    prompt_index: int | None
    checksum: int  # of its first line, by which a rewritten file is noticed
    documents: int

    def has_same_entries(self, other: "_Indexed") -> bool:
        is_as_long = self.size == other.size and self.revision == other.revision
        return is_as_long and self.prompt_index == other.prompt_index


def read_batches(conversation: ForeignConversation, cursor: bytes | None) -> Iterator[Batch]:
    """Yield the documents of each span that has changed since a cursor."""
    for _ in conversation.refresh():
        yield Batch([], 0.0)
    spans = conversation.reader.spans
    now = {span.position: _as_indexed(conversation.reader, span) for span in spans}
    before = _still_good(cursor, now)
    if not before:
        yield Batch([], 0.0, restart=True)
    documents: list[Document] = []
    batch_bytes = 0
    for done, span in enumerate(spans):
        old = before.get(span.position)
        new = now[span.position]
        if old and old.has_same_entries(new):
            new.documents = old.documents
            continue
        for document in _numbered(_documents(conversation, span), span, old):
            new.documents += 1
            documents.append(document)
            batch_bytes += len(document.text)
            if batch_bytes > _BATCH_BYTES:
                yield Batch(documents, done / len(spans))
                documents = []
                batch_bytes = 0
    abandoned = [place for span in spans if span.branch is not None for place in span.ranges]
    yield Batch(documents, 1.0, bookmark=Bookmark(msgspec.msgpack.encode(now), sorted(abandoned)))


def _as_indexed(reader: Reader, span: Span) -> _Indexed:
    try:
        _, _, first_line = next(reader.lines(*span.ranges[0]))
    except (OSError, IndexError, StopIteration):
        first_line = None
    checksum = zlib.crc32(first_line or b"")
    return _Indexed(span.size, span.revision, span.prompt_index, checksum, documents=0)


def _still_good(cursor: bytes | None, now: dict[int, _Indexed]) -> dict[int, _Indexed]:
    """Return the spans that a cursor has; none if the session has done more than grow since."""
    try:
        before = msgspec.msgpack.decode(cursor or b"", type=dict[int, _Indexed])
    except msgspec.DecodeError:
        return {}
    for position, old in before.items():
        new = now.get(position)
        if new is None or new.size < old.size or new.checksum != old.checksum:
            return {}
    return before


def _numbered(
    documents: Iterator[Document], span: Span, old: _Indexed | None
) -> Iterator[Document]:
    """Key them so as to replace all of the span's earlier ones, of which there may be more."""
    count = 0
    for document in documents:
        yield document._replace(key=f"{span.position}#{count}")
        count += 1
    for number in range(count, old.documents if old else 0):
        yield Document(f"{span.position}#{number}", "output", "")


def _documents(conversation: ForeignConversation, span: Span) -> Iterator[Document]:
    for entry in conversation.entries(span):
        if entry.tool is not None:
            text = f"{asked_text(entry.tool, with_added=True)}\n{output_text(entry.tool)}"
            yield call_document(entry, entry.tool, text)
            yield from _saved_output(entry, entry.tool)
        elif document := said_document(entry):
            yield document


def _saved_output(entry: ForeignEntry, call: ForeignCall) -> Iterator[Document]:
    file = call.output_file()
    if file is None:
        return
    for start in range(0, file.size, BLOCK_BYTES):
        text = without_colours(file.text(start, start + BLOCK_BYTES))
        yield Document(entry.key, "output", text, entry.position, entry.prompt_index)
