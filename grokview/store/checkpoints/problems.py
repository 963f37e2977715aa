"""Why a workspace's last checkpoint was not taken. It has a file, as the database may be why."""

import contextlib
import os
import sqlite3
import time

from grokview.store.checkpoints.database import is_busy
from grokview.store.checkpoints.layout import remove
from grokview.store.disk.errors import describe

FIRST = "The first checkpoint is not finished. It goes on while grok works here."
SLOW = "A checkpoint took too long, and was left out. The next one carries on from it."
LOCKED = "Another process held the store, so a checkpoint was left out. The next will try again."
DISK_FULL = "The disk is nearly full. Free some space, and checkpoints go on."
TOO_WIDE = "This is your home directory, or holds it. Start grok in a project to get checkpoints."


class SkippedError(Exception):
    """No checkpoint can be taken now. The message names the cause and the next step."""


class TooLargeError(SkippedError):
    """The workspace is over a limit."""


class OutOfTimeError(Exception):
    """grok has waited long enough."""


class Problem:
    def __init__(self, root: str, message: str, paused_until: float = 0.0) -> None:
        self.root = root
        self.message = message
        self.paused_until = paused_until  # till then, only a new session tries again

    @property
    def is_pause(self) -> bool:
        return time.time() < self.paused_until


def explain(error: Exception) -> str:
    if isinstance(error, SkippedError):
        return str(error)
    if is_busy(error):
        return LOCKED
    cause = f"{type(error).__name__}: {error}"
    if isinstance(error, OSError):
        if isinstance(error.filename, bytes):
            error.filename = os.fsdecode(error.filename)
        cause = describe(error)
    elif isinstance(error, sqlite3.Error):
        cause = str(error)
    return f"A checkpoint failed ({cause}). The next will try again."


def note_problem(path: str, problem: Problem) -> None:
    import json

    aside = f"{path}.{os.getpid()}.tmp"
    with contextlib.suppress(OSError):  # there is nowhere else to tell
        try:
            with open(os.open(aside, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
                json.dump(vars(problem), file)
            os.replace(aside, path)
        finally:
            remove(aside)


def read_problem(path: str) -> Problem | None:
    if not os.path.isfile(path):
        return None
    import json

    try:
        with open(path, "rb") as file:
            fields = json.load(file)
        return Problem(str(fields["root"]), str(fields["message"]), float(fields["paused_until"]))
    except (OSError, ValueError, KeyError, TypeError, OverflowError, RecursionError):
        return None
