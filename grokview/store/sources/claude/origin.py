"""Which session a transcript was forked from, and when.

A fork begins with copies of its parent's nodes. `/branch` marks them. Other copies may mention
their session, or be older than their file. Both happen to other nodes too, so neither counts
unless the parent's file has the same node.
"""

import contextlib
import re
from pathlib import Path
from typing import NamedTuple

from grokview.store.disk.values import Json, as_dict, as_str
from grokview.store.model.clock import parse_time
from grokview.store.model.ids import as_uuid
from grokview.store.sources.claude.records import is_response
from grokview.store.sources.foreign.files import modified_at
from grokview.store.sources.foreign.skimming import blocks, first_records, records_with

_NODE_ID = re.compile(rb'"uuid": ?"([^"]{1,64})"')
_MOMENT = 0.002  # seconds; times are stored in whole milliseconds
_CLOCK_SLACK = 60  # seconds; a node can be dated after the write of its file


class Origin(NamedTuple):
    parent_id: str
    forked_at: float  # after every copied node, and before the fork's own
    is_marked: bool  # if not, only the parent's file proves it


def read_origin(path: str) -> Origin | None:
    mentioned = _by_mention(path)
    if mentioned and mentioned.is_marked:
        return mentioned
    return _by_age(path) or mentioned


def find_node(path: str, uuid: str) -> Json | None:
    for record in records_with(path, uuid.encode()):
        if record.get("uuid") == uuid:
            return record
    return None


def _time(record: Json) -> float | None:
    return parse_time(record.get("timestamp"))


def _begun_at(path: str) -> float:
    """Return the first time in a file. A prompt that was queued is noted before any copy."""
    return next(filter(None, map(_time, first_records(path))), 0.0)


def _by_age(path: str) -> Origin | None:
    begun_at = _begun_at(path)
    last_copy = None
    for record in first_records(path):
        if record.get("type") == "user" or is_response(record):
            if (_time(record) or begun_at) >= begun_at:
                break
            last_copy = record
    if last_copy is None or not as_str(last_copy.get("uuid")):
        return None
    others = [each for each in Path(path).parent.glob("*.jsonl") if each != Path(path)]
    writers = [each.stem for each in others if _has_written(each, last_copy)]
    return Origin(writers[0], begun_at, is_marked=False) if len(writers) == 1 else None


def _has_written(transcript: Path, copy: Json) -> bool:
    """Whether a session has the original of a node."""
    path = str(transcript)
    time = _time(copy) or 0.0
    if not as_uuid(transcript.stem) or (modified_at(path) or 0.0) < time - _CLOCK_SLACK:
        return False
    try:
        node = find_node(path, copy["uuid"]) if _begun_at(path) <= time else None
    except OSError:
        return False
    return node is not None and "forkedFrom" not in node


def _by_mention(path: str) -> Origin | None:
    session_id = Path(path).stem
    parent_id = ""
    marked_parent = ""
    parents_nodes: set[bytes] = set()
    copied_until = 0.0
    own_since = None
    for node in first_records(path):
        uuid = as_str(node.get("uuid")).encode()
        if not uuid:
            continue
        marked = as_str(as_dict(node.get("forkedFrom")).get("sessionId"))
        mentioned = _mentioned(node, session_id)
        if marked:
            parent_id = marked
            marked_parent = marked
        elif uuid not in parents_nodes and mentioned not in ("", session_id, parent_id):
            parents_nodes = _nodes_of(Path(path).parent, mentioned)
            if uuid in parents_nodes:
                parent_id = mentioned
        if marked or uuid in parents_nodes:
            copied_until = max(copied_until, _time(node) or 0.0)
            own_since = None
        else:
            own_since = own_since or _time(node)
            if mentioned or node.get("type") == "assistant":
                break
    if parent_id in ("", session_id):
        return None
    forked_at = max(copied_until + _MOMENT, (own_since or 0.0) - _MOMENT)
    return Origin(parent_id, forked_at, is_marked=parent_id == marked_parent)


def _mentioned(node: Json, session_id: str) -> str:
    """Return the session that a node says it was written in, if it says more than its file."""
    stated = as_str(node.get("sessionId"))
    return stated if stated not in ("", session_id) else as_str(node.get("session_id"))


def _nodes_of(folder: Path, session_id: str) -> set[bytes]:
    found: set[bytes] = set()
    path = folder / f"{session_id}.jsonl"
    if as_uuid(session_id) and path.is_file():
        with contextlib.suppress(OSError):
            for block in blocks(str(path)):
                found.update(_NODE_ID.findall(block))
    return found
