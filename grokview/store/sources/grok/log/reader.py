"""Turns the lines of one span into entries, and goes on as the span grows."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from grokview.store.disk.lines import is_blank, read_lines
from grokview.store.disk.values import Json, as_dict, as_int, as_list, as_str
from grokview.store.model.conversation import TurnEnd
from grokview.store.model.entries import FINISHED, EntryKind, Image, SubagentRun
from grokview.store.model.progress import Slices, finish
from grokview.store.model.reasons import UNTAGGED, reason_of_wake_up
from grokview.store.sources.grok.entries import GrokCall, GrokEntry
from grokview.store.sources.grok.log.decoded import NOTHING_DECODED, DecodedLog
from grokview.store.sources.grok.log.events import EventReader, plan_entry
from grokview.store.sources.grok.log.index import damage_message
from grokview.store.sources.grok.log.own_hook import is_ours_around_a_call
from grokview.store.sources.grok.log.records import (
    IMPORTED_FIELD,
    PROTOCOL_KINDS,
    Record,
    RecordKind,
    can_split_message,
    read_record,
    subagent_id_of,
)
from grokview.store.sources.grok.log.reminders import REMINDING_KINDS, Reminders
from grokview.store.sources.grok.log.repeated_ids import entry_for
from grokview.store.sources.grok.log.spans import Range, Span
from grokview.store.sources.grok.log.tools import patch_call
from grokview.store.sources.grok.wrappers import is_all_injected, typed_text

_SLICE_BYTES = 1 << 17
_LONGEST_COUNTER = 11  # digits, in an event id
_CALL_KINDS: tuple[RecordKind, ...] = ("tool_call", "tool_call_update")
_MESSAGE_KINDS: dict[RecordKind, EntryKind] = {
    "agent_message_chunk": "assistant",
    "agent_thought_chunk": "reasoning",
}


_Moment = tuple[int, int]  # the time, then grok's count of events: sorts in order of happening


class _UserRun(NamedTuple):
    """A user's message that the next chunk may continue."""

    entry: GrokEntry
    marks: object  # what the chunks of one message have in common
    is_indexed: bool


def read_span(log: Path, span: Span) -> list[GrokEntry]:
    """Return all the entries that the log has for a span."""
    reader = SpanReader(log, span)
    finish(reader.read())
    return reader.entries


