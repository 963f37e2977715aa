"""The searchable text of a grok session: all that was said, and nothing that was injected."""

import contextlib
import os
from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path

import msgspec

from grokview.store.disk.values import as_dict, as_index, as_str
from grokview.store.model.progress import finish
from grokview.store.model.search import Batch, Bookmark, Document
from grokview.store.sources.grok.chat.reading import load_chat
from grokview.store.sources.grok.entries import GrokCall, GrokEntry
from grokview.store.sources.grok.layout import CHAT, LOG
from grokview.store.sources.grok.log.decoded import DecodedLog
from grokview.store.sources.grok.log.index import LogIndex, ScanState
from grokview.store.sources.grok.log.reader import SpanReader
from grokview.store.sources.grok.log.records import read_record
from grokview.store.sources.grok.log.spans import Span
from grokview.store.sources.grok.search_output import IndexedFile, OutputIndexer
from grokview.store.sources.grok.timeline.from_chat import entries_of_items
from grokview.store.sources.grok.wrappers import is_all_injected, typed_text
from grokview.store.sources.said import (
    FIELDS,
    asked_text,
    call_document,
    output_text,
    said_document,
)

_BATCH_BYTES = 1 << 21
_SKIM_BYTES = 1 << 22


class _Cursor(msgspec.Struct):
    """Where a reading ended. The search index stores it."""

    scan: ScanState
    resume_at: int  # the end of the log, or the start of a message that may yet grow
    growing: list[IndexedFile]


def skim_prompts(directory: Path) -> Iterator[Document]:
    """Yield the prompts near the log's end, numbered as stored, which is all but always right."""
    tail = b""
    tail_offset = 0
    with contextlib.suppress(OSError), open(directory / LOG, "rb", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        tail_offset = file.seek(max(0, size - _SKIM_BYTES))
        tail = file.readall()
    for start, line in _lines_with(b'"user_message_chunk"', tail):
        record = read_record(line)
        if record is None or record.kind != "user_message_chunk":
            continue
        flags = as_dict(record.update.get("_meta"))
        text = as_str(as_dict(record.update.get("content")).get("text"))
        if flags.get("hideFromScrollback") or is_all_injected(text):
            continue
        offset = tail_offset + start
        number = as_index(flags.get("promptIndex"))
        yield Document(str(offset), "prompt", typed_text(text), offset, number)


def _lines_with(wanted: bytes, data: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield each line that has these bytes, with its offset, without splitting the others."""
    found = data.find(wanted)
    while found >= 0:
        start = data.rfind(b"\n", 0, found) + 1
        newline = data.find(b"\n", found)
        end = len(data) if newline < 0 else newline + 1
        yield start, data[start:end]
        found = data.find(wanted, end)


def read_batches(directory: Path, stored_cursor: bytes | None) -> Iterator[Batch]:
    """Yield what a session has gained since a cursor; all of it if that is of no use."""
    index, start, growing = _resume(directory, stored_cursor)
    outputs = OutputIndexer(growing)
    if not start:
        yield Batch([], 0.0, restart=True)
    decoded = DecodedLog.of(index.path, start)
    for _ in index.scan(decoded):
        yield Batch([], 0.0)
    spans = index.outline.spans
    documents: list[Document] = []
    entries: list[GrokEntry] = []  # of the span that was read last
    batch_start = start
    for span in _spans_to_read(spans, start):
        reader = SpanReader(index.path, span, start, decoded)
        finish(reader.read())
        entries = reader.entries
        documents += _documents(entries)
        outputs.note(entries)
        if span.end - batch_start > _BATCH_BYTES:
            yield Batch(documents, span.end / index.size)
            documents = []
            batch_start = span.end
    for document in outputs.documents():
        yield Batch([document], 1.0)
    resume_at = index.size
    if entries and entries[-1].kind in FIELDS and spans[-1].is_open:
        resume_at = entries[-1].position
    if index.outline.in_run and index.outline.run_is_prompt:  # the prompt may have more chunks
        resume_at = spans[-1].start
    if not index.outline.prompt_count() and not index.outline.branches:  # the log is lost
        documents += _from_chat(directory)
        resume_at = 0
    abandoned = [(span.start, span.end) for span in spans if span.branch is not None]
    cursor = msgspec.msgpack.encode(_Cursor(index.state, resume_at, outputs.growing()))
    yield Batch(documents, 1.0, bookmark=Bookmark(cursor, abandoned))


def _resume(
    directory: Path, stored_cursor: bytes | None
) -> tuple[LogIndex, int, list[IndexedFile]]:
    """Return the index, the offset to go on from and the files to watch; or a fresh start."""
    try:
        cursor = msgspec.msgpack.decode(stored_cursor or b"", type=_Cursor)
    except msgspec.DecodeError:
        return LogIndex(directory), 0, []
    index = LogIndex(directory, cursor.scan)
    if index.is_rewritten():
        return LogIndex(directory), 0, []
    return index, cursor.resume_at, cursor.growing


def _spans_to_read(spans: list[Span], start: int) -> list[Span]:
    """Return the spans that may have lines at or after an offset."""
    first = max(0, bisect_right(spans, start, key=lambda span: span.start) - 1)
    earlier_with_late_lines = [span for span in spans[:first] if span.late]
    return earlier_with_late_lines + spans[first:]


def _from_chat(directory: Path) -> list[Document]:
    """Return the documents of the chat history, whose prompts are numbered by counting."""
    try:
        items, _ = load_chat(directory / CHAT)
    except OSError:
        return []
    entries = entries_of_items(items)
    number = None
    for entry in entries:
        if entry.kind == "user" and entry.synthetic_reason is None:
            number = 0 if number is None else number + 1
        entry.prompt_index = number
    return _documents(entries)


def _documents(entries: list[GrokEntry]) -> list[Document]:
    documents = []
    for entry in entries:
        if entry.tool is not None:
            documents += _call_documents(entry, entry.tool)
        elif document := said_document(entry):
            documents.append(document)
    return documents


def _call_documents(entry: GrokEntry, call: GrokCall) -> list[Document]:
    """Return one document for a whole call, or one for each half of a call that is not."""
    asked = asked_text(call)
    output = output_text(call)
    if call.result is not None and entry.is_declared:
        return [call_document(entry, call, f"{asked}\n{output}")]
    # The call is split between two readings. Each output replaces the one before it.
    documents = []
    if call.title or call.name:
        documents.append(call_document(entry, call, asked))
    if output:
        key = f"{entry.prompt_index}/{call.id}"
        documents.append(call_document(entry, call, output)._replace(key=key, tool=""))
    return documents
