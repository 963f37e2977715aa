"""Results go to stdout and messages to stderr, with session text made inert on both."""

import contextlib
import json
import os
import sys
import time
from collections.abc import Iterable, Iterator

from grokview.render.safe import safe
from grokview.store.model.progress import Progress

Json = dict[str, object]

_QUIET_SECONDS = 0.4  # work that ends sooner shows no progress
_REDRAW_SECONDS = 0.1
_ERASE_LINE = "\r\x1b[K"


def prepare_streams() -> None:
    """Make stdout and stderr safe to print to, even if closed or in a locale that is not UTF-8."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
        elif hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")


def discard_stdout() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def say(text: str = "") -> None:
    """Print a result."""
    print(safe(text))


def say_json(value: object) -> None:
    print(json.dumps(value))  # ASCII only, so no control character reaches a terminal


def tell(text: str) -> None:
    """Print a message, which is no part of the result."""
    print(f"grokview: {safe(text)}", file=sys.stderr)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        tell(f"warning: {warning}")


@contextlib.contextmanager
def progress_line(label: str, wanted: bool = True) -> Iterator[Progress]:
    """Yield a function that shows progress on a terminal, once the work has proved slow."""
    due = time.monotonic() + _QUIET_SECONDS
    shown = False

    def report(share: float) -> None:
        nonlocal due, shown
        if wanted and time.monotonic() > due and sys.stderr.isatty():
            due = time.monotonic() + _REDRAW_SECONDS
            shown = True
            print(f"\r{label}… {share:.0%} (Ctrl-C cancels)", end="", file=sys.stderr, flush=True)

    try:
        yield report
    finally:
        if shown:
            print(_ERASE_LINE, end="", file=sys.stderr, flush=True)
