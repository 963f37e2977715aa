"""Results go to stdout and messages to stderr, with session text made inert on both."""

import contextlib
import json
import sys
import time
from collections.abc import Iterable, Iterator

from grokview.render.safe import safe
from grokview.store.model.progress import Progress

Json = dict[str, object]

_QUIET_SECONDS = 0.4


def say(text: str = "") -> None:
    print(safe(text))


def say_json(value: object) -> None:
    print(json.dumps(value))  # ASCII only, so no control character reaches a terminal


def tell(text: str) -> None:
    print(f"grokview: {safe(text)}", file=sys.stderr)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        tell(f"warning: {warning}")


@contextlib.contextmanager
def progress_line(label: str, wanted: bool = True) -> Iterator[Progress]:
    """Shown on a terminal, once the work has proved slow."""
    due, shown = time.monotonic() + _QUIET_SECONDS, False

    def report(share: float) -> None:
        nonlocal due, shown
        if wanted and time.monotonic() > due and sys.stderr.isatty():
            due, shown = time.monotonic() + 0.1, True
            print(f"\r{label}… {share:.0%} (Ctrl-C cancels)", end="", file=sys.stderr, flush=True)

    try:
        yield report
    finally:
        if shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
