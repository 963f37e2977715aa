"""Why a workspace's last checkpoint was not taken. It has a file, as the database may be why."""

import contextlib
import json
import os
import time

from grokview.store.checkpoints.layout import remove


class SkippedError(Exception):
    """No checkpoint can be taken now. The message names the cause and the next step."""


class OutOfTimeError(SkippedError):
    """grok has waited long enough."""


class TooLargeError(SkippedError):
    """The workspace is over a limit."""


class Problem:
    def __init__(self, root: str, message: str, is_too_large: bool, noted_at: float) -> None:
        self.root = root
        self.message = message
        self.is_too_large = is_too_large
        self.noted_at = noted_at


def note_problem(path: str, root: str, message: str, is_too_large: bool = False) -> None:
    fields = {"root": root, "message": message, "is_too_large": is_too_large, "time": time.time()}
    aside = f"{path}.{os.getpid()}.tmp"
    with contextlib.suppress(OSError):  # there is nowhere else to tell
        try:
            with open(os.open(aside, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
                json.dump(fields, file)
            os.replace(aside, path)
        finally:
            remove(aside)


def read_problem(path: str) -> Problem | None:
    if not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as file:
            fields = json.load(file)
        return Problem(
            root=str(fields["root"]),
            message=str(fields["message"]),
            is_too_large=bool(fields["is_too_large"]),
            noted_at=float(fields["time"]),
        )
    except (OSError, ValueError, KeyError, TypeError, OverflowError, RecursionError):
        return None
