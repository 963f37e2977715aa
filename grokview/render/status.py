"""The words for what a running session is doing."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from grokview.store.model.status import Status

_WORDS = {"working": "working", "waiting": "needs you", "idle": "idle"}


def status_word(status: Status) -> str:
    return _WORDS[status.kind]


def status_subject(status: Status) -> str:
    """Return what it works on or waits for. This is session text, not yet made safe."""
    return f"subagent: {status.what}" if status.subagent_id else status.what


def status_clock(status: Status, now: float) -> str:
    """Return how long it has been so, such as "0:42" or "1:05:00"; "" if that is not known."""
    if not status.since:
        return ""
    minutes, seconds = divmod(max(0, int(now - status.since)), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
