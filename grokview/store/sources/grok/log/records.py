"""One line of the log: reading its envelope, and writing one."""

from typing import TYPE_CHECKING, Any, Literal

import msgspec

from grokview.store.disk.lines import DECODE_ERRORS, parse
from grokview.store.disk.values import Json, as_dict, as_int, as_str, encode_line
from grokview.store.model.clock import LATEST_TIME, now_ms

# A record can be of any kind. mypy is shown those that we use, so that it catches a misspelt one.
if TYPE_CHECKING:
    RecordKind = Literal[
        "user_message_chunk",
        "agent_message_chunk",
        "agent_thought_chunk",
        "tool_call",
        "tool_call_update",
        "plan",
        "turn_completed",
        "rewind_marker",
        "compaction_checkpoint",
        "auto_compact_started",
        "auto_compact_completed",
        "subagent_spawned",
        "subagent_finished",
        "hook_execution",
        "background_tasks",
        "task_backgrounded",
        "task_completed",
        "available_commands_update",
        "goal_updated",
        "workflow_updated",
        "scheduled_task_created",
        "scheduled_task_deleted",
        "auto_continue_completed",
        "hook_run_started",
        "subagent_progress",
        "image_compressed",
        "image_dropped",
        "retry_state",
    ]
else:
    RecordKind = str

# In the `_meta` of the end of a turn that another tool ran: the edits that its records prove.
IMPORTED_FIELD = "grokview_imported_v1"

_LATEST_MS = LATEST_TIME * 1000

# The kinds of the Agent Client Protocol. All others are grok's own.
PROTOCOL_KINDS: frozenset[RecordKind] = frozenset(
    {
        "user_message_chunk",
        "agent_message_chunk",
        "agent_thought_chunk",
        "tool_call",
        "tool_call_update",
        "plan",
    }
)
_AFTER_A_PROMPT: frozenset[RecordKind] = PROTOCOL_KINDS | {"turn_completed", "rewind_marker"}
_IMAGE_NOTES: tuple[RecordKind, ...] = ("image_compressed", "image_dropped")


class Record(msgspec.Struct, gc=False):
    kind: RecordKind
    update: Json
    meta: Json  # `params._meta`, not `update._meta`
    time_ms: int  # 0 if the line has no believable time


class _Params(msgspec.Struct, gc=False):
    update: Json
    meta: Json = msgspec.field(name="_meta", default_factory=dict)


class _Envelope(msgspec.Struct, gc=False):
    """A line as grok writes it today. The decoder skips the rest unbuilt."""

    params: _Params
    timestamp: Any = None


_decode = msgspec.json.Decoder(_Envelope).decode


def read_record(line: bytes | None) -> Record | None:
    """Return the record on a line, or None if the line is blank or damaged."""
    try:
        envelope = _decode(line or b"")
    except DECODE_ERRORS:
        envelope = _read_leniently(line)
    params = envelope.params
    kind = params.update.get("sessionUpdate")
    if not kind or type(kind) is not str:
        return None
    time_ms = params.meta.get("agentTimestampMs")
    if type(time_ms) is not int or not time_ms:
        seconds = as_int(envelope.timestamp) or 0
        time_ms = seconds * 1000
    if not 0 < time_ms < _LATEST_MS:
        time_ms = 0
    # A kind may be any text: see RecordKind.
    return Record(kind, params.update, params.meta, time_ms)  # type: ignore[arg-type]


def _read_leniently(line: bytes | None) -> _Envelope:
    """Return what can be made of an old, odd or damaged line, which may be nothing."""
    value = parse(line) or {}
    params = as_dict(value.get("params", value))  # old lines have no envelope
    update = as_dict(params.get("update"))
    return _Envelope(_Params(update, as_dict(params.get("_meta"))), value.get("timestamp"))


def can_split_message(kind: RecordKind, is_indexed: bool) -> bool:
    """Whether a line of this kind may lie between two chunks of one user message.

    grok holds a message's last chunk back, and its own lines overtake it. Without a prompt index,
    only a note about an image shows that the message goes on.
    """
    return kind not in _AFTER_A_PROMPT if is_indexed else kind in _IMAGE_NOTES


def subagent_id_of(update: Json) -> str:
    """Return the id of the session that a `subagent_…` update is about."""
    return as_str(update.get("child_session_id") or update.get("subagent_id"))


def work_id_of(update: Json) -> str:
    """Return the id of the subagent, background task or scheduled job that an update is about."""
    task = as_dict(update.get("task_snapshot")) or update
    return as_str(task.get("task_id")) or subagent_id_of(update)


def encode_record(session_id: str, update: Json, meta: Json | None = None) -> bytes:
    meta = {"agentTimestampMs": now_ms(), **(meta or {})}
    is_standard = update["sessionUpdate"] in PROTOCOL_KINDS
    return encode_line(
        {
            "timestamp": meta["agentTimestampMs"] // 1000,
            "method": "session/update" if is_standard else "_x.ai/session/update",
            "params": {"sessionId": session_id, "update": update, "_meta": meta},
        }
    )
