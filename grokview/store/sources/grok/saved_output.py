"""Finds the output that grok keeps outside its log, in `terminal/` and `mcp/`."""

import contextlib
import os
import re
import stat
from collections import defaultdict
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from grokview.store.disk.stamps import stamp
from grokview.store.disk.values import as_json_text
from grokview.store.model.output_file import OutputFile
from grokview.store.sources.grok.layout import LOG

_IN_A_SESSION = (
    r"(?s).*/sessions/(?P<group>[^/.][^/]*)/(?P<session>\w[^/]*)/(?P<name>(?:terminal|mcp)/.+)"
)
_ENDINGS = (".log", ".txt", ".json")
_CALL_WITH_KIND = re.compile(rb'"toolCallId": ?("(?:[^"\\\n]|\\.)*"), ?"kind": ?"(\w+)"')
_SCAN_BYTES = 1 << 22
_LOGS_REMEMBERED = 4


class SavedOutput(NamedTuple):
    """Where a call's output is said to be."""

    path: str  # as it was logged, or else from the session's directory
    kind: Literal["execute", "other"]  # as grok logs the calls that write such a file
    follows_result: bool = False  # otherwise the logged text is a part of the file
    size: int = 0  # of all the output, if that was logged


class CallPlace(NamedTuple):
    log: Path
    id: str
    finished_at: int  # an offset in the log; 0 if the call never finished


def find_output(saved: SavedOutput, call: CallPlace, logged: str) -> OutputFile | None:
    """Return the file, unless it is gone, outside its session or now another call's."""
    directory, name = place_of(saved.path, call.log.parent)
    if not directory.is_dir():
        from grokview.store.sources.grok.bequest import OUTPUT, bequests_at

        kept = (folder / OUTPUT / directory.name for folder in bequests_at(call.log.parent))
        directory = next((place for place in kept if os.path.lexists(place / name)), directory)
    try:
        path = Path(os.path.realpath(directory / name))
        status = path.stat()
    except (OSError, ValueError):
        return None
    # grok puts the call's id into the name as it is, and the id comes from the model's server.
    is_inside = path.is_relative_to(os.path.realpath(directory)) and path.suffix in _ENDINGS
    if not is_inside or not stat.S_ISREG(status.st_mode):
        return None
    if not _is_last_writer(call, saved, directory / LOG, status.st_size):
        return None
    if logged and (saved.follows_result or not status.st_size):
        return OutputFile(path, status.st_size, before=f"{logged}\n")
    if status.st_size < saved.size:
        remark = "\n[The saved output stops here. The log has its start and its end:]\n"
        return OutputFile(path, status.st_size, after=remark + logged)
    return OutputFile(path, status.st_size)


def place_of(path: str, directory: Path) -> tuple[Path, str]:
    """Return the directory of the session that ran the call, and the file's name within it.

    A fork's log names its parent's files. The store may also have been moved since.
    """
    match = re.match(_IN_A_SESSION, path)
    if match is None:
        return directory, path
    if match["session"] == directory.name:
        return directory, match["name"]
    return directory.parent.parent / match["group"] / match["session"], match["name"]


def _is_last_writer(call: CallPlace, saved: SavedOutput, owners_log: Path, size: int) -> bool:
    """Whether no later call has the same id. Such a call writes over the file."""
    calls = _calls_in(owners_log, stamp(owners_log))
    offsets = calls.get((as_json_text(call.id), saved.kind), [])
    if len(offsets) <= 1:
        return True
    if saved.size and saved.size != size:  # such calls may also run at the same time
        return False
    return owners_log == call.log and offsets[-1] <= call.finished_at


@lru_cache(_LOGS_REMEMBERED)
def _calls_in(log: Path, _stamp: object) -> dict[tuple[str, str], list[int]]:
    """Return the offsets of a log's calls, by their id as JSON and their kind."""
    offsets = defaultdict(list)
    start = 0
    with contextlib.suppress(OSError), open(log, "rb") as file:
        while block := file.read(_SCAN_BYTES) + file.readline(_SCAN_BYTES):
            for match in _CALL_WITH_KIND.finditer(block):
                line_start = start + block.rfind(b"\n", 0, match.start()) + 1
                offsets[match[1].decode(errors="replace"), match[2].decode()].append(line_start)
            start += len(block)
    return offsets
