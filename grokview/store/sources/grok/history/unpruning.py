"""Gives a recovered history's tool results the length that they had at the time."""

from grokview.store.sources.grok.chat.alignment import Alignment
from grokview.store.sources.grok.chat.items import Item
from grokview.store.sources.grok.chat.pruning import Pruning, cleared, expired, is_cleared
from grokview.store.sources.grok.chat.reading import ChatList
from grokview.store.sources.grok.history.logged import LoggedSpans
from grokview.store.sources.grok.history.losses import Losses
from grokview.store.sources.grok.history.replay import replay
from grokview.store.sources.grok.log.spans import Span
from grokview.store.sources.grok.session_files import SessionFiles


class Unpruner:
    """Restores the results that grok has cleared or trimmed since a moment."""

    def __init__(self, stored: SessionFiles, log: LoggedSpans, losses: Losses) -> None:
        self._stored = stored
        self._log = log
        self._losses = losses

    def as_pruned_then(
        self, items: list[Item], lineage: list[Span], rules: Pruning, may_be_trimmed: bool
    ) -> list[Item]:
        """Return the items with just those results cleared that were so at the lineage's end."""
        old = expired(items, _prompts_begun(lineage), rules)
        pruned = list(items)
        doubtful = []  # the positions of the results that may be shorter than they were then
        for position, item in enumerate(items):
            if position in old:
                pruned[position] = cleared(item)
            elif is_cleared(item) or (may_be_trimmed and item.type == "tool_result"):
                doubtful.append(position)
        if not doubtful:
            return pruned
        alignment = Alignment(ChatList(items), lineage)
        for position in doubtful:
            span = alignment.span_at(position)
            if span:
                pruned[position] = self._restored(items[position], span)
        missing = sum(1 for position in doubtful if is_cleared(pruned[position]))
        if missing:
            self._losses.notes.append(
                f"{missing} pruned tool result(s) are not in the log to restore."
            )
        return pruned

    def _restored(self, result: Item, span: Span) -> Item:
        """Return a result with the fullest text that is known of it."""
        if not is_cleared(result):
            return self._untrimmed(result, span)
        text = self._stored_text(result.call_id, span)
        if text is None:
            return self._from_log(result, span)
        return self._restored(result.with_content(text), span)  # that text may be trimmed too

    def _untrimmed(self, result: Item, span: Span) -> Item:
        """Return a result with the log's text, if that is word for word and longer."""
        call = self._log.call(span, result.call_id)
        if call and call.result_is_exact and call.result and len(call.result) > len(result.text):
            return result.with_content(call.result)
        return result

    def _stored_text(self, call_id: str, span: Span) -> str | None:
        """Return a call's result from the first stored history that has not cleared it."""
        for history in self._stored.histories(span.epoch):
            for item in history.stretch(span) or []:
                if item.type == "tool_result" and item.call_id == call_id and not is_cleared(item):
                    return item.text
        return None

    def _from_log(self, result: Item, span: Span) -> Item:
        """Return a cleared result with the log's text; unchanged if the log lacks the call."""
        call = self._log.call(span, result.call_id)
        if call is None:
            return result
        if call.result is None:
            return result.with_content(self._filler_text(result, span))
        if not call.result_is_exact:
            self._losses.approximate_results += 1
        return result.with_content(call.result)

    def _filler_text(self, result: Item, span: Span) -> str:
        """Return what grok told the model of a call that never finished."""
        for item in replay(span, self._log.entries(span)).items:
            if item.call_id == result.call_id:
                return item.text
        return result.text


def _prompts_begun(lineage: list[Span]) -> int:
    """Return how many prompts grok had counted by the end of a lineage."""
    for span in reversed(lineage):
        if span.is_prompt:
            return (span.grok_index or 0) + 1
    return 0