class SpanReader:
    """Reads a span into `entries`, leaving out the lines before the offset `start`."""

    def __init__(
        self, log: Path, span: Span, start: int = 0, decoded: DecodedLog = NOTHING_DECODED
    ) -> None:
        self.entries: list[GrokEntry] = []
        self.calls: dict[str, list[GrokEntry]] = {}  # by call id, which may repeat
        self.prompt_id = ""
        self.finished_ms = 0  # when its turn ended
        self.end: TurnEnd | None = None
        self.was_hooked = False  # by our own hook
        self.imported_edits: list[object] = []
        self._log = log
        self._span = span
        self._decoded = decoded
        self._read_to = start
        self._is_from_top = start <= span.start
        self._chunks: dict[GrokEntry, list[str]] = {}  # text that is not yet in its entry
        self._run: _UserRun | None = None
        self._reminders = Reminders()
        self._events = EventReader(span)
        self._last_turn_end = -1  # an offset
        # grok writes its own kinds of record early at times, so these entries may be out of order.
        self._moments: dict[GrokEntry, _Moment] = {}

    def unread_bytes(self) -> int:
        return sum(end - start for start, end in self._unread())

    def read(self) -> Slices:
        """Take in whatever the span has gained."""
        unread = list(self._unread())
        total = sum(last - first for first, last in unread)
        done = 0
        pause_at = _SLICE_BYTES
        for first, last in unread:
            try:
                lines = self._decoded.lines(first, last) or read_lines(self._log, first, last)
                for start, end, line in lines:
                    if start < self._read_to:
                        continue  # another caller read on while this one was paused
                    self._read_to = end
                    self._take(start, line)
                    done += end - start
                    if done >= pause_at:
                        pause_at = done + _SLICE_BYTES
                        yield min(1.0, done / total)
            except OSError:
                pass  # the index reports a log that has gone
            self._read_to = max(self._read_to, last)
        for entry, chunks in self._chunks.items():
            entry.text += "".join(chunks)
            entry.revision += 1
        self._chunks.clear()

    def _unread(self) -> Iterator[Range]:
        """Yield the parts of the log that are the span's and have not been read."""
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
        record = self._decoded.records.get(offset) or read_record(line)
        if record is None:
            if not is_blank(line):
                self._run = None
                self._add(GrokEntry("warning", damage_message(offset, line)), offset, None)
            return
        kind = record.kind
        if kind == "user_message_chunk":
            self._take_user_chunk(offset, record)
            return
        if self._run and not can_split_message(kind, self._run.is_indexed):
            self._run = None
        if kind in _CALL_KINDS:
            self._take_tool_line(offset, record)
        elif kind in _MESSAGE_KINDS:
            self._take_message_chunk(offset, record)
        else:
            self._take_other(offset, record)

    def _take_other(self, offset: int, record: Record) -> None:
        """Take a record that is neither a message nor about a call."""
        if record.kind == "subagent_finished":
            self._take_subagent_finished(offset, record)
        else:
            self._take_event(offset, record)
        if record.kind in REMINDING_KINDS:
            self._reminders.take(record)
        if record.kind == "turn_completed":
            self._last_turn_end = offset
            self.imported_edits += as_list(record.meta.get(IMPORTED_FIELD))
            self._name_wake_up(as_str(record.update.get("prompt_id")))
            self.prompt_id = self.prompt_id or as_str(record.update.get("prompt_id"))
            self.finished_ms = self.finished_ms or record.time_ms
            self.end = self.end or TurnEnd(offset, self._elapsed_ms(record))

    def _elapsed_ms(self, end: Record) -> int | None:
        """Older groks do not log it, and then it is the time since the prompt."""
        logged = as_int(end.update.get("elapsed_ms"))
        if logged is not None and logged >= 0:
            return logged
        began_ms = self._span.time_ms
        was_killed = end.update.get("stop_reason") == "interrupted"  # logged at the next start
        return end.time_ms - began_ms if 0 < began_ms < end.time_ms and not was_killed else None

    def _take_event(self, offset: int, record: Record) -> None:
        if record.kind == "hook_execution" and not self.was_hooked:
            self.was_hooked = is_ours_around_a_call(record.update)
        entry = self._events.entry(record)
        if entry is None:
            return
        if entry.kind == "interruption" and self.entries and _is_retold(self.entries[-1], entry):
            self.entries.pop()
        self._add(entry, offset, record)

    def _add(self, entry: GrokEntry, offset: int, record: Record | None) -> GrokEntry:
        """Put a new entry in its place among the others, and return it."""
        entry.position = offset
        entry.key = str(offset)
        entry.prompt_index = self._span.turn
        place = len(self.entries)
        if record:
            entry.time_ms = record.time_ms
            entry.response = as_int(record.meta.get("streamStartMs"))
            if record.kind in PROTOCOL_KINDS:
                place = self._place_of(record)
            else:
                self._moments[entry] = _moment(record)
        self.entries.insert(place, entry)
        return entry

    def _place_of(self, record: Record) -> int:
        """Return where a record goes: last, but ahead of grok's own that happened after it."""
        place = len(self.entries)
        while place and self._moments and record.time_ms:
            previous = self.entries[place - 1]
            if previous not in self._moments or self._moments[previous] <= _moment(record):
                break
            place -= 1
        return place

    def _take_user_chunk(self, offset: int, record: Record) -> None:
        flags = as_dict(record.update.get("_meta"))
        block = as_dict(record.update.get("content"))
        notes = as_dict(block.get("_meta"))
        marks = (flags.get("promptIndex"), flags.get("hostTurn"), notes.get("bash_command"))
        if self._run is None or self._run.marks != marks:
            entry = self._add(GrokEntry("user"), offset, record)
            entry.starts_turn = offset == self._span.start and self._span.is_prompt
            entry.is_from_host = flags.get("hostTurn") is True
            entry.synthetic_reason = _reason(entry, flags, block)
            self._run = _UserRun(entry, marks, is_indexed="promptIndex" in flags)
        entry = self._run.entry
        entry.blocks += (block,)
        entry.revision += 1
        if block.get("type") == "image":
            media_type = as_str(block.get("mimeType"))
            entry.images.append(Image.of_base64(media_type, as_str(block.get("data"))))
            return
        text = as_str(notes.get("displayText")) or _block_text(block)
        if entry.synthetic_reason != UNTAGGED:
            text = typed_text(text) or text
        if entry.text and text:
            entry.text += " "  # as grok joins them
        entry.text += text

    def _name_wake_up(self, prompt_id: str) -> None:
        """Say why grok sent the span's prompt itself, which only the turn's last record tells."""
        if not self.entries or self.entries[0].synthetic_reason != UNTAGGED:
            return
        reason = reason_of_wake_up(prompt_id)
        if reason:
            prompt = self.entries[0]
            prompt.synthetic_reason = reason
            prompt.revision += 1

    def _take_message_chunk(self, offset: int, record: Record) -> None:
        kind = _MESSAGE_KINDS[record.kind]
        place = self._place_of(record)
        entry = self.entries[place - 1] if place else None
        response = as_int(record.meta.get("streamStartMs"))
        if entry is None or entry.kind != kind or entry.response != response:
            entry = self._add(GrokEntry(kind), offset, record)
            entry.is_from_host = self._is_from_host(record)
        content = record.update.get("content")
        self._chunks.setdefault(entry, []).append(as_str(content) or _block_text(as_dict(content)))

    def _is_from_host(self, message: Record) -> bool:
        """Whether grok itself wrote a reply. It does not flag its answer to `/goal resume`."""
        if as_dict(message.update.get("_meta")).get("hostTurn") is True:
            return True
        text = as_str(as_dict(message.update.get("content")).get("text"))
        return self._last_turn_end >= 0 and text.startswith("Goal resumed.")

    def _take_tool_line(self, offset: int, record: Record) -> None:
        entry = self._call_entry(offset, record)
        call = entry.tool
        assert call
        update = record.update
        if record.kind == "tool_call":
            entry.is_declared = True
            self.prompt_id = self.prompt_id or as_str(record.meta.get("promptId"))
        elif not entry.variant and "rawInput" in update:
            entry.variant = as_str(as_dict(update["rawInput"]).get("variant"))
        patch_call(call, update)
        if call.status in FINISHED and not call.finished_at:
            call.finished_at = offset
            call.finished_ms = record.time_ms
            self._reminders.take_finished(call)
            self._take_result(entry, offset, record)
        entry.revision += 1

    def _take_result(self, entry: GrokEntry, offset: int, record: Record) -> None:
        """Note the task that a call left running, or add the plan that it proposed."""
        raw = as_dict(record.update.get("rawOutput"))
        if raw.get("type") in ("BackgroundTaskStarted", "Monitor"):
            entry.task_id = as_str(raw.get("task_id") or raw.get("taskId"))
        if "PlanReady" in raw and (plan := plan_entry(record.update)):
            self._add(plan, offset, record)
            plan.key += "plan"  # the call's own entry may begin at this line too

    def _call_entry(self, offset: int, record: Record) -> GrokEntry:
        """Return the entry of the call that a line is about. Add one if the call is new."""
        call_id = as_str(record.update.get("toolCallId"))
        namesakes = self.calls.setdefault(call_id, [])
        if namesakes and record.kind == "tool_call_update":
            return entry_for(namesakes, record.update)
        if namesakes and not namesakes[-1].is_declared and self._is_from_top:
            return namesakes[-1]  # its update came first
        entry = self._add(GrokEntry("tool", tool=GrokCall(call_id, log=self._log)), offset, record)
        namesakes.append(entry)
        return entry

    def _take_subagent_finished(self, offset: int, record: Record) -> None:
        """Give a subagent's row its end. An end that comes after the turn gets its own row too."""
        update = record.update
        child = subagent_id_of(update)
        is_in_its_turn = False
        for entry in self.entries:
            if entry.subagent and entry.subagent.session_id == child:
                is_in_its_turn = entry.position > self._last_turn_end
                entry.text = as_str(update.get("output")) or as_str(update.get("error"))
                entry.subagent = SubagentRun(child, as_str(update.get("status")))
                entry.revision += 1
        if not is_in_its_turn:
            self._take_event(offset, record)


