"""What a rollout's first `session_meta` says. A fork or a subagent may copy a second one."""

import io
from typing import BinaryIO, NamedTuple

from grokview.store.disk.values import Json, as_dict, as_index, as_str, parse_leniently
from grokview.store.model.clock import parse_time

_LONGEST_HEADER = 8 << 20  # it holds the system prompt, and may hold tool definitions
_SEARCHED_LINES = 20


class Base(NamedTuple):
    """The history that a rollout goes on from."""

    rollout_id: str
    end_ordinal: int  # the first that is not part of it


class Header(NamedTuple):
    id: str = ""
    cwd: str = ""
    created_at: float = 0.0
    branch: str = ""
    source: object = None  # what started it, in Codex's own form
    parent_id: str | None = None  # of a fork or a subagent
    name: str = ""  # of a subagent
    base: Base | None = None
    first_own_ordinal: int = 0  # a subagent's lines before it are copies of its parent's

    @property
    def is_subagent(self) -> bool:
        return "subagent" in as_dict(self.source)


def read_header(path: str) -> Header | None:
    """Return None if it is damaged or not yet written. An unreadable file raises `OSError`."""
    with open(path, "rb") as file:
        if not path.endswith(".zst"):
            return _first_header(file)
        import zstandard

        unpacked = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
        try:
            return _first_header(io.BufferedReader(unpacked))
        except zstandard.ZstdError:
            return None


def _first_header(file: BinaryIO) -> Header | None:
    for _ in range(_SEARCHED_LINES):
        record = parse_leniently(file.readline(_LONGEST_HEADER)) or {}
        if record.get("type") == "session_meta":
            return _header(as_dict(record.get("payload")))
        if "type" not in record and "id" in record:  # the earliest rollouts have bare records
            return _header(record)
    return None


def _header(meta: Json) -> Header:
    subagent = as_dict(as_dict(meta.get("source")).get("subagent"))
    spawn = as_dict(subagent.get("thread_spawn"))
    parent = meta.get("parent_thread_id") or spawn.get("parent_thread_id")
    return Header(
        id=as_str(meta.get("id")),
        cwd=as_str(meta.get("cwd")),
        created_at=parse_time(meta.get("timestamp")) or 0.0,
        branch=as_str(as_dict(meta.get("git")).get("branch") or meta.get("git_branch")),
        source=meta.get("source"),
        parent_id=as_str(parent or meta.get("forked_from_id")) or None,
        name=agent_name(as_str(meta.get("agent_path"))) or as_str(meta.get("agent_nickname")),
        base=_base(as_dict(meta.get("history_base"))),
        first_own_ordinal=as_index(meta.get("subagent_history_start_ordinal")) or 0,
    )


def _base(stored: Json) -> Base | None:
    """Its byte offset is not used, since that goes stale when a file is rewritten."""
    rollout_id = as_str(stored.get("thread_id"))
    end_ordinal = as_index(stored.get("end_ordinal_exclusive"))
    return Base(rollout_id, end_ordinal) if rollout_id and end_ordinal is not None else None


def agent_name(agent_path: str) -> str:
    """Return the name that an agent was given, which is the last part of its path."""
    _, _, name = agent_path.rpartition("/")
    return name
