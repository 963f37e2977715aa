"""Finds the result that the model got for a call: in a stored history, or else in the log.

This is the only way by which a logged result reaches the model.
"""

import re
from collections.abc import Hashable, Iterator
from functools import lru_cache

from grokview.store.sources.grok.chat.alignment import Alignment
from grokview.store.sources.grok.chat.items import Item, result_item
from grokview.store.sources.grok.chat.pruning import PLACEHOLDER, TRIM_MARK, is_cleared
from grokview.store.sources.grok.entries import GrokCall
from grokview.store.sources.grok.history.copies import Copies
from grokview.store.sources.grok.history.logged import LoggedSpans
from grokview.store.sources.grok.history.losses import Losses, Shortfall
from grokview.store.sources.grok.history.pairing import Answered
from grokview.store.sources.grok.history.replay import unfinished_result
from grokview.store.sources.grok.log.spans import Span

# What grok puts in place of the text that it cuts from a request.
_CUT = re.compile(
    re.escape(TRIM_MARK) + r"|\n?\[\.\.\. truncated \d+ bytes to fit the compaction window \.\.\.\]"
)
_PARTS_KEPT = 64  # in memory


def is_shortened(item: Item) -> bool:
    """Whether an item is a result from which grok has cut a part."""
    return item.type == "tool_result" and _CUT.search(item.text) is not None


class Results:
    """Looks results up, and notes in `losses` how each falls short of the original."""

    def __init__(self, copies: Copies, log: LoggedSpans, losses: Losses) -> None:
        self._copies = copies
        self._log = log
        self._shortfalls = losses.results
        self._by_key = lru_cache(_PARTS_KEPT)(self._results_by_key)

    def whole(self, span: Span, answered: Answered, filler: Item) -> Item:
        """Return a call's result with its images, or the filler if it never had one."""
        stored = self._stored(span, answered)
        if stored:
            return stored
        call = answered.last_finished
        if call is None:
            return filler
        if self._is_hidden(span, answered):
            # A cleared copy still has whatever images the model got.
            pruned = next(self._stored_copies(span, answered.key), None)
            return self._noted(pruned or result_item(call.id, PLACEHOLDER), "hidden")
        result = result_item(call.id, call.result or "", call.result_images)
        return self._noted(result, _shortfall_of(call))

    def restored(self, span: Span, answered: Answered, result: Item) -> Item:
        """Return a cleared or shortened result with the fullest text that the model had."""
        stored = self._stored(span, answered)
        if stored:
            result = result.with_content(stored.text)
            if not is_shortened(result):
                return result
        call = answered.last_finished
        if call is None:
            if is_cleared(result) and answered.calls:
                filler = unfinished_result(span, self._log.entries(span), answered.calls[-1])
                return result.with_content(filler.text)
            return self.give_up(result)
        if self._is_hidden(span, answered):
            return self._noted(result, "hidden")
        if is_cleared(result):
            return self._noted(result.with_content(call.result), _shortfall_of(call))
        return self._lengthened(result, call)

    def give_up(self, result: Item) -> Item:
        """Note that a result stays as short as it is, and return it."""
        return self._noted(result, "missing")

    def is_best_known(self, result: Item) -> bool:
        """Whether a result is known to be the best there is."""
        return result in self._shortfalls

    def forget(self, result: Item) -> None:
        """Take back the note on a result, because the model no longer had its text."""
        self._shortfalls.pop(result, None)

    def _lengthened(self, result: Item, call: GrokCall) -> Item:
        """Return a shortened result with the log's text, if what is left of it agrees with that."""
        logged = call.result or ""
        if result.text.startswith(logged):  # the tool itself printed what looks like a cut
            return result
        head, tail = _CUT.split(result.text, maxsplit=1)
        if call.result_is_exact and logged.startswith(head) and logged.endswith(tail):
            return self._noted(result.with_content(logged), "logged")
        return self.give_up(result)

    def _is_hidden(self, span: Span, answered: Answered) -> bool:
        hooked = self._log.hooked_tools(span)
        return any(hooked.covers(call) for call in answered.calls)

    def _noted(self, result: Item, shortfall: Shortfall) -> Item:
        self._shortfalls[result] = shortfall
        return result

    def _stored(self, span: Span, answered: Answered) -> Item | None:
        """Return the first whole copy of a result; else a shortened one; else None."""
        shortened = None
        for copy in self._stored_copies(span, answered.key):
            if is_shortened(copy):
                shortened = shortened or copy
            elif not is_cleared(copy):
                return copy
        return shortened

    def _stored_copies(self, span: Span, key: Hashable) -> Iterator[Item]:
        epochs = [span.epoch, *(compaction.offset for compaction in span.compactions)]
        for epoch in epochs:
            for history in self._copies.histories(epoch):
                copy = self._by_key(span.position, epoch, history).get(key)
                if copy:
                    yield copy

    def _results_by_key(
        self, position: int, epoch: int | None, history: Alignment
    ) -> dict[Hashable, Item]:
        """Return the results that a history has of the span at a position."""
        span = self._log.span(position)
        items = history.stretch(span) or []
        if not items and epoch != span.epoch:  # the rest of a turn follows its compaction's summary
            items = history.head()
        pairs = self._log.pair(span, epoch, items)
        return {answered.key: items[place] for place, answered in pairs.items()}


def _shortfall_of(call: GrokCall) -> Shortfall:
    return "logged" if call.result_is_exact else "approximate"
