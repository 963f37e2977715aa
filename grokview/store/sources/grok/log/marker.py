"""The lines that a rewind adds to the log, and what may follow them there."""

from pathlib import Path

from grokview.store.disk.lines import is_blank, read_lines
from grokview.store.disk.values import Json, encode_line
from grokview.store.model.clock import rfc3339
from grokview.store.sources.grok.log.records import RecordKind, encode_record, read_record

MODE_UPDATE: str = "current_mode_update"
# In the `_meta` of our own lines. It tells our rewinds from those that left the state as it was.
RESTORES_STATE = "grokview_restores_state_v1"

_CONVERSATION_KINDS: frozenset[RecordKind] = frozenset(
    {
        "user_message_chunk",
        "agent_message_chunk",
        "agent_thought_chunk",
        "tool_call",
        "compaction_checkpoint",
        "rewind_marker",
    }
)


def encode_marker(session_id: str, target: int, time: float) -> bytes:
    """Return the line that abandons prompt `target` and all after it."""
    update = {
        "sessionUpdate": "rewind_marker",
        "target_prompt_index": target,
        "created_at": rfc3339(time),
    }
    return encode_record(session_id, update, _own_meta(time))


def encode_mode(session_id: str, mode: str, time: float) -> bytes:
    """Return the line from which grok's TUI takes its mode label."""
    update = {"sessionUpdate": MODE_UPDATE, "currentModeId": mode}
    params = {"sessionId": session_id, "update": update, "_meta": _own_meta(time)}
    return encode_line({"timestamp": int(time), "method": "session/update", "params": params})


def _own_meta(time: float) -> Json:
    return {"agentTimestampMs": int(time * 1000), RESTORES_STATE: True}


def has_mode_after(log: Path, offset: int) -> bool:
    """Whether the user has switched modes since an offset."""
    records = (read_record(line) for _, _, line in read_lines(log, offset))
    return any(record and record.kind == MODE_UPDATE for record in records)


def has_moved_on(log: Path, offset: int) -> bool:
    """Whether more follows an offset than grok adds by merely opening the session."""
    for _, _, line in read_lines(log, offset):
        record = read_record(line)
        if record is None and not is_blank(line):
            return True
        if record and record.kind in _CONVERSATION_KINDS:
            return True
    return False
