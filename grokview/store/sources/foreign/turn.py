"""A span of another tool's transcript, as the neutral `Turn` that screens see."""

from typing import Protocol

from grokview.store.model.conversation import Turn, TurnEnd
from grokview.store.model.entries import Compaction
from grokview.store.model.progress import Slices
from grokview.store.model.usage import TurnUsage
from grokview.store.sources.foreign.entries import ForeignEntry
from grokview.store.sources.foreign.span_reading import SpanReading
from grokview.store.sources.foreign.spans import Span


class SpanContents(Protocol):
    """What reads spans, and keeps the last few in memory."""

    def reading(self, span: Span) -> SpanReading: ...

    def entries(self, span: Span) -> list[ForeignEntry]: ...


class ForeignTurn(Turn):
    __slots__ = ("_contents", "span")

    def __init__(self, span: Span, contents: SpanContents) -> None:
        self.span = span
        self._contents = contents

    @property
    def position(self) -> int:
        return self.span.position

    @property
    def is_prompt(self) -> bool:
        return self.span.is_prompt

    @property
    def prompt_index(self) -> int | None:
        return self.span.prompt_index

    @property
    def time(self) -> float:
        return self.span.time_ms / 1000

    @property
    def branch(self) -> int | None:
        return self.span.branch

    @property
    def preview(self) -> str:
        return self.span.preview

    @property
    def reason(self) -> str | None:
        return self.span.reason

    @property
    def last_command_failed(self) -> bool:
        return self.span.last_command_failed

    @property
    def was_interrupted(self) -> bool:
        return self.span.was_interrupted

    @property
    def compactions(self) -> list[Compaction]:
        return self.span.compactions

    @property
    def usage(self) -> list[TurnUsage]:
        return self.span.usage

    @property
    def end(self) -> TurnEnd | None:
        return self.span.end

    @property
    def unread_bytes(self) -> int:
        return self._contents.reading(self.span).unread_bytes

    def holds(self, position: int) -> bool:
        return self.span.holds(position)

    def read(self) -> Slices:
        return self._contents.reading(self.span).read()

    def entries(self) -> list[ForeignEntry]:
        return self._contents.entries(self.span)

    def entries_so_far(self) -> list[ForeignEntry]:
        return self._contents.reading(self.span).entries_so_far
