"""Scans the log into its outline, quickly, and goes on from where it stopped."""

import os
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field

from grokview.store.disk.lines import DECODE_ERRORS, ReadMark, fault, is_blank, read_lines
from grokview.store.disk.values import as_dict, as_index, as_int, as_str
from grokview.store.model.errors import describe
from grokview.store.model.progress import Progress, Slices, finish, unreported
from grokview.store.sources.grok.layout import LOG
from grokview.store.sources.grok.log.outline import Outline
from grokview.store.sources.grok.log.records import Record, read_record
from grokview.store.sources.grok.log.spans import Damage, Range, Span

_STEP_BYTES = 1 << 19
_LARGE_UPDATE = 2048
_MOST_DAMAGE = 1000


class _Update(Struct, gc=False):
    kind: str = field(name="sessionUpdate")
    call_id: str | None = field(name="toolCallId", default=None)
    status: Any = None
    tool_kind: Any = field(name="kind", default=None)


class _Meta(Struct, gc=False):
    tokens: Any = field(name="totalTokens", default=None)


class _Params(Struct, gc=False):
    update: _Update
    meta: _Meta | None = field(name="_meta", default=None)


class _Line(Struct, gc=False):
    """The few fields that every line is read for. The decoder skips the rest unbuilt."""

    params: _Params


class _UpdateFields(Struct):
    update: dict[str, msgspec.Raw] = {}
    params: "_UpdateFields | None" = None


_skim = msgspec.json.Decoder(_Line).decode
_skim_fields = msgspec.json.Decoder(_UpdateFields).decode

_OUTLINE_STEPS = {
    "user_message_chunk": Outline.user_chunk,
    "turn_completed": Outline.turn_completed,
    "compaction_checkpoint": Outline.compaction,
    "auto_compact_completed": Outline.compaction_completed,
    "subagent_spawned": Outline.subagent_spawned,
    "rewind_marker": Outline.marker,
}


class _OpenCall(Struct):
    span: int
    last_update: Range | None = None
    last_fields: frozenset[str] = frozenset()


class ScanState(Struct):
    """All that a scan has learned, in a form that can be stored and resumed."""

    outline: Outline = field(default_factory=Outline)
    mark: ReadMark = field(default_factory=ReadMark)
    line_count: int = 0
    damage: list[Damage] = []
    open_calls: dict[str, _OpenCall] = {}


