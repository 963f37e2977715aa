"""The report of an unexpected error: where it arose, and nothing of what was being read."""

import contextlib
import sys
import traceback
from collections.abc import Iterator

from grokview import __version__

_MOST_FRAMES = 20  # of each error: the innermost
_ADVICE = (
    "\nThis is a bug. Please report it with the lines above: they hold no session text.\n"
    "If a rewind or another change was under way, run `grokview doctor`.\n"
    "PYTHONDEVMODE=1 shows the error's message too, which may quote a session."
)


def print_report(error: BaseException) -> None:
    python = sys.version.partition(" ")[0]
    lines = [f"grokview {__version__} (Python {python}, {sys.platform}) met an unexpected error."]
    for link in reversed(list(_chain(error))):
        lines.append("Traceback (most recent call last):")
        frames = traceback.extract_tb(link.__traceback__, limit=-_MOST_FRAMES)
        for frame in frames:
            lines.append(f'  File "{_short(frame.filename)}", line {frame.lineno}, in {frame.name}')
        lines.append(type(link).__name__)
    with contextlib.suppress(OSError):  # the terminal may have gone
        print(*lines, _ADVICE, sep="\n", file=sys.stderr)


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """Yield an error, then what caused it, and so on."""
    seen = []
    while error is not None and error not in seen:
        seen.append(error)
        yield error
        if isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        else:
            error = error.__cause__ or error.__context__


def _short(path: str) -> str:
    """Return a module's path from its package on, which leaves out the user's name."""
    roots = [root for root in (*sys.path, __file__.rpartition("/grokview/")[0]) if root]
    holders = [root for root in roots if path.startswith(f"{root}/")]
    return path.removeprefix(f"{max(holders, key=len)}/") if holders else path
