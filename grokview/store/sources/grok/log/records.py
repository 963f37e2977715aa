"""One line of the log: reading its envelope, and writing one."""

from typing import NamedTuple

from grokview.store.disk.lines import parse
from grokview.store.disk.values import Json, as_int, encode_line
from grokview.store.model.clock import LATEST_TIME, now_ms

_LATEST_MS = LATEST_TIME * 1000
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
    params = value.get("params", value)  # old lines have no envelope
    try:
        update, meta = params["update"], params.get("_meta")
        kind = update["sessionUpdate"]
    except (KeyError, TypeError):
        return None
    if not kind or type(kind) is not str:
        return None
    meta = meta if type(meta) is dict else {}
    time_ms = meta.get("agentTimestampMs")
    if type(time_ms) is not int or not time_ms:
        time_ms = (as_int(value.get("timestamp")) or 0) * 1000
    return Record(kind, update, meta, time_ms if 0 < time_ms < _LATEST_MS else 0)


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
