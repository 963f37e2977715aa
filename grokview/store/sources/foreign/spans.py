"""Where each turn of a transcript lies, and which branch it is on.

A *position* is a line's offset. If a transcript has several files, its reader counts on through
them, so that positions rise in reading order.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from grokview.store.model.conversation import TurnEnd
from grokview.store.model.entries import Compaction
from grokview.store.model.usage import TurnUsage

Range = tuple[int, int]  # the positions of the start and of the end


@dataclass(slots=True, eq=False, kw_only=True)
class Span:
    """A stretch that a rewind keeps or drops whole, as far as a quick scan knows it."""

    position: int  # of its first line; no two spans have the same
    parent: "Span | None" = field(repr=False)  # the one that it continues
    is_prompt: bool = False
    time_ms: int = 0
    preview: str = ""
    reason: str | None = None  # why its prompt was sent, if nobody typed it
    ranges: list[Range] = field(default_factory=list)  # of the lines that its entries come from
    size: int = 0  # of those lines
    revision: int = 0  # raised when anything else changes its entries, such as a subagent's end
    end: TurnEnd | None = None
    last_command_failed: bool = False
    was_interrupted: bool = False
    may_edit: bool = False  # one of its own calls may have recorded an edit
    context_tokens: int | None = None
    compactions: list[Compaction] = field(default_factory=list)
    usage: list[TurnUsage] = field(default_factory=list)
    subagent_ids: list[str] = field(default_factory=list)
    # These two are set by `arrange`.
    prompt_index: int | None = None
    branch: int | None = None

    def add(self, start: int, end: int) -> None:
        """Give it one more line, which may lie far past its others."""
        self.size += end - start
        if self.ranges and self.ranges[-1][1] == start:
            start, _ = self.ranges.pop()
        self.ranges.append((start, end))

    def holds(self, position: int) -> bool:
        return any(start <= position < end for start, end in self.ranges)


class Abandoned(NamedTuple):
    """The spans that one rewind abandoned."""

    spans: list[Span]
    time_ms: int


class Layout(NamedTuple):
    surviving: list[Span]
    branches: list[Abandoned]  # by number

    def prompts(self) -> list[Span]:
        return [span for span in self.surviving if span.is_prompt]


def arrange(spans: list[Span]) -> Layout:
    """Number the prompts, and find what was abandoned. The last span is the live end.

    The spans are in order of position, and each comes after its parent.
    """
    lineage: list[Span] = []
    dropped_by: dict[Span, Span] = {}  # each abandoned span, and the one that took its place
    for span in spans:
        _number(span)
        revived = []  # a tool can go back to a branch that it had left
        kept = span.parent
        while kept in dropped_by:
            del dropped_by[kept]
            revived.append(kept)
            kept = kept.parent
        while lineage and lineage[-1] is not kept:
            dropped_by[lineage.pop()] = span
        lineage += reversed(revived)
        lineage.append(span)
    return Layout(lineage, _branches(spans, dropped_by))


def _number(span: Span) -> None:
    before = span.parent.prompt_index if span.parent else None
    span.branch = None
    span.prompt_index = before
    if span.is_prompt:
        span.prompt_index = 0 if before is None else before + 1


def _branches(spans: list[Span], dropped_by: dict[Span, Span]) -> list[Abandoned]:
    groups: dict[Span, list[Span]] = {}
    for span in spans:
        if span in dropped_by and (span.size or span.is_prompt):
            groups.setdefault(dropped_by[span], []).append(span)
    successors = sorted(groups, key=lambda span: span.position)
    for number, successor in enumerate(successors):
        for span in groups[successor]:
            span.branch = number
    return [Abandoned(groups[successor], successor.time_ms) for successor in successors]
