"""Which session a transcript was forked from, and when.

A fork begins with copies of its parent's nodes. `/branch` marks them. Other copies only mention
another session, as do nodes that are none, so they count if that session's file has them too.
"""

import contextlib
import re
from pathlib import Path
from typing import NamedTuple

from grokview.store.disk.values import Json, as_dict, as_str
from grokview.store.model.clock import parse_time
from grokview.store.model.ids import as_uuid
from grokview.store.sources.foreign.skimming import blocks, first_records

_NODE_ID = re.compile(rb'"uuid": ?"([^"]{1,64})"')
_MOMENT = 0.002  # seconds; times are stored in whole milliseconds


class Origin(NamedTuple):
    parent_id: str
    forked_at: float  # after every copied node, and before the fork's own
    is_marked: bool  # if not, only the parent's file proves it


def read_origin(path: str) -> Origin | None:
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
        time = parse_time(node.get("timestamp"))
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
            copied_until = max(copied_until, time or 0.0)
            own_since = None
        else:
            own_since = own_since or time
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
