"""What must be done before the browser starts."""

import os
import sys
import threading

from grokview.store.model.errors import UsageError


def prepare_terminal() -> None:
    """Require a terminal, and tune Textual. Call it before the import that reads the settings."""
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr)):
        raise UsageError("The browser needs a terminal. In a script, try `grokview list --json`.")
    # A key is drawn at the next frame, so more frames mean less waiting. None is drawn when idle.
    os.environ.setdefault("TEXTUAL_FPS", "240")
    # markdown-it would load this optional package, which is slow and of no use here.
    sys.modules.setdefault("linkify_it", None)  # type: ignore[arg-type]
    sys.setswitchinterval(0.001)  # so that a job in a thread cannot hold up a key
    threading.excepthook = _report_crash_of_thread


def _report_crash_of_thread(crash: threading.ExceptHookArgs) -> None:
    if crash.exc_value:
        sys.excepthook(crash.exc_type, crash.exc_value, crash.exc_traceback)
