"""Finds the stretch of a chat history that belongs to each span of the log."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from functools import cached_property

from grokview.store.sources.grok.chat.items import Item
from grokview.store.sources.grok.chat.reading import ChatSource, Opening
from grokview.store.sources.grok.layout import LOG
from grokview.store.sources.grok.log.outline import Outline, last_compaction
from grokview.store.sources.grok.log.spans import Span

_LOOK_BACK = 50  # spans, when text is all there is to go by


class Alignment:
    """Stored indexes repeat and skip, so order and text decide along with them."""

    def __init__(self, source: ChatSource, lineage: list[Span]) -> None:
        self.source = source
        self.lineage = lineage
        self.openings: dict[int, Opening] = {}  # by span position
        self._ends: dict[int, int | None] = {}  # None is the source's end, which may move
        self._head_end: int | None = None
        places: dict[int | None, list[int]] = defaultdict(list)
        for place, span in enumerate(lineage):
            if span.is_prompt:
                places[span.grok_index].append(place)
        self._numbers = {opening.prompt_index for opening in source.openings}
        limit = len(lineage)
        for opening in reversed(source.openings):
            found = self._match(opening, places, limit)
            if found is not None:
                limit, position = found, lineage[found].position
                self.openings[position], self._ends[position] = opening, self._head_end
                self._head_end = opening.position

    def warnings(self) -> list[str]:
        lost = self._lost_prompts
        if not lost:
            return []
        return [
            f"{LOG} lacks {lost} prompt(s) that the chat history has. Each counts as part of "
            "the turn before it, and is rewound with that turn."
        ]

    @cached_property
    def _lost_prompts(self) -> int:
        matched = set(self.openings.values())
        numbered = (opening for opening in self.source.openings if opening.prompt_index is not None)
        return sum(opening not in matched for opening in numbered)

    def _match(
        self, opening: Opening, places: dict[int | None, list[int]], limit: int
    ) -> int | None:
        if opening.prompt_index is not None:
            numbered = places.get(opening.prompt_index, [])
            same_number = numbered[: bisect_left(numbered, limit)][::-1]
            if len(same_number) == 1:
                return same_number[0]
            if same_number:
                return next((at for at in same_number if self._reads(opening, at)), same_number[0])
        for place in range(limit - 1, max(-1, limit - 1 - _LOOK_BACK), -1):
            span = self.lineage[place]
            if opening.is_command:
                if span.kind != "gap":
                    return place if span.kind == "command" else None
            elif (
                span.is_prompt
                and not self._is_claimed(span, opening)
                and self._reads(opening, place)
            ):
                return place
        return None

    def _is_claimed(self, span: Span, opening: Opening) -> bool:
        """An item within a turn can read like its prompt, which has the number."""
        return opening.prompt_index is None and span.grok_index in self._numbers

    def _reads(self, opening: Opening, place: int) -> bool:
        logged = self.lineage[place].preview
        return opening.preview.startswith(logged) if logged else not opening.preview

    def head(self) -> list[Item]:
        """All that precedes the first turn: the system prompt, the preamble, a summary."""
        return self.source.read(0, self.source.end if self._head_end is None else self._head_end)

    def bounds(self, span: Span) -> tuple[int, int] | None:
        opening = self.openings.get(span.position)
        return (opening.position, self._ends[span.position] or self.source.end) if opening else None

    def stretch(self, span: Span) -> list[Item] | None:
        bounds = self.bounds(span)
        return self.source.read(*bounds) if bounds else None

    def span_at(self, position: int) -> Span | None:
        """Return the span of an item. One ahead of every turn belongs to the compacted span."""
        place = bisect_right(self._aligned, position, key=lambda pair: pair[0])
        if place:
            return self._aligned[place - 1][1]
        compaction = last_compaction(self.lineage)
        return compaction[0] if compaction else None

    @cached_property
    def _aligned(self) -> list[tuple[int, Span]]:
        """The spans that the history holds, each with the position of its first item."""
        spans = [span for span in self.lineage if span.position in self.openings]
        return [(self.openings[span.position].position, span) for span in spans]

    def before(self, span: Span) -> list[Item]:
        return self.source.read(0, self.openings[span.position].position)


def outline_to_use(logged: Outline, chat: ChatSource) -> Outline:
    """The log's outline or, for a session that has lost its log, one of empty spans."""
    if logged.provisional or any(span.kind != "gap" for span in logged.spans) or not chat.openings:
        return logged
    outline = Outline()
    for place, opening in enumerate(chat.openings):
        span = outline.begin(place, "command" if opening.is_command else "prompt")
        span.stored_index, span.preview = opening.prompt_index, opening.preview
        span.typed, span.stop_reason = opening.reason is None, "unknown"
    return outline
