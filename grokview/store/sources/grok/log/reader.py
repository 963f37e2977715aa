"""Turns the lines of one span into entries, and goes on as the span grows."""

from collections.abc import Iterator
from pathlib import Path

from grokview.store.disk.lines import is_blank, read_lines
from grokview.store.disk.values import Json, as_dict, as_int, as_str
from grokview.store.model.entries import EntryKind, Image, SubagentRun
from grokview.store.model.progress import Slices, finish
from grokview.store.model.reasons import UNTAGGED, reason_of_wake_up
from grokview.store.sources.grok.entries import GrokCall, GrokEntry
from grokview.store.sources.grok.log.events import event_entry
from grokview.store.sources.grok.log.index import damage_message
from grokview.store.sources.grok.log.records import PROTOCOL_KINDS, Record, read_record
from grokview.store.sources.grok.log.spans import Range, Span
from grokview.store.sources.grok.log.tools import FINISHED, patch_call
from grokview.store.sources.grok.wrappers import is_all_injected, typed_text

_STEP_BYTES = 1 << 17
_MESSAGE_KINDS: dict[str, EntryKind] = {
    "agent_message_chunk": "assistant",
    "agent_thought_chunk": "reasoning",
}


def read_span(log: Path, span: Span) -> list[GrokEntry]:
    reader = SpanReader(log, span)
    finish(reader.read())
    return reader.entries


