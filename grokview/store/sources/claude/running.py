"""The sessions that a running Claude Code holds. Newer releases list each in a file of its own."""

import contextlib
import os
from pathlib import Path

from grokview.store.disk.processes import is_alive, start_time
from grokview.store.disk.values import Json, as_index, as_str, read_object
from grokview.store.model.status import Activity, Need, Status

_CLOCK_SLACK = 5  # seconds by which a process's start and a time that it wrote may disagree
_NEEDS: dict[str, Need] = {"permission prompt": "permission", "input needed": "question"}


class ClaudeWatcher:
    def __init__(self, root: Path) -> None:
        self._folder = root / "sessions"

    def poll(self) -> dict[str, Activity]:
        return {
            as_str(row.get("sessionId")): Activity(_status_of(row))
            for row in self._rows()
            if _is_running(row)
        }

    def _rows(self) -> list[Json]:
        paths = []
        with contextlib.suppress(OSError), os.scandir(self._folder) as files:
            paths = [file.path for file in files if file.name.endswith(".json") and file.is_file()]
        return [row for path in paths if (row := read_object(path))]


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
