"""Our rewind marker in the log: adding it, and the one way a line ever leaves the log."""

import os
from collections.abc import Iterator
from pathlib import Path

from grokview.store.clock import rfc3339
from grokview.store.disk import writing
from grokview.store.disk.lines import is_blank, read_lines, read_range
from grokview.store.log.records import encode_record, read_record
from grokview.store.travel.journal import Marker

_CONVERSATION = frozenset(
    {
        "user_message_chunk",
        "agent_message_chunk",
        "agent_thought_chunk",
        "tool_call",
        "compaction_checkpoint",
        "rewind_marker",
    }
)


def new_marker(log: Path, session_id: str, target: int, time: float) -> Marker:
    size = log.stat().st_size if log.exists() else 0
    torn = bool(size) and read_range(log, size - 1, size) != b"\n"
    update = {"sessionUpdate": "rewind_marker", "target_prompt_index": target}
    line = encode_record(
        session_id, {**update, "created_at": rfc3339(time)}, {"agentTimestampMs": int(time * 1000)}
    )
    return Marker(size + torn, line.decode(), torn)


def _end(marker: Marker) -> int:
    return marker.offset + len(marker.line.encode())


def _found(log: Path, marker: Marker) -> bytes:
    return read_range(log, marker.offset, _end(marker)) if log.exists() else b""


def is_present(log: Path, marker: Marker) -> bool:
    return _found(log, marker) == marker.line.encode()


def is_half_written(log: Path, marker: Marker) -> bool:
    if not log.exists() or not marker.offset <= log.stat().st_size < _end(marker):
        return False
    return marker.line.encode().startswith(_found(log, marker))


def has_moved_on(log: Path, marker: Marker) -> bool:
    """Whether more has followed the marker than grok adds by merely opening the session."""
    for _, _, line in read_lines(log, _end(marker)):
        record = read_record(line)
        if record.kind in _CONVERSATION if record else not is_blank(line):
            return True
    return False


def remove(log: Path, marker: Marker) -> None:
    """Take the marker out, atomically. The caller holds the log's lock."""
    if log.stat().st_size > _end(marker):
        writing.replace(log, _without(log, marker))
        return
    with writing.opened(log, os.O_WRONLY) as descriptor:
        os.ftruncate(descriptor, marker.offset - marker.ended_torn_line)
        writing.sync(descriptor)


def _without(log: Path, marker: Marker) -> Iterator[bytes]:
    with open(log, "rb") as file:
        while block := file.read(min(1 << 20, marker.offset - file.tell())):
            yield block
        file.seek(_end(marker))
        while block := file.read(1 << 20):
            yield block
