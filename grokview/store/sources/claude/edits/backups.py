"""Claude Code's own copies of the files that it edits, from the start of each turn.

An old release may make a copy only after the edit, so one proves nothing by itself.
"""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from grokview.store.disk.states import ABSENT, FileState, read_content
from grokview.store.disk.values import Json, as_dict, as_str
from grokview.store.sources.foreign.reader import Record

ReadBackup = Callable[[], FileState | None]


def backups_in(records: list[Record], folder: Path) -> dict[str, ReadBackup]:
    """Return what reads each file's copy, by its path as recorded."""
    found: dict[str, ReadBackup] = {}
    for record in records:
        for path, backup in _named_by(record.data):
            found.setdefault(path, partial(_read, folder, backup))
    return found


def _named_by(data: Json) -> Iterator[tuple[str, Json]]:
    if data.get("type") == "file-history-delta":
        yield as_str(data.get("trackingPath")), as_dict(data.get("backup"))
    elif data.get("type") == "file-history-snapshot":
        tracked = as_dict(as_dict(data.get("snapshot")).get("trackedFileBackups"))
        for path, backup in tracked.items():
            yield path, as_dict(backup)


def _read(folder: Path, backup: Json) -> FileState | None:
    name = backup.get("backupFileName", "")
    if name is None:
        return ABSENT
    if not isinstance(name, str) or name != os.path.basename(name):
        return None
    try:
        data = read_content(folder / name)
    except (OSError, ValueError):
        return None
    return None if data is None else FileState(data)  # the tool clears old ones away
