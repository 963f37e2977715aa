"""Which sessions a running grok holds in its memory.

grok's TUI lists itself in a file. Its other forms only hold `events.jsonl` open.
"""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from grokview.store.disk.processes import files_being_written, is_alive, process_ids
from grokview.store.disk.values import as_dicts, as_index, as_str, decode_text
from grokview.store.model.clock import parse_time
from grokview.store.sources.grok.layout import EVENTS


class ListedTui(NamedTuple):
    session_id: str
    pid: int
    cwd: str
    opened_at: float | None


def running_ids(home: Path) -> frozenset[str]:
    """Return the ids of the sessions in use. Writes rely on it, so it looks at every process."""
    is_events_file = events_file_test(home)
    held = (
        os.path.basename(os.path.dirname(path))
        for pid in process_ids()
        for path in files_being_written(pid, is_events_file)
    )
    listed = (tui.session_id for tui in listed_tuis(home) if is_alive(tui.pid))
    return frozenset((*listed, *held))


def events_file_test(home: Path) -> Callable[[str], bool]:
    """Return a test of whether a real path is the `events.jsonl` of a session of this home."""
    root = os.path.realpath(home / "sessions") + "/"
    ending = f"/{EVENTS}"
    return lambda path: path.endswith(ending) and path.startswith(root)


def listed_tuis(home: Path) -> list[ListedTui]:
    """Return the rows of `active_sessions.json`. A crash leaves its row there."""
    try:
        rows = json.loads(decode_text((home / "active_sessions.json").read_bytes()))
    except (OSError, ValueError, RecursionError):
        return []
    return [
        ListedTui(
            session_id=as_str(row.get("session_id")),
            pid=pid,
            cwd=as_str(row.get("cwd")),
            opened_at=parse_time(row.get("opened_at")),
        )
        for row in as_dicts(rows)
        if (pid := as_index(row.get("pid")))
    ]


def is_held_in(directories: list[Path]) -> bool:
    """Whether a session is in use that has just been moved to one of these directories."""
    wanted = {os.path.realpath(directory / EVENTS) for directory in directories}
    return any(files_being_written(pid, lambda path: path in wanted) for pid in process_ids())
