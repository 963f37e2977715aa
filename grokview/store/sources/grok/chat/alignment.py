"""Finds the stretch of a chat history that belongs to each span of the log."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from grokview.store.model.session import Session
from grokview.store.sources.grok.chat.items import Item
from grokview.store.sources.grok.chat.reading import ChatSource, Opening
from grokview.store.sources.grok.layout import LOG
from grokview.store.sources.grok.log.outline import Outline
from grokview.store.sources.grok.log.spans import Span, last_compaction

_LOOK_BACK = 50  # spans, when text is all there is to go by


class Bounds(NamedTuple):
    """Where a stretch lies, in the positions of its history."""

    start: int
    end: int


class _Matched(NamedTuple):
    spans: list[Span]
    openings: list[Opening]  # that of each span


class Alignment:
    """A chat history matched to a lineage. A span's *stretch* is the items that belong to it.

    Stored prompt indexes repeat and skip, so order and text decide along with them.
    """

    def __init__(self, source: ChatSource, lineage: list[Span]) -> None:
        self.source = source
        self.lineage = lineage
        matched = self._one_to_one() or self._aligned()
        self._matched_spans = matched.spans
        # The position of the first item of each matched span.
        self._starts = [opening.position for opening in matched.openings]
        positions = [span.position for span in matched.spans]
        self.openings = dict(zip(positions, matched.openings, strict=True))  # by span position

    def _one_to_one(self) -> _Matched | None:
        """Return the usual match, if it is so: the last prompts, each with a number of its own."""
        openings = list(self.source.openings)
        numbers = [opening.prompt_index for opening in openings]
        prompts = [span for span in self.lineage if span.kind == "prompt"]
        stored = [span.stored_index for span in prompts]
        first = len(prompts) - len(openings)
        is_usual = None not in stored and len(set(stored)) == len(stored)
        if first >= 0 and is_usual and stored[first:] == numbers:
            return _Matched(prompts[first:], openings)
        return None

    def _aligned(self) -> _Matched:
        """Match from the end backwards, since a compacted history has only the last turns."""
        matcher = _Matcher(self.source.openings, self.lineage)
        limit = len(self.lineage)
        spans = []
        openings = []
        for opening in reversed(self.source.openings):
            place = matcher.place_of(opening, limit)
            if place is not None:
                spans.append(self.lineage[place])
                openings.append(opening)
                limit = place
        return _Matched(spans[::-1], openings[::-1])

    def warnings(self, session: Session) -> list[str]:
        lost = len(self._unmatched_prompts)
        if session.is_subagent:  # it may begin with its parent's turns, which its log never has
            lost = sum(1 for opening in self._unmatched_prompts if not self._is_in_head(opening))
        if not lost:
            return []
        return [
            f"{LOG} lacks {lost} prompt(s) that the chat history has. Each counts as part of "
            "the turn before it, and is rewound with that turn."
        ]

    @cached_property
    def _unmatched_prompts(self) -> list[Opening]:
        """The numbered prompts of the history that match no span."""
        if len(self.openings) == len(self.source.openings):
            return []
        matched = set(self.openings.values())
        numbered = [opening for opening in self.source.openings if opening.prompt_index is not None]
        return [opening for opening in numbered if opening not in matched]

    def _is_in_head(self, opening: Opening) -> bool:
        return not self._starts or opening.position < self._starts[0]

    def head(self) -> list[Item]:
        """Return all that precedes the first turn: the system prompt, the preamble, a summary."""
        end = self._starts[0] if self._starts else self.source.end
        return self.source.read(0, end)

    def bounds(self, span: Span) -> Bounds | None:
        """Return where a span's stretch lies, or None if the history lacks the span."""
        opening = self.openings.get(span.position)
        if opening is None:
            return None
        return self.part_at(opening.position)

    def stretch(self, span: Span) -> list[Item] | None:
        """Return a span's items, or None if the history lacks the span."""
        bounds = self.bounds(span)
        return self.source.read(bounds.start, bounds.end) if bounds else None

    def ends_with(self, span: Span) -> bool:
        """Whether a span's stretch runs to the end of the history."""
        bounds = self.bounds(span)
        return bounds is not None and bounds.end == self.source.end

    def before(self, span: Span, first: Span | None = None) -> list[Item]:
        """Return the items ahead of a span: all, or those from `first` on. It must have both."""
        start = self.openings[first.position].position if first else 0
        return self.source.read(start, self.openings[span.position].position)

    def span_at(self, position: int) -> Span | None:
        """Return the span of an item. One ahead of every turn belongs to the compacted span."""
        spans_begun = bisect_right(self._starts, position)
        if spans_begun:
            return self._matched_spans[spans_begun - 1]
        last = last_compaction(self.lineage)
        return last.span if last else None

    def part_at(self, position: int) -> Bounds:
        """Return where the stretch with an item lies, or the head if the item is in that."""
        spans_begun = bisect_right(self._starts, position)
        start = self._starts[spans_begun - 1] if spans_begun else 0
        end = self._starts[spans_begun] if spans_begun < len(self._starts) else self.source.end
        return Bounds(start, end)

    def parts_before(self, position: int) -> Iterator[Bounds]:
        """Yield where the head and each stretch lie, up to the start of a stretch."""
        starts = self._starts[: bisect_right(self._starts, position)]
        for start, end in pairwise([0, *starts]):
            yield Bounds(start, end)

    def earlier_openings(self, span: Span) -> Iterator[tuple[Span, Opening]]:
        """Yield the matched spans before a matched one, the nearest first."""
        place = bisect_left(self._starts, self.openings[span.position].position)
        for earlier in reversed(self._matched_spans[:place]):
            yield earlier, self.openings[earlier.position]


