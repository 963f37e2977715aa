"""Scans the log into its outline, quickly, and goes on from where it stopped."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field

from grokview.store.disk.lines import DECODE_ERRORS, ReadMark, fault, is_blank, read_lines
from grokview.store.disk.values import as_dict, as_index, as_int, as_str
from grokview.store.model.errors import describe
from grokview.store.model.progress import Progress, Slices, finish, unreported
from grokview.store.sources.grok.layout import LOG
from grokview.store.sources.grok.log.decoded import NOTHING_DECODED, DecodedLog
from grokview.store.sources.grok.log.outline import Outline
from grokview.store.sources.grok.log.records import Record, RecordKind, read_record
from grokview.store.sources.grok.log.spans import Damage, Range, Span, with_range

_SLICE_BYTES = 1 << 19
_LARGE_UPDATE_BYTES = 2048  # a smaller update is not worth skipping
_MOST_DAMAGE = 1000  # damaged lines that are reported
_NULL = b"null"
_NULL_LENGTH = len(_NULL)


class _Output(Struct, gc=False):
    type: Any = None
    exit_code: Any = None
    task_id: Any = None


class _Update(Struct, gc=False):
    kind: RecordKind = field(name="sessionUpdate")
    call_id: str | None = field(name="toolCallId", default=None)
    status: Any = None
    tool_kind: Any = field(name="kind", default=None)
    output: _Output | str | list[Any] | None = field(name="rawOutput", default=None)


class _Meta(Struct, gc=False):
    tokens: Any = field(name="totalTokens", default=None)


class _Params(Struct, gc=False):
    update: _Update
    meta: _Meta | None = field(name="_meta", default=None)


class _Line(Struct, gc=False):
    """The few fields that every line is read for. The decoder skips the rest unbuilt."""

    params: _Params


class _UpdateFields(Struct):
    """A line with its update's values left undecoded. An old line has no `params` around it."""

    update: dict[str, msgspec.Raw] = {}
    params: "_UpdateFields | None" = None


_skim = msgspec.json.Decoder(_Line).decode
_skim_fields = msgspec.json.Decoder(_UpdateFields).decode

# Only records of these kinds are decoded in full.
_OUTLINE_HANDLERS: dict[RecordKind, Callable[[Outline, int, Record], None]] = {
    "user_message_chunk": Outline.take_user_chunk,
    "turn_completed": Outline.take_turn_completed,
    "compaction_checkpoint": Outline.take_compaction,
    "auto_compact_completed": Outline.take_compaction_completed,
    "subagent_spawned": Outline.take_subagent_spawned,
    "subagent_finished": Outline.take_work_ended,
    "task_backgrounded": Outline.take_work_begun,
    "task_completed": Outline.take_work_ended,
    "scheduled_task_created": Outline.take_work_begun,
    "scheduled_task_deleted": Outline.take_work_ended,
    "rewind_marker": Outline.take_marker,
}


class _OpenCall(Struct, gc=False):
    """A tool call that has no result yet."""

    span: int  # the position of the span that made it
    last_update: Range | None = None  # its last large one
    last_fields: frozenset[str] = frozenset()  # the fields that this update set


class ScanState(Struct):
    """All that a scan has learned. The search index stores it, by its field names, to resume."""

    outline: Outline = field(default_factory=Outline)
    mark: ReadMark = field(default_factory=ReadMark)
    line_count: int = 0
    damage: list[Damage] = []
    open_calls: dict[str, _OpenCall] = {}


