"""Checks what the database holds. A sandboxed agent can write to it, so none of it is trusted."""

import os
import stat
from collections.abc import Sequence
from typing import Any, Literal, TypeVar, get_args

from grokview.store.checkpoints.database import checksum
from grokview.store.checkpoints.events import KINDS
from grokview.store.checkpoints.layout import is_git_name
from grokview.store.checkpoints.listing import Reason
from grokview.store.checkpoints.marks import Mark, PathState
from grokview.store.model.clock import LATEST_TIME, parse_time

MARK_COLUMNS = """number, roots.path, event, session_id, is_subagent, prompt_id, tool_use_id, tool,
    time, sent_at, duration_ms, started_task, running_tasks, head, position, marks.tree_checksum"""
STATE_COLUMNS = "mode, size, hash, reason, ctime, arrived, checksum"

_LARGEST_SIZE = 2**30
_Value = TypeVar("_Value")


class BadRowError(ValueError):
    """The hook never writes this."""


def mark_from(row: Sequence[Any]) -> Mark:
    number, root, event, session_id, is_subagent, prompt_id, tool_use_id, tool = row[:8]
    time, sent_at, duration_ms, started_task, running_tasks, head, position, tree_checksum = row[8:]
    if event not in KINDS.values():
        raise BadRowError("an unknown event")
    if _optional(head, str) and not (head.isascii() and head.isalnum()):
        raise BadRowError("a commit that is none")
    return Mark(
        number=_required(number, int),
        root=root_from(root),
        event=event,
        session_id=_required(session_id, str),
        is_subagent=bool(is_subagent),
        prompt_id=_optional(prompt_id, str),
        tool_use_id=_optional(tool_use_id, str),
        tool=_optional(tool, str),
        time=time_from(time),
        sent_at=parse_time(sent_at),
        duration_ms=_optional(duration_ms, int),
        started_task=_optional(started_task, str),
        running_tasks=tuple(_required(running_tasks, str).splitlines()),
        head=head,
        position=_optional(position, int),
        tree_checksum=_required(tree_checksum, int),
    )


def time_from(value: object) -> float:
    seconds = _required(value, float)
    if not 0 <= seconds < LATEST_TIME:
        raise BadRowError("an impossible time")
    return seconds


def root_from(value: object) -> str:
    root = _required(value, bytes)
    if not root.startswith(b"/") or b"\0" in root:
        raise BadRowError("a workspace that is no path")
    return os.fsdecode(root)


def path_from(folder: object, name: object) -> str:
    above = _required(folder, bytes)
    last = _required(name, bytes)
    path = above + last
    if b"/" in last or above[-1:] not in (b"", b"/") or not is_inside(path):
        raise BadRowError(f"the path {os.fsdecode(path)!r}")
    return os.fsdecode(path)


def is_inside(path: bytes) -> bool:
    """Whether a path stays below the root, and out of every `.git`."""
    parts = path.split(b"/")
    if b"\0" in path or any(map(is_git_name, parts)):
        return False
    return not any(part in (b"", b".", b"..") for part in parts)


def state_from(path: str, row: Sequence[Any]) -> PathState:
    mode, size, digest, reason, ctime, arrived, stored_checksum = row
    if stored_checksum != checksum(os.fsencode(path), mode, size, digest, reason):
        raise BadRowError(f"the record of {path!r} does not match its checksum")
    latest = _optional(arrived, int) or _optional(ctime, int)
    changed_at = latest / 1e9 if latest else None
    if mode is None:
        return PathState("absent", changed_at=changed_at)
    if not 0 <= _required(mode, int) < 2**16 or reason not in (None, *get_args(Reason)):
        raise BadRowError("an unknown kind of file")
    kind = "unstored" if reason else _kind_of(mode)
    has_blob = kind in ("file", "link")
    if has_blob and not 0 <= _required(size, int) <= _LARGEST_SIZE:
        raise BadRowError("an impossible size")
    return PathState(
        kind,
        mode=None if stat.S_ISLNK(mode) else stat.S_IMODE(mode),
        size=_optional(size, int),
        hash=_required(digest, bytes) if has_blob else None,
        reason=reason,
        is_directory=stat.S_ISDIR(mode),
        changed_at=changed_at,
        ctime_ns=_optional(ctime, int),
        checksum=stored_checksum,
    )


def _kind_of(mode: int) -> Literal["file", "link", "directory"]:
    if stat.S_ISREG(mode):
        return "file"
    if stat.S_ISLNK(mode):
        return "link"
    if stat.S_ISDIR(mode):
        return "directory"
    raise BadRowError("an unknown kind of file")


def _required(value: object, kind: type[_Value]) -> _Value:
    if not isinstance(value, kind):
        raise BadRowError("a value of the wrong type")
    return value


def _optional(value: object, kind: type[_Value]) -> _Value | None:
    return None if value is None else _required(value, kind)