class LogIndex:
    def __init__(self, directory: Path, state: ScanState | None = None) -> None:
        self.path = directory / LOG
        self.state = state or ScanState()
        self.torn_tail = False
        self.read_error: str | None = None

    @classmethod
    def of(cls, directory: Path, progress: Progress = unreported) -> "LogIndex":
        index = cls(directory)
        finish(index.scan(), progress)
        return index

    @classmethod
    def of_tail(cls, directory: Path, length: int) -> "LogIndex":
        """A provisional index of the last `length` bytes, to show while a full scan runs."""
        index = cls(directory)
        try:
            start = max(0, index.path.stat().st_size - length)
            if start:
                index.outline.provisional = True
                index.state.mark.move(index.path, next(read_lines(index.path, start - 1))[1])
        except (OSError, StopIteration):
            pass  # the scan reports it
        finish(index.scan())
        return index

    @property
    def outline(self) -> Outline:
        return self.state.outline

    @property
    def size(self) -> int:
        return self.state.mark.offset

    def is_rewritten(self) -> bool:
        """Whether the log was replaced or cut short, so that this index is of no more use."""
        return not self.state.mark.holds(self.path)

    def scan(self) -> Slices:
        """Take in the lines that have been appended."""
        self.torn_tail, self.read_error = False, None
        done = first = self.size
        pause = done + _STEP_BYTES
        try:
            size = os.stat(self.path).st_size
            for start, end, line in read_lines(self.path, done, size):
                if not self._take(start, end, line):
                    self.torn_tail = True
                    break
                done = end
                if done >= pause:
                    pause = done + _STEP_BYTES
                    self.state.mark.move(self.path, done)
                    yield min(1.0, (done - first) / (size - first))
        except FileNotFoundError:
            pass
        except OSError as error:
            self.read_error = describe(error)
        if done != self.size:
            self.state.mark.move(self.path, done)

    def warnings(self, still_growing: bool = False) -> list[str]:
        found = [damage.message for damage in self.state.damage]
        if len(found) == _MOST_DAMAGE:
            found.append(f"{LOG} may have more damaged lines than these.")
        if self.torn_tail and not still_growing:
            found.append(f"The last line of {LOG} is half-written, and was skipped.")
        if self.read_error:
            found.append(f"Cannot read {self.read_error}.")
        return found

    def _take(self, start: int, end: int, line: bytes | None) -> bool:
        """Note one line. False means that its writer has not finished it."""
        state, outline = self.state, self.state.outline
        record = None
        try:
            params = _skim(line or b"").params
        except DECODE_ERRORS:
            record = read_record(line)
            if record is None:
                return self._take_unreadable(start, end, line)
            params = _skimmed(record)
        update = params.update
        if step := _OUTLINE_STEPS.get(update.kind):
            record = record or read_record(line)
            if record is None:
                return self._take_unreadable(start, end, line)
            step(outline, start, record)
            self._check_numbers(start, record)
        state.line_count += 1
        if update.kind != "user_message_chunk":
            outline.in_run = False
        if update.kind == "rewind_marker":
            return True
        span = outline.current(start)
        span.end = end
        if params.meta and params.meta.tokens:
            span.context_tokens = as_int(params.meta.tokens)
        if update.call_id and line:
            self._take_call(span, (start, end), line, update.call_id, update)
        return True

    def _check_numbers(self, offset: int, record: Record) -> None:
        """grok passes over a number of the wrong type, and so do we, but not in silence."""
        index = as_dict(record.update.get("_meta")).get("promptIndex")
        for value in (index, record.update.get("target_prompt_index")):
            if (
                value is not None
                and as_index(value) is None
                and len(self.state.damage) < _MOST_DAMAGE
            ):
                message = (
                    f"The line at byte {offset} of {LOG} has a prompt number that is no number."
                )
                self.state.damage.append(Damage(offset, message))

    def _take_unreadable(self, start: int, end: int, line: bytes | None) -> bool:
        if line is not None and not line.endswith(b"\n"):
            return is_blank(line)
        if not is_blank(line):
            self.state.line_count += 1
            self.outline.in_run = False
            self.outline.current(start).end = end
            if len(self.state.damage) < _MOST_DAMAGE:
                self.state.damage.append(Damage(start, damage_message(start, line)))
        return True

    def _take_call(self, span: Span, at: Range, line: bytes, call_id: str, update: _Update) -> None:
        calls = self.state.open_calls
        call = calls.get(call_id)
        if call is None or update.kind == "tool_call":
            call = calls[call_id] = _OpenCall(span.position)
        finished = update.status in ("completed", "failed")
        if finished:
            del calls[call_id]
        owner = self.outline.spans[call.span]
        if update.tool_kind in ("edit", "delete"):
            owner.edits += 1
        if owner is not span:
            _add_range(owner.late, at)
            _add_range(span.skipped, at)
        elif update.kind != "tool_call" and len(line) > _LARGE_UPDATE and not finished:
            # A command's updates can each repeat all its output; readers need only the last.
            fields = _field_names(line)
            if call.last_update and call.last_fields and call.last_fields <= fields:
                _add_range(span.skipped, call.last_update)
            call.last_update, call.last_fields = at, fields


def damage_message(offset: int, line: bytes | None) -> str:
    return f"The line at byte {offset} of {LOG} {fault(line)}, and was skipped."


def _skimmed(record: Record) -> _Params:
    update = record.update
    call_id = as_str(update.get("toolCallId"))
    fields = _Update(record.kind, call_id, update.get("status"), update.get("kind"))
    return _Params(fields, _Meta(record.meta.get("totalTokens")))


def _field_names(line: bytes) -> frozenset[str]:
    try:
        fields = _skim_fields(line)
    except DECODE_ERRORS:
        return frozenset()
    update = (fields.params or fields).update
    return frozenset(name for name, raw in update.items() if len(raw) > 4 or bytes(raw) != b"null")


def _add_range(ranges: list[Range], added: Range) -> None:
    if ranges and ranges[-1][1] == added[0]:
        ranges[-1] = (ranges[-1][0], added[1])
    else:
        ranges.append(added)
