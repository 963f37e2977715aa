"""Gives a recovered history's tool results the length that they had at the time."""

from grokview.store.sources.grok.chat.alignment import Alignment
from grokview.store.sources.grok.chat.items import Item
from grokview.store.sources.grok.chat.pruning import Pruning, cleared, expired, is_cleared
from grokview.store.sources.grok.chat.reading import ChatList
from grokview.store.sources.grok.chat.repair import repair
from grokview.store.sources.grok.history.logged import LoggedSpans
from grokview.store.sources.grok.history.pairing import Answered
from grokview.store.sources.grok.history.results import Results, is_shortened
from grokview.store.sources.grok.log.spans import Span, last_epoch


class Unpruner:
    """Restores the results that a history has lost, or that grok has shortened since a moment."""

    def __init__(self, log: LoggedSpans, results: Results, lineage: list[Span]) -> None:
        self._log = log
        self._results = results
        self._lineage = lineage

    def with_every_result(self, items: list[Item]) -> list[Item]:
        """Return the items with one result for each call. A crash or damage leaves some without."""
        repaired = repair(items)
        known = set(items)
        fillers = [position for position, item in enumerate(repaired) if item not in known]
        for position, (span, answered) in self._traced(repaired, fillers).items():
            repaired[position] = self._results.whole(span, answered, repaired[position])
        return repaired

    def as_pruned_then(
        self, items: list[Item], rules: Pruning, may_be_trimmed: bool, users_before: int = 0
    ) -> list[Item]:
        """Return the items with just those results cleared that were so at the lineage's end."""
        old = expired(items, prompts_begun(self._lineage), rules, users_before)
        pruned = list(items)
        doubtful = []  # the positions of the results that may be shorter than they were then
        for position, item in enumerate(items):
            if position in old:
                pruned[position] = cleared(item)
                self._results.forget(item)
            elif self._results.is_best_known(item):
                continue
            elif is_cleared(item) or (may_be_trimmed and is_shortened(item)):
                doubtful.append(position)
        traced = self._traced(items, doubtful)
        for position in doubtful:
            if position in traced:
                span, answered = traced[position]
                pruned[position] = self._results.restored(span, answered, items[position])
            else:
                self._results.give_up(items[position])
        return pruned

    def _traced(self, items: list[Item], positions: list[int]) -> dict[int, tuple[Span, Answered]]:
        """Return the span and the call of the results at these positions, where they are known."""
        if not positions:
            return {}
        alignment = Alignment(ChatList(items), self._lineage)
        epoch = last_epoch(self._lineage)
        traced = {}
        for part in dict.fromkeys(alignment.part_at(position) for position in positions):
            span = alignment.span_at(part.start)
            if span is None:
                continue
            pairs = self._log.pair(span, epoch, items[part.start : part.end])
            for place, answered in pairs.items():
                traced[part.start + place] = (span, answered)
        return {position: traced[position] for position in positions if position in traced}


def prompts_begun(lineage: list[Span]) -> int:
    """Return how many prompts grok had counted by the end of a lineage."""
    for span in reversed(lineage):
        if span.is_prompt:
            return (span.grok_index or 0) + 1
    return 0
