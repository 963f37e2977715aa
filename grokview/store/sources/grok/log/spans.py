"""The parts of the log's outline: where each turn lies, and which branch it is on.

A *lineage* is the spans of one history, oldest first. An *epoch* is the time between two
compactions, named by the log offset of the one that began it, or by None before any.

The search index stores these structs by their field names, so a renamed field keeps its old
name there, with `field(name=...)`.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from msgspec import Struct, field

from grokview.store.model.usage import TurnUsage

Range = tuple[int, int]  # the start and the end, in bytes
SpanKind = Literal["prompt", "command", "gap"]


class LoggedCompaction(Struct):
    """A compaction, as the log records it."""

    offset: int
    file: str  # the compaction file, relative to the session's directory
    time_ms: int
    auto_continue: str = ""  # the prompt with which grok went on by itself
    tokens_before: int | None = None
    tokens_after: int | None = None


class Outcome(Struct):
    """How a subagent or a background task ended."""

    status: str
    exit_code: int | None = None
    time_ms: int = 0


class _Shared(dict[str, Any]):
    """msgspec would copy a plain dict for each struct that has it as a default."""


_NONE = _Shared()


class Span(Struct, omit_defaults=True, gc=False):
    """A stretch of the log that a rewind keeps or drops whole.

    It begins at a prompt, at a `!` command, or (a gap) at the top or after a rewind marker.
    """

    position: int  # in `Outline.spans`
    kind: SpanKind
    start: int
    end: int
    parent: int | None  # the position of the span that this one continues
    turn: int | None  # the number of its prompt, or of the last one before it
    markers_before: int  # the target of a marker that cuts here
    epoch: int | None = None  # the offset of the last compaction before it, on its branch
    counted: bool = False  # whether markers count it as a prompt
    is_split: bool = False  # another line lies between two chunks of its prompt
    stored_index: int | None = None  # the number that the log gives its prompt
    time_ms: int = 0
    preview: str = ""
    typed: bool = True  # False if grok sent the prompt itself
    stop_reason: str | None = None
    model: str = ""  # that its prompt was sent to, or the last one before it
    is_new_model: bool = False  # grok logs no event for a switch, so only this tells of one
    edits: int = 0
    last_command_failed: bool = False
    last_task: str = ""  # set if that command went on in the background, and so has an outcome
    context_tokens: int | None = None
    branch: int | None = None  # the number of its abandoned branch; None while it survives
    prompt_id: str = ""  # by which hooks know the turn, once its end is logged
    is_imported: bool = False  # another tool ran it, and grok's model never did
    # From here on each default is empty and shared, so that thousands of spans cost less to load.
    usage: tuple[TurnUsage, ...] = ()
    compactions: tuple[LoggedCompaction, ...] = field(default=(), name="checkpoints")
    subagents: tuple[str, ...] = ()
    # These two are about subagents, background tasks and scheduled jobs, by their ids.
    outcomes: Mapping[str, Outcome] = _NONE  # of those that began in it, wherever they ended
    ended_names: Mapping[str, str] = _NONE  # of those that ended in it, wherever they began
    skipped: Sequence[Range] = ()  # lines that a later one repeats, or that are an earlier span's
    late: Sequence[Range] = ()  # its own lines that were written after it ended

    @property
    def is_prompt(self) -> bool:
        return self.kind == "prompt"

    @property
    def is_open(self) -> bool:
        """Whether it is a turn whose end has not been logged."""
        return self.kind != "gap" and self.stop_reason is None

    @property
    def closing_epoch(self) -> int | None:
        """The epoch in which it ends."""
        return self.compactions[-1].offset if self.compactions else self.epoch

    @property
    def grok_index(self) -> int | None:
        """The number under which grok filed this prompt in the chat history and the points."""
        return self.turn if self.stored_index is None else self.stored_index

    @property
    def key(self) -> str:
        """A name for the prompt that stays the same across rewinds and forks."""
        return f"{self.grok_index}@{self.time_ms}"


class SpanCompaction(NamedTuple):
    """A compaction, with the span that it fell in."""

    span: Span
    compaction: LoggedCompaction


class AbandonedSpans(Struct):
    """The spans that one rewind marker abandoned."""

    number: int
    spans: list[int]  # their positions
    offset: int  # of the marker
    time_ms: int


class Damage(Struct):
    """A damaged line of the log."""

    offset: int
    message: str


def last_compaction(lineage: list[Span]) -> SpanCompaction | None:
    """Return the compaction whose summary the model has at the end of a lineage."""
    for span in reversed(lineage):
        if span.compactions:
            return SpanCompaction(span, span.compactions[-1])
    return None


def last_epoch(lineage: list[Span]) -> int | None:
    """Return the epoch in which a lineage ends."""
    return lineage[-1].closing_epoch if lineage else None


def split_prompt_warning(kept: list[Span]) -> str | None:
    """Return how grok will misread a marker that follows these spans, if it will.

    A marker's target is a prompt's number, as in grok's own rewind: that keeps the model's history
    and grok's list of prompts right. But when grok redraws a session it counts a split prompt
    twice, and so cuts too early.
    """
    split = [span for span in kept if span.is_split]
    if not split:
        return None
    return (
        f"grok counts #{split[0].turn} twice when it redraws a session, as it does most prompts "
        "with a resized image. Its own screen may leave out the last turns that stay, though the "
        "model has them. A fork shows them all."
    )


def with_range(ranges: Sequence[Range], added: Range) -> list[Range]:
    """Return a span's ranges with one more. They become a list, which then grows in place."""
    grown = ranges if isinstance(ranges, list) else list(ranges)
    add_range(grown, added)
    return grown


def add_range(ranges: list[Range], added: Range) -> None:
    """Append a range, or lengthen the last one if the two touch."""
    if ranges:
        last_start, last_end = ranges[-1]
        start, end = added
        if last_end == start:
            ranges[-1] = (last_start, end)
            return
    ranges.append(added)
