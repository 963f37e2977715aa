"""The line that a rewind adds to the log, and what may follow it there."""

from pathlib import Path

from grokview.store.disk.lines import is_blank, read_lines
from grokview.store.model.clock import rfc3339
from grokview.store.sources.grok.log.records import RecordKind, encode_record, read_record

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
    return encode_record(session_id, update, {"agentTimestampMs": int(time * 1000)})


def has_moved_on(log: Path, offset: int) -> bool:
    """Whether more follows an offset than grok adds by merely opening the session."""
    for _, _, line in read_lines(log, offset):
        record = read_record(line)
        if record is None and not is_blank(line):
            return True
        if record and record.kind in _CONVERSATION_KINDS:
            return True
    return False
