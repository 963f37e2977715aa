"""The searchable text of a grok session: all that was said, and nothing that was injected."""

import contextlib
import re
from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path

import msgspec

from grokview.store.disk.values import as_dict, as_index, as_str
from grokview.store.model.progress import finish
from grokview.store.model.reasons import is_injected
from grokview.store.model.search import Batch, Bookmark, Document, Field
from grokview.store.sources.grok.chat.reading import load_chat
from grokview.store.sources.grok.entries import GrokEntry
from grokview.store.sources.grok.layout import CHAT, LOG
from grokview.store.sources.grok.log.index import LogIndex, ScanState
from grokview.store.sources.grok.log.reader import SpanReader
from grokview.store.sources.grok.log.records import read_record
from grokview.store.sources.grok.timeline.from_chat import entries_of_items
from grokview.store.sources.grok.wrappers import is_all_injected, typed_text

_BATCH_BYTES = 1 << 21
_SKIM_BYTES = 1 << 22
_COLOUR = re.compile(r"\x1b\[[0-9;:?]*[A-Za-z]")
_FIELDS: dict[str, Field] = {"user": "prompt", "assistant": "reply", "reasoning": "reply"}


class _Cursor(msgspec.Struct):
    scan: ScanState
    resume_at: int  # the end of the log, or the start of a message that may yet grow


def skim_prompts(directory: Path) -> Iterator[Document]:
    """From the end of the log only, and numbered as stored, which is all but always right."""
    data, base = b"", 0
    with contextlib.suppress(OSError), open(directory / LOG, "rb", buffering=0) as file:
        base = file.seek(max(0, file.seek(0, 2) - _SKIM_BYTES))
        data = file.readall()
    end = 0
    while (found := data.find(b'"user_message_chunk"', end)) >= 0:
        start, end = data.rfind(b"\n", 0, found) + 1, data.find(b"\n", found) + 1 or len(data)
        record = read_record(data[start:end])
        if record and record.kind == "user_message_chunk":
            flags = as_dict(record.update.get("_meta"))
            text = as_str(as_dict(record.update.get("content")).get("text"))
            if not flags.get("hideFromScrollback") and not is_all_injected(text):
                number = as_index(flags.get("promptIndex"))
                yield Document(str(base + start), "prompt", typed_text(text), base + start, number)


def read_batches(directory: Path, stored_cursor: bytes | None) -> Iterator[Batch]:
    cursor = _Cursor(ScanState(), 0)
    with contextlib.suppress(msgspec.DecodeError):
        cursor = msgspec.msgpack.decode(stored_cursor or b"", type=_Cursor)
    index = LogIndex(directory, cursor.scan)
    if index.is_rewritten():
        index, cursor.resume_at = LogIndex(directory), 0
    if not cursor.resume_at:
        yield Batch([], 0.0, restart=True)
    for _ in index.scan():
        yield Batch([], 0.0)
    spans, documents, entries = index.outline.spans, [], []
    batch_start = start = cursor.resume_at
    first = max(0, bisect_right(spans, start, key=lambda span: span.start) - 1)
    for span in [span for span in spans[:first] if span.late] + spans[first:]:
        reader = SpanReader(index.path, span, start)
        finish(reader.read())
        entries = reader.entries
        documents += [document for entry in entries for document in _documents(entry)]
        if span.end - batch_start > _BATCH_BYTES:
            yield Batch(documents, span.end / index.size)
            documents, batch_start = [], span.end
    resume_at = index.size
    if entries and entries[-1].kind in _FIELDS and spans[-1].is_open:
        resume_at = entries[-1].position
    if not index.outline.prompt_count() and not index.outline.branches:
        documents, resume_at = documents + _from_chat(directory), 0
    abandoned = [(span.start, span.end) for span in spans if span.branch is not None]
    encoded = msgspec.msgpack.encode(_Cursor(index.state, resume_at))
    yield Batch(documents, 1.0, bookmark=Bookmark(encoded, abandoned))


def _from_chat(directory: Path) -> list[Document]:
    try:
        entries = entries_of_items(load_chat(directory / CHAT)[0])
    except OSError:
        return []
    number = None
    for entry in entries:
        if entry.kind == "user" and entry.synthetic_reason is None:
            number = 0 if number is None else number + 1
        entry.prompt_index = number
    return [document for entry in entries for document in _documents(entry)]


def _documents(entry: GrokEntry) -> Iterator[Document]:
    place = entry.position, entry.prompt_index
    call = entry.tool
    if call is None:
        if entry.kind in _FIELDS and entry.text and not is_injected(entry.synthetic_reason):
            yield Document(entry.key, _FIELDS[entry.kind], entry.text, *place)
        return
    arguments = [value for value in as_dict(call.arguments).values() if isinstance(value, str)]
    removed = [diff.old for diff in call.diffs if diff.old not in arguments]
    asked = "\n".join([call.heading, *(a for a in arguments if a not in call.heading), *removed])
    files = (*call.paths, *(diff.path for diff in call.diffs))
    tool = f"{call.name} {call.kind}".strip()
    output = "" if call.diffs and call.status == "completed" else _COLOUR.sub("", call.output)
    if call.result is not None and entry.is_declared:
        yield Document(entry.key, "output", f"{asked}\n{output}", *place, tool, files)
        return
    # The call is split between two readings. Each output replaces the one before it.
    if call.title or call.name:
        yield Document(entry.key, "output", asked, *place, tool, files)
    if output:
        yield Document(f"{entry.prompt_index}/{call.id}", "output", output, *place, "", files)
