"""One line of the log: reading its envelope, and writing one."""

from typing import NamedTuple

from grokview.store.clock import now_ms, plausible
from grokview.store.disk.lines import parse
from grokview.store.disk.values import Json, as_dict, as_int, as_str, encode_line

PROTOCOL_KINDS = frozenset(
    {
        "user_message_chunk",
        "agent_message_chunk",
        "agent_thought_chunk",
        "tool_call",
        "tool_call_update",
        "plan",
    }
)


class Record(NamedTuple):
    kind: str
    update: Json
    meta: Json  # `params._meta`, not `update._meta`
    time_ms: int


def read_record(line: bytes | None) -> Record | None:
    value = parse(line)
    if value is None:
        return None
    params = as_dict(value.get("params")) or value  # old lines have no envelope
    update = as_dict(params.get("update"))
    kind = as_str(update.get("sessionUpdate"))
    if not kind:
        return None
    meta = as_dict(params.get("_meta"))
    time_ms = as_int(meta.get("agentTimestampMs")) or (as_int(value.get("timestamp")) or 0) * 1000
    return Record(kind, update, meta, time_ms if plausible(time_ms / 1000) else 0)


def encode_record(session_id: str, update: Json, meta: Json | None = None) -> bytes:
    meta = {"agentTimestampMs": now_ms(), **(meta or {})}
    standard = update["sessionUpdate"] in PROTOCOL_KINDS
    return encode_line(
        {
            "timestamp": meta["agentTimestampMs"] // 1000,
            "method": "session/update" if standard else "_x.ai/session/update",
            "params": {"sessionId": session_id, "update": update, "_meta": meta},
        }
    )
