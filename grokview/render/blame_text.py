"""A file's blame as plain text."""

from collections.abc import Iterator
from functools import cache

from grokview.render import phrases
from grokview.render.safe import safe, safe_line
from grokview.store.model.blame import BlamedLine, Writer

_SHORT_ID = 13  # an id begins with its time, and this much of it tells the millisecond


def number_label(writer: Writer) -> str:
    return "abandoned" if writer.prompt_index is None else f"#{writer.prompt_index}"


def blame_rows(lines: list[BlamedLine]) -> Iterator[str]:
    """Yield a row for each line: the start of a session's id, a prompt, an age and the text."""
    writers = {line.writer for line in lines if line.writer}
    id_width = _telling_length({writer.session.id for writer in writers})
    prompt_width = max((len(number_label(writer)) for writer in writers), default=0)

    @cache
    def gutter(writer: Writer) -> str:
        session_id = safe_line(writer.session.id[:id_width])
        age = phrases.age(writer.time)
        return f"{session_id:<{id_width}} {number_label(writer):<{prompt_width}} {age:>4} "

    blank = " " * max((len(gutter(writer)) for writer in writers), default=0)
    digits = len(str(len(lines)))
    for line in lines:
        left = gutter(line.writer) if line.writer else blank
        yield f"{left}{line.line:>{digits}}│ {safe(line.text)}"


def _telling_length(ids: set[str]) -> int:
    """Return how much of each id tells it from the others."""
    length = _SHORT_ID
    while len({one[:length] for one in ids}) < len(ids):
        length += 1
    return length
