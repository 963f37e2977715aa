"""Finds the prompt that each rewind point counts under."""

from bisect import bisect_right
from collections import defaultdict
from functools import cached_property

from grokview.store.sources.grok.log.outline import Outline
from grokview.store.sources.grok.log.spans import Span
from grokview.store.sources.grok.point_lines import PointLine


def owners_of(
    lines: list[PointLine], outline: Outline, lineage: list[Span], until: int | None
) -> list[Span | None]:
    """Return a prompt of `lineage` for each line. One that was made from `until` on has none."""
    every_prompt = [span for span in outline.spans if span.kind == "prompt"]
    makers = _Makers(every_prompt).of(lines)
    if until is None and len(lineage) == len(outline.spans):
        return makers
    prompts = [span for span in lineage if span.kind == "prompt"]
    positions = {span.position for span in prompts}

    def owner(maker: Span | None) -> Span | None:
        if maker is None or (until is not None and maker.start >= until):
            return None
        if maker.position in positions:
            return maker
        place = bisect_right(prompts, maker.start, key=lambda prompt: prompt.start)
        return prompts[place - 1] if place else None

    return [owner(maker) for maker in makers]


class _Makers:
    """Stored numbers repeat, within a branch and across branches, so time decides."""

    def __init__(self, prompts: list[Span]) -> None:
        self._prompts = prompts

    def of(self, lines: list[PointLine]) -> list[Span | None]:
        """Return the prompt that made each point. As a rule it is the last with its number."""
        last = {span.grok_index: span for span in self._prompts}
        makers = []
        for line in lines:
            span = last.get(line.index)
            if span is None or not 0 < span.time_ms <= line.created_ms + 1:
                span = self._searched_for(line)
            makers.append(span)
        return makers

    def _searched_for(self, line: PointLine) -> Span | None:
        if line.index is None:
            return None
        same_number = self._by_index.get(line.index, [])
        for span in reversed(same_number or self._prompts):
            if 0 < span.time_ms <= line.created_ms + 1:
                return span
        return next((span for span in same_number if span.branch is None), None)

    @cached_property
    def _by_index(self) -> dict[int | None, list[Span]]:
        found = defaultdict(list)
        for span in self._prompts:
            found[span.grok_index].append(span)
        return found
