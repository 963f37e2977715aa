"""Tells whether grok is asking for a permission, which its log does not show."""

import os
from pathlib import Path

from grokview.store.disk.lines import parse
from grokview.store.disk.values import as_dict, as_str
from grokview.store.sources.grok.layout import EVENTS

_TAIL_BYTES = 1 << 13
_QUESTION_ENDS = ("permission_resolved", "turn_started", "turn_ended")


def tool_asked_about(directory: Path) -> str:
    """Return the name of the tool that grok is waiting to be allowed to run, or ""."""
    try:
        with open(directory / EVENTS, "rb") as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(max(0, size - _TAIL_BYTES))
            tail = file.read(_TAIL_BYTES)
    except OSError:
        return ""
    for line in reversed(tail.splitlines()):
        event = as_dict(parse(line))
        if event.get("type") == "permission_requested":
            return as_str(event.get("tool_name"))
        if event.get("type") in _QUESTION_ENDS:
            break
    return ""
