"""The log's outline: where each turn lies, and which branch it is on."""

from typing import Literal

from msgspec import Struct, field

from grokview.store.model.usage import TurnUsage

Range = tuple[int, int]
SpanKind = Literal["prompt", "command", "gap"]


class LoggedCompaction(Struct):
    """A compaction, as the log records it."""

    offset: int
    file: str
    time_ms: int
    auto_continue: str = ""
    tokens_before: int | None = None
    tokens_after: int | None = None


class Span(Struct):
    """A stretch of the log that a rewind keeps or drops whole.

    It begins at a prompt, at a `!` command, or (a gap) at the top or after a rewind marker.
    """

    position: int
    kind: SpanKind
    start: int
    end: int
    parent: int | None  # the position of the span that this one continues
    turn: int | None  # the number of its prompt, or of the last one before it
    markers_before: int  # the target of a marker that cuts here
    epoch: int | None = None  # the offset of the last checkpoint before it, on its branch
    counted: bool = False  # whether markers count it as a prompt
    stored_index: int | None = None
    time_ms: int = 0
    preview: str = ""
    typed: bool = True
    stop_reason: str | None = None
    edits: int = 0
    context_tokens: int | None = None
    branch: int | None = None
    usage: list[TurnUsage] = []
    # The search index stores spans, with this field under grok's word for it.
    compactions: list[LoggedCompaction] = field(default_factory=list, name="checkpoints")
    subagents: list[str] = []
    skipped: list[Range] = []  # lines that a later one repeats, or that are an earlier span's
    late: list[Range] = []  # its own lines that were written after it ended

    @property
    def is_prompt(self) -> bool:
        return self.kind == "prompt"

    @property
    def is_open(self) -> bool:
        return self.kind != "gap" and self.stop_reason is None

    @property
    def closing_epoch(self) -> int | None:
        return self.compactions[-1].offset if self.compactions else self.epoch

    @property
    def grok_index(self) -> int | None:
        """The number under which grok filed this prompt in the chat history and the points."""
        return self.turn if self.stored_index is None else self.stored_index

    @property
    def key(self) -> str:
        """Names the prompt across rewinds and forks."""
        return f"{self.grok_index}@{self.time_ms}"


class AbandonedSpans(Struct):
    """The spans that one rewind marker abandoned."""

    number: int
    spans: list[int]
    offset: int  # of the marker
    time_ms: int


class Damage(Struct):
    offset: int
    message: str