class _Matcher:
    """Finds the span that an opening began. A *place* is an index into the lineage."""

    def __init__(self, openings: list[Opening], lineage: list[Span]) -> None:
        self._lineage = lineage
        self._indexes_in_chat = {opening.prompt_index for opening in openings}
        self._places_by_index: dict[int | None, list[int]] = defaultdict(list)
        for place, span in enumerate(lineage):
            if span.is_prompt:
                self._places_by_index[span.grok_index].append(place)

    def place_of(self, opening: Opening, limit: int) -> int | None:
        """Return the place, below `limit`, of the span that an opening began; else None."""
        if opening.prompt_index is not None:
            place = self._by_index(opening, limit)
            if place is not None:
                return place
        nearest_first = reversed(range(max(0, limit - _LOOK_BACK), limit))
        if opening.is_command:
            return self._as_command(nearest_first)
        return self._by_text(opening, nearest_first)

    def _by_index(self, opening: Opening, limit: int) -> int | None:
        """Return the last prompt with the opening's index, preferring one with its text too."""
        places = self._places_by_index.get(opening.prompt_index, [])
        candidates = places[: bisect_left(places, limit)]
        if not candidates:
            return None
        if len(candidates) > 1:
            for place in reversed(candidates):
                if _reads_alike(opening, self._lineage[place]):
                    return place
        return candidates[-1]

    def _as_command(self, places: Iterable[int]) -> int | None:
        """Return the first place that is no gap, provided that it is a `!` command."""
        for place in places:
            kind = self._lineage[place].kind
            if kind == "command":
                return place
            if kind == "prompt":
                break
        return None

    def _by_text(self, opening: Opening, places: Iterable[int]) -> int | None:
        """Return the first prompt that reads like the opening."""
        for place in places:
            span = self._lineage[place]
            if not span.is_prompt:
                continue
            # An item within a turn can read like the turn's prompt, which has the index.
            if opening.prompt_index is None and span.grok_index in self._indexes_in_chat:
                continue
            if _reads_alike(opening, span):
                return place
        return None


def _reads_alike(opening: Opening, span: Span) -> bool:
    if not span.preview:
        return not opening.preview
    return opening.preview.startswith(span.preview)


def outline_to_use(logged: Outline, chat: ChatSource) -> Outline:
    """Return the log's outline or, for a session that has lost its log, one of empty spans."""
    has_turns = any(span.kind != "gap" for span in logged.spans)
    if logged.provisional or has_turns or not chat.openings:
        return logged
    outline = Outline()
    for place, opening in enumerate(chat.openings):
        span = outline.begin(place, "command" if opening.is_command else "prompt")
        span.stored_index = opening.prompt_index
        span.preview = opening.preview
        span.typed = opening.reason is None
        span.stop_reason = "unknown"
    return outline
