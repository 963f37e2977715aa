"""Writes `events.jsonl` as grok does, so that others can see what a recording is doing."""

import contextlib
import os
from typing import Literal

from grokview.store.disk.values import encode_line
from grokview.store.disk.writing import PRIVATE_FILE
from grokview.store.model.clock import rfc3339
from grokview.store.model.session import Session
from grokview.store.sources.grok.layout import EVENTS

EventType = Literal[
    "turn_started",
    "turn_ended",
    "loop_started",
    "phase_changed",
    "tool_started",
    "tool_completed",
    "permission_requested",
    "permission_resolved",
]


class EventFile:
    """Like grok, it holds the file open, which shows that the session is in use."""

    def __init__(self, session: Session) -> None:
        flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
        descriptor = os.open(session.directory / EVENTS, flags, PRIVATE_FILE)
        self._file = os.fdopen(descriptor, "ab", buffering=0)

    def add(self, kind: EventType, time_ms: int, fields: dict[str, object]) -> None:
        """An event that cannot be written is dropped: only the live status depends on it."""
        line = encode_line({"ts": rfc3339(time_ms / 1000), "type": kind, **fields})
        with contextlib.suppress(OSError, ValueError):
            self._file.write(line)

    def close(self) -> None:
        self._file.close()
