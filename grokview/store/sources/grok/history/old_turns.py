"""The first turns of a long chat, which are never all in memory.

Every result in them has expired. So they lose nothing, and only writing the history reads them.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from grokview.store.sources.grok.chat.alignment import Alignment, Bounds
from grokview.store.sources.grok.chat.items import Item
from grokview.store.sources.grok.chat.pruning import Pruning, age_of_expiry, cleared
from grokview.store.sources.grok.chat.repair import repair
from grokview.store.sources.grok.history.logged import LoggedSpans
from grokview.store.sources.grok.history.results import Results
from grokview.store.sources.grok.history.unpruning import prompts_begun
from grokview.store.sources.grok.log.spans import Span


def first_recent_span(
    chat: Alignment, lineage: list[Span], following: Span, rules: Pruning
) -> Span | None:
    """Return the last span ahead of which every result had expired when `following` was sent."""
    user_items = chat.openings[following.position].users_before
    age = age_of_expiry(user_items, prompts_begun(lineage), rules)
    if age is None:
        return None
    for span, opening in chat.earlier_openings(following):
        if user_items - opening.users_before > age:
            return span
    return None


@dataclass(frozen=True)
class OldTurns:
    chat: Alignment
    end: int  # the position of the first item that is not of them
    epoch: int | None
    log: LoggedSpans
    results: Results

    def parts(self) -> Iterator[list[Item]]:
        """Yield the items as the model had them: the head, and then each turn."""
        for bounds in self.chat.parts_before(self.end):
            items = self._with_every_result(bounds)
            yield [cleared(item) if item.type == "tool_result" else item for item in items]

    def _with_every_result(self, bounds: Bounds) -> list[Item]:
        stored = self.chat.source.read(bounds.start, bounds.end)
        items = repair(stored)
        fillers = set(items).difference(stored)
        span = self.chat.span_at(bounds.start)
        if fillers and span:
            for place, answered in self.log.pair(span, self.epoch, items).items():
                if items[place] in fillers:
                    items[place] = self.results.whole(span, answered, items[place])
        return items