def _is_retold(earlier: GrokEntry, end: GrokEntry) -> bool:
    """Whether a turn's end only says again what the failed request before it said."""
    is_failure = earlier.is_trouble and end.label == "error"
    return is_failure and bool(earlier.text) and end.text.endswith(earlier.text)


def _reason(entry: GrokEntry, flags: Json, block: Json) -> str | None:
    """Return the `synthetic_reason` of a user entry, going by its first chunk."""
    if "bash_command" in as_dict(block.get("_meta")):
        return "direct_bash"
    if flags.get("hideFromScrollback") is True or is_all_injected(as_str(block.get("text"))):
        return UNTAGGED
    if entry.starts_turn or entry.is_from_host:
        return None
    return "interjection"


def _block_text(block: Json) -> str:
    """Return a content block's text or, if it has none, a label in brackets."""
    text = block.get("text")
    if isinstance(text, str):
        return text
    name = as_str(block.get("uri") or as_dict(block.get("resource")).get("uri"))
    if block.get("type") in ("text", None):
        return "[unreadable text]"
    noun = "link" if block.get("type") == "resource_link" else block.get("type")
    return f"[{noun} {name}".rstrip() + "]"


def _moment(record: Record) -> _Moment:
    _, _, counter = as_str(record.meta.get("eventId")).rpartition("-")
    if counter.isdecimal() and len(counter) <= _LONGEST_COUNTER:
        return record.time_ms, int(counter)
    return record.time_ms, 0
