"""Which sessions a running grok holds in its memory."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from grokview.store.disk.values import as_dicts, as_index, as_str, decode_text
from grokview.store.sources.grok.layout import EVENTS


def running_ids(home: Path) -> frozenset[str]:
    """Return the ids of the sessions in use.

    grok's TUI lists itself in a file. Its other forms only hold `events.jsonl` open.
    """
    root = os.path.realpath(home / "sessions") + "/"
    held = (
        os.path.basename(os.path.dirname(path))
        for path in _open_files()
        if path.endswith(f"/{EVENTS}") and path.startswith(root)
    )
    return frozenset((*_listed(home), *held))


def _listed(home: Path) -> Iterator[str]:
    try:
        listed = json.loads(decode_text((home / "active_sessions.json").read_bytes()))
    except (OSError, ValueError, RecursionError):
        return
    for row in as_dicts(listed):
        pid = as_index(row.get("pid"))
        if pid and _is_alive(pid):
            yield as_str(row.get("session_id"))


def _is_alive(pid: int) -> bool:
    import psutil

    try:
        return bool(psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
    except psutil.AccessDenied:
        return True
    except (psutil.Error, OverflowError):
        return False


def _open_files() -> Iterator[str]:
    """Yield the path of every file that any process we may look at has open."""
    if not os.path.isdir("/proc/self/fd"):
        yield from _open_files_without_proc()
        return
    for process in filter(str.isdigit, os.listdir("/proc")):
        try:
            descriptors = os.listdir(f"/proc/{process}/fd")
        except OSError:  # another user's, or gone
            continue
        for descriptor in descriptors:
            try:
                yield os.readlink(f"/proc/{process}/fd/{descriptor}")
            except OSError:
                continue


def _open_files_without_proc() -> Iterator[str]:
    import psutil

    for process in psutil.process_iter():
        try:
            yield from (file.path for file in process.open_files())
        except (psutil.Error, OSError):
            continue
