"""The sessions that a running Claude Code holds. Newer releases list each in a file of its own."""

import contextlib
import os
import re
import time
from functools import lru_cache
from pathlib import Path

from grokview.store.disk.processes import is_alive, start_time
from grokview.store.disk.stamps import Stamp, stamp
from grokview.store.disk.values import Json, as_dict, as_index, as_str, read_object
from grokview.store.model.ids import as_uuid
from grokview.store.model.session import one_line
from grokview.store.model.status import Activity, Need, Status

_CLOCK_SLACK = 5  # seconds by which a process's start and a time that it wrote may disagree
_USUAL_CALL_SECONDS = 120  # after which Claude Code stops a command, unless it was told otherwise
_NEEDS: dict[str, Need] = {"permission prompt": "permission", "input needed": "question"}


class ClaudeWatcher:
    def __init__(self, root: Path) -> None:
        self._root = root

    def poll(self) -> dict[str, Activity]:
        found = {}
        for row in filter(_is_running, self._rows()):
            session_id = as_uuid(as_str(row.get("sessionId")))
            if not session_id:
                continue
            status = _status_of(row)
            found[session_id] = Activity(status)
            if status.kind == "idle":
                continue
            cwd = as_str(row.get("cwd"))
            folder = self._root / "projects" / re.sub("[^A-Za-z0-9]", "-", cwd) / session_id
            transcript = f"{folder}.jsonl"
            if call := _open_call(transcript, cwd, stamp(transcript)):
                found[session_id] = Activity(status._replace(what=call))
            for agent_id in _working_subagents(folder, as_index(row.get("startedAt")) or 0):
                found[agent_id] = Activity(Status("working"))
        return found

    def _rows(self) -> list[Json]:
        paths = []
        with contextlib.suppress(OSError), os.scandir(self._root / "sessions") as files:
            paths = [file.path for file in files if file.name.endswith(".json") and file.is_file()]
        return [row for path in paths if (row := read_object(path))]


def guessed_status(transcript: str) -> Status | None:
    """For a release that lists no session: one is at work if it has only just made a call."""
    from grokview.store.sources.claude.records import time_ms_of
    from grokview.store.sources.foreign.skimming import last_records

    written = stamp(transcript)
    earliest = time.time() - _USUAL_CALL_SECONDS
    if written is None or written.modified_ns / 1e9 < earliest:
        return None
    with contextlib.suppress(OSError):
        since = max(map(time_ms_of, last_records(transcript)), default=0) / 1000
        is_recent = earliest < since < time.time() + _CLOCK_SLACK
        if is_recent and (call := _open_call(transcript, "", written)):
            return Status("working", call, since)
    return None


def _is_running(row: Json) -> bool:
    """A crash leaves its file there, and a later process may have got the same id."""
    pid = as_index(row.get("pid"))
    began_ms = as_index(row.get("startedAt"))
    if not pid or not is_alive(pid):
        return False
    return began_ms is None or start_time(pid) < began_ms / 1000 + _CLOCK_SLACK


def _status_of(row: Json) -> Status:
    since = (as_index(row.get("statusUpdatedAt")) or 0) / 1000
    awaited = as_str(row.get("waitingFor"))
    if row.get("status") == "busy":
        return Status("working", since=since)
    if row.get("status") == "waiting" and awaited != "dialog open":  # that is the user's own doing
        return Status("waiting", awaited, since, _NEEDS.get(awaited, "question"))
    return Status("idle", since=since)


@lru_cache(64)
def _open_call(transcript: str, cwd: str, _stamp: Stamp | None) -> str:
    """Return, in words, the first call of the last response that has no result; "" if none."""
    from grokview.store.sources.claude import records, tools  # only if a session is at work
    from grokview.store.sources.foreign.skimming import last_records

    calls: dict[str, Json] = {}
    response = ""
    with contextlib.suppress(OSError):
        for record in reversed(last_records(transcript)):
            if records.is_response(record) and records.response_id(record) != response:
                response = records.response_id(record)
                calls.clear()
            if record.get("type") not in ("user", "assistant"):
                continue
            for block in records.blocks_of(record):
                if block.get("type") == "tool_use":
                    calls[as_str(block.get("id"))] = block
                calls.pop(as_str(block.get("tool_use_id")), None)
    if not calls:
        return ""
    call = next(iter(calls.values()))
    return one_line(tools.in_words(as_str(call.get("name")), as_dict(call.get("input")), cwd))


def _working_subagents(folder: Path, began_ms: int) -> list[str]:
    """Return those that this process began and has not marked finished."""
    found = []
    for path in folder.glob("subagents/agent-*.meta.json"):
        written = stamp(path)
        if written is None or written.modified_ns < began_ms * 1_000_000:
            continue
        about = read_object(path) or {}
        if "requestShape" in about and not about.get("finished"):  # earlier releases mark none
            found.append(path.name.removeprefix("agent-").removesuffix(".meta.json"))
    return found