class SpanReader:
    def __init__(self, log: Path, span: Span, start: int = 0) -> None:
        self.entries: list[GrokEntry] = []
        self._log, self._span = log, span
        self._read_to = start
        self.calls: dict[str, GrokEntry] = {}
        self._chunks: dict[GrokEntry, list[str]] = {}
        self._run: tuple[GrokEntry, object] | None = None
        self._order: dict[GrokEntry, tuple[int, int]] = {}  # of the entries that may have overtaken

    def unread_bytes(self) -> int:
        return sum(end - start for start, end in self._unread())

    def read(self) -> Slices:
        """Take in whatever the span has gained."""
        total, done, pause = self.unread_bytes(), 0, _STEP_BYTES
        for first, last in list(self._unread()):
            try:
                for start, end, line in read_lines(self._log, first, last):
                    if start < self._read_to:
                        continue  # another caller read on while this one was paused
                    self._read_to = end
                    self._take(start, line)
                    done += end - start
                    if done >= pause:
                        pause = done + _STEP_BYTES
                        yield min(1.0, done / total)
            except OSError:
                pass  # the index reports a log that has gone
            self._read_to = max(self._read_to, last)
        for entry, chunks in self._chunks.items():
            entry.text += "".join(chunks)
            entry.revision += 1
        self._chunks.clear()

    def _unread(self) -> Iterator[Range]:
        span = self._span
        start = max(self._read_to, span.start)
        for skip_start, skip_end in sorted(span.skipped):
            if skip_start > start:
                yield start, skip_start
            start = max(start, skip_end)
        if start < span.end:
            yield start, span.end
        for late_start, late_end in span.late:
            if late_end > self._read_to:
                yield max(late_start, self._read_to), late_end

    def _take(self, offset: int, line: bytes | None) -> None:
        record = read_record(line)
        if record is None:
            if not is_blank(line):
                self._run = None
                self._add(GrokEntry("warning", damage_message(offset, line)), offset, None)
            return
        if record.kind == "user_message_chunk":
            self._user_chunk(offset, record)
            return
        self._run = None
        if record.kind in ("tool_call", "tool_call_update"):
            self._tool_line(offset, record)
        elif record.kind in _MESSAGE_KINDS:
            self._message_chunk(offset, record)
        elif record.kind == "subagent_finished":
            self._subagent_finished(record.update)
        elif entry := event_entry(record):
            self._add(entry, offset, record)
        if record.kind == "turn_completed":
            self._name_wake_up(as_str(record.update.get("prompt_id")))

    def _add(self, entry: GrokEntry, offset: int, record: Record | None) -> GrokEntry:
        entry.position, entry.key, entry.prompt_index = offset, str(offset), self._span.turn
        place = len(self.entries)
        if record:
            entry.time_ms, entry.response = record.time_ms, as_int(record.meta.get("streamStartMs"))
            if record.kind in PROTOCOL_KINDS:
                place = self._place_of(record)
            else:
                self._order[entry] = _moment(record)
        self.entries.insert(place, entry)
        return entry

    def _place_of(self, record: Record) -> int:
        """Before any of grok's own lines that happened later but were written sooner."""
        place = len(self.entries)
        while place and record.time_ms and self.entries[place - 1] in self._order:
            if self._order[self.entries[place - 1]] <= _moment(record):
                break
            place -= 1
        return place

    def _user_chunk(self, offset: int, record: Record) -> None:
        flags = as_dict(record.update.get("_meta"))
        block = as_dict(record.update.get("content"))
        notes = as_dict(block.get("_meta"))
        run = (flags.get("promptIndex"), flags.get("hostTurn"), notes.get("bash_command"))
        if self._run is None or self._run[1] != run:
            entry = self._add(GrokEntry("user"), offset, record)
            entry.starts_turn = offset == self._span.start and self._span.is_prompt
            entry.is_from_host = flags.get("hostTurn") is True
            entry.synthetic_reason = self._reason(entry, flags, block)
            self._run = entry, run
        entry = self._run[0]
        entry.blocks += (block,)
        entry.revision += 1
        if block.get("type") == "image":
            media_type, data = as_str(block.get("mimeType")), as_str(block.get("data"))
            entry.images.append(Image.of_base64(media_type, data))
            return
        text = as_str(notes.get("displayText")) or _block_text(block)
        if entry.synthetic_reason != UNTAGGED:
            text = typed_text(text) or text
        entry.text += f" {text}" if entry.text and text else text  # as grok joins them

    def _reason(self, entry: GrokEntry, flags: Json, block: Json) -> str | None:
        if "bash_command" in as_dict(block.get("_meta")):
            return "direct_bash"
        if flags.get("hideFromScrollback") is True or is_all_injected(as_str(block.get("text"))):
            return UNTAGGED
        return None if entry.starts_turn or entry.is_from_host else "interjection"

    def _name_wake_up(self, prompt_id: str) -> None:
        for entry in self.entries[:1]:
            if entry.synthetic_reason == UNTAGGED and (reason := reason_of_wake_up(prompt_id)):
                entry.synthetic_reason = reason
                entry.revision += 1

    def _message_chunk(self, offset: int, record: Record) -> None:
        kind = _MESSAGE_KINDS[record.kind]
        place = self._place_of(record)
        entry = self.entries[place - 1] if place else None
        response = as_int(record.meta.get("streamStartMs"))
        if entry is None or entry.kind != kind or entry.response != response:
            entry = self._add(GrokEntry(kind), offset, record)
            entry.is_from_host = as_dict(record.update.get("_meta")).get("hostTurn") is True
        content = record.update.get("content")
        self._chunks.setdefault(entry, []).append(as_str(content) or _block_text(as_dict(content)))

    def _tool_line(self, offset: int, record: Record) -> None:
        call_id = as_str(record.update.get("toolCallId"))
        entry = self.calls.get(call_id)
        if entry is None or (record.kind == "tool_call" and entry.is_declared):
            entry = self._add(GrokEntry("tool", tool=GrokCall(call_id)), offset, record)
            self.calls[call_id] = entry
        assert entry.tool
        if record.kind == "tool_call":
            entry.is_declared = True
        patch_call(entry.tool, record.update)
        if entry.tool.status in FINISHED and not entry.tool.finished_at:
            entry.tool.finished_at, entry.tool.finished_ms = offset, record.time_ms
        entry.revision += 1

    def _subagent_finished(self, update: Json) -> None:
        child = as_str(update.get("child_session_id") or update.get("subagent_id"))
        for entry in self.entries:
            if entry.subagent and entry.subagent.session_id == child:
                entry.text = as_str(update.get("output"))
                entry.subagent = SubagentRun(child, as_str(update.get("status")))
                entry.revision += 1


def _block_text(block: Json) -> str:
    if isinstance(text := block.get("text"), str):
        return text
    name = as_str(block.get("uri") or as_dict(block.get("resource")).get("uri"))
    if block.get("type") in ("text", None):
        return "[unreadable text]"
    return f"[{block.get('type')} {name}".rstrip() + "]"


def _moment(record: Record) -> tuple[int, int]:
    counter = as_str(record.meta.get("eventId")).rpartition("-")[2]
    return record.time_ms, int(counter) if counter.isdecimal() and len(counter) < 12 else 0