class LogIndex:
    """The outline of a session's log, as far as the log has been scanned."""

    def __init__(self, directory: Path, state: ScanState | None = None) -> None:
        self.path = directory / LOG
        self.state = state or ScanState()
        self.torn_tail = False  # the last line is half-written
        self.read_error: str | None = None

    @classmethod
    def of(cls, directory: Path, progress: Progress = unreported) -> "LogIndex":
        """Return the index of a whole log."""
        index = cls(directory)
        finish(index.scan(), progress)
        return index

    @classmethod
    def of_tail(cls, directory: Path, length: int) -> "LogIndex":
        """Return a provisional index of the last `length` bytes, to show while a full scan runs."""
        index = cls(directory)
        try:
            start = max(0, index.path.stat().st_size - length)
            if start:
                index.outline.provisional = True
                # Begin after the line that the cut falls in.
                _, line_end, _ = next(read_lines(index.path, start - 1))
                index.state.mark.move(index.path, line_end)
        except (OSError, StopIteration):
            pass  # the scan reports it
        finish(index.scan())
        return index

    @property
    def outline(self) -> Outline:
        return self.state.outline

    @property
    def size(self) -> int:
        """The offset that the scan has reached."""
        return self.state.mark.offset

    def is_rewritten(self) -> bool:
        """Whether the log was replaced or cut short, so that this index is of no more use."""
        return not self.state.mark.holds(self.path)

    def scan(self, decoded: DecodedLog = NOTHING_DECODED) -> Slices:
        """Take in the lines that have been appended."""
        self.torn_tail = False
        self.read_error = None
        first = self.size
        done = first
        pause_at = done + _SLICE_BYTES
        try:
            size = os.stat(self.path).st_size
            for start, end, line in decoded.lines(done, size) or read_lines(self.path, done, size):
                if not self._take(start, end, line, decoded.records.get(start)):
                    self.torn_tail = True
                    break
                done = end
                if done >= pause_at:
                    pause_at = done + _SLICE_BYTES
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

    def _take(self, start: int, end: int, line: bytes | None, record: Record | None) -> bool:
        """Note one line, which may come decoded. Return False if it is not yet finished."""
        state = self.state
        outline = state.outline
        try:
            params = _skim(line or b"").params if record is None else _skimmed(record)
        except DECODE_ERRORS:  # an old or odd line, which the lenient reader may still manage
            record = read_record(line)
            if record is None:
                return self._take_unreadable(start, end, line)
            params = _skimmed(record)
        update = params.update
        kind = update.kind
        if kind in _OUTLINE_HANDLERS:
            record = record or read_record(line)
            if record is None:
                return self._take_unreadable(start, end, line)
            _OUTLINE_HANDLERS[kind](outline, start, record)
            self._check_numbers(start, record)
        state.line_count += 1
        if outline.in_run and kind != "user_message_chunk":
            outline.take_line_in_run(kind)
        if kind == "rewind_marker":
            return True  # it belongs to no span
        span = outline.current(start)
        span.end = end
        if params.meta and params.meta.tokens:
            span.context_tokens = as_int(params.meta.tokens)
        if update.call_id and line:
            self._take_call(span, (start, end), line, update.call_id, update)
        return True

    def _check_numbers(self, offset: int, record: Record) -> None:
        """Report a prompt number of the wrong type. Like grok, the outline ignores it."""
        index = as_dict(record.update.get("_meta")).get("promptIndex")
        target = record.update.get("target_prompt_index")
        for value in (index, target):
            if value is None or as_index(value) is not None:
                continue
            if self._has_room_for_damage():
                message = (
                    f"The line at byte {offset} of {LOG} has a prompt number that is no number."
                )
                self.state.damage.append(Damage(offset, message))

    def _has_room_for_damage(self) -> bool:
        return len(self.state.damage) < _MOST_DAMAGE

    def _take_unreadable(self, start: int, end: int, line: bytes | None) -> bool:
        """Note a line that is no record. Return False if it may yet become one."""
        if is_blank(line):
            return True
        if line is not None and not line.endswith(b"\n"):
            return False
        self.state.line_count += 1
        self.outline.in_run = False
        self.outline.current(start).end = end
        if self._has_room_for_damage():
            self.state.damage.append(Damage(start, damage_message(start, line)))
        return True

    def _take_call(
        self, span: Span, place: Range, line: bytes, call_id: str, update: _Update
    ) -> None:
        """Note a line about a tool call. It lies in `span`, but may belong to an earlier one."""
        calls = self.state.open_calls
        call = calls.get(call_id)
        is_declaration = update.kind == "tool_call"
        if call is None or is_declaration:
            call = _OpenCall(span.position)
            calls[call_id] = call
        finished = update.status in ("completed", "failed")
        if finished:
            del calls[call_id]
        owner = self.outline.spans[call.span]
        if update.tool_kind in ("edit", "delete"):
            owner.edits += 1
        if finished and isinstance(update.output, _Output):
            _note_command(owner, update.output, update.status)
        if owner is not span:
            owner.late = with_range(owner.late, place)
            span.skipped = with_range(span.skipped, place)
        elif not is_declaration and not finished and len(line) > _LARGE_UPDATE_BYTES:
            # A command's updates can each repeat all its output; readers need only the last.
            fields = _field_names(line)
            if call.last_update and call.last_fields and call.last_fields.issubset(fields):
                span.skipped = with_range(span.skipped, call.last_update)
            call.last_update = place
            call.last_fields = fields


def _note_command(span: Span, output: _Output, status: str) -> None:
    if output.type == "Bash":
        span.last_command_failed = status == "failed" or bool(as_int(output.exit_code))
        span.last_task = ""
    elif output.type == "BackgroundTaskStarted":
        span.last_command_failed = False
        span.last_task = as_str(output.task_id)


def damage_message(offset: int, line: bytes | None) -> str:
    return f"The line at byte {offset} of {LOG} {fault(line)}, and was skipped."


def _skimmed(record: Record) -> _Params:
    """Return what `_skim` would have made of a record's line."""
    fields = record.update
    call_id = as_str(fields.get("toolCallId"))
    update = _Update(record.kind, call_id, fields.get("status"), fields.get("kind"))
    if "rawOutput" in fields:
        output = as_dict(fields["rawOutput"])
        update.output = _Output(output.get("type"), output.get("exit_code"), output.get("task_id"))
    return _Params(update, _Meta(record.meta.get("totalTokens")))


def _field_names(line: bytes) -> frozenset[str]:
    """Return the names of the fields of a line's update that are not null."""
    try:
        fields = _skim_fields(line)
    except DECODE_ERRORS:
        return frozenset()
    update = (fields.params or fields).update
    # The length comes first, so that a large value is never copied.
    return frozenset(
        name for name, raw in update.items() if len(raw) > _NULL_LENGTH or bytes(raw) != _NULL
    )
