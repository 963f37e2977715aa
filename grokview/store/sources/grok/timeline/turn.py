"""A span of grok's log, as the neutral `Turn` that screens see."""

from typing import Protocol

from grokview.store.model.conversation import Turn, TurnEnd
from grokview.store.model.entries import Compaction
from grokview.store.model.progress import Slices
from grokview.store.model.reasons import UNTAGGED
from grokview.store.model.usage import TurnUsage
from grokview.store.sources.grok.entries import GrokEntry
from grokview.store.sources.grok.log.reader import SpanReader
from grokview.store.sources.grok.log.spans import LoggedCompaction, Span

_ORDINARY_ENDS = (None, "end_turn", "unknown")


class SpanContents(Protocol):
    """What reads spans, and keeps the last few in memory."""

    def reader(self, span: Span) -> SpanReader: ...

    def reason_of(self, span: Span) -> str | None: ...

    def entries(self, span: Span) -> list[GrokEntry]: ...

    def entries_so_far(self, span: Span) -> list[GrokEntry]: ...


def as_compaction(logged: LoggedCompaction) -> Compaction:
    return Compaction(logged.offset, logged.tokens_before, logged.tokens_after)


class GrokTurn(Turn):
    __slots__ = ("_contents", "_span")

    def __init__(self, span: Span, contents: SpanContents) -> None:
        self._span = span
        self._contents = contents

    @property
    def position(self) -> int:
        return self._span.start

    @property
    def is_prompt(self) -> bool:
        return self._span.is_prompt

    @property
    def prompt_index(self) -> int | None:
        return self._span.turn

    @property
    def time(self) -> float:
        return self._span.time_ms / 1000

    @property
    def branch(self) -> int | None:
        return self._span.branch

    @property
    def preview(self) -> str:
        return self._span.preview

    @property
    def reason(self) -> str | None:
        stored_reason = self._contents.reason_of(self._span)
        if stored_reason:
            return stored_reason
        return None if self._span.typed else UNTAGGED

    @property
    def last_command_failed(self) -> bool:
        span = self._span
        if outcome := span.outcomes.get(span.last_task):
            return bool(outcome.exit_code)
        return span.last_command_failed

    @property
    def was_interrupted(self) -> bool:
        return self._span.stop_reason not in _ORDINARY_ENDS

    @property
    def compactions(self) -> list[Compaction]:
        return [as_compaction(logged) for logged in self._span.compactions]

    @property
    def usage(self) -> list[TurnUsage]:
        return list(self._span.usage)

    @property
    def end(self) -> TurnEnd | None:
        return self._contents.reader(self._span).end

    @property
    def unread_bytes(self) -> int:
        return self._contents.reader(self._span).unread_bytes()

    def holds(self, position: int) -> bool:
        return self._span.start <= position < self._span.end

    def read(self) -> Slices:
        return self._contents.reader(self._span).read()

    def entries(self) -> list[GrokEntry]:
        return self._contents.entries(self._span)

    def entries_so_far(self) -> list[GrokEntry]:
        return self._contents.entries_so_far(self._span)
