"""The entries of a timeline that come from stored chat histories rather than from the log."""

from collections.abc import Container, Iterator

from grokview.store.sources.grok.chat.alignment import Alignment
from grokview.store.sources.grok.chat.compactions import (
    Compactions,
    is_same_summary,
    summary_of,
    unusable_compaction,
)
from grokview.store.sources.grok.chat.items import Item, leading_system_item, user_item
from grokview.store.sources.grok.entries import GrokEntry
from grokview.store.sources.grok.log.spans import LoggedCompaction, Span, last_epoch
from grokview.store.sources.grok.timeline.from_chat import entries_of_items
from grokview.store.sources.grok.timeline.turn import as_compaction


class ChatSide:
    """Reads the current chat history and, for earlier epochs, what compactions left."""

    def __init__(self, current: Alignment, compactions: Compactions) -> None:
        self._current = current
        self._compactions = compactions
        self._current_epoch = last_epoch(current.lineage)

    def head(self) -> list[GrokEntry]:
        """Return what precedes the first turn."""
        history = next(self._histories(None), None)
        items = history.head() if history else self._rebuilt_head()
        entries = entries_of_items(items)
        for number, entry in enumerate(entries):
            entry.key = f"head+{number}"
        return entries

    def stretch(self, span: Span, logged_calls: Container[str]) -> list[GrokEntry]:
        """Return a span's entries, up to any compaction, from the first history that has it."""
        if span.compactions:
            logged_calls = ()  # a call that is logged after the compaction is not joined to these
        for history in self._histories(span.epoch):
            items = history.stretch(span)
            if items:
                return entries_of_items(items, logged_calls)
        return []

    def after_compaction(
        self, boundary: GrokEntry, compaction: LoggedCompaction
    ) -> list[GrokEntry]:
        """Give a compaction's entry its summary, and return what else the compaction injected."""
        compacted = self._compactions.compacted(compaction)
        history = next(self._histories(compaction.offset), None)
        if history:
            items = history.head()
        elif compacted:
            items = compacted.items
        else:
            items = []
        summary = compacted.summary if compacted else summary_of(items)
        boundary.text = summary
        boundary.synthetic_reason = "compaction_meta"
        boundary.compaction = as_compaction(compaction)
        boundary.revision += 1
        entries = entries_of_items([item for item in items if item.type == "user"])
        if compacted is None:
            entries.insert(0, GrokEntry("warning", f"{unusable_compaction(compaction)}."))
        if not summary:
            return entries
        stored = summary_of(items)
        if is_same_summary(stored, summary):
            summary = stored
        return [entry for entry in entries if summary not in entry.text]

    def _histories(self, epoch: int | None) -> Iterator[Alignment]:
        """Yield the stored histories of an epoch, the most faithful first."""
        if epoch == self._current_epoch and self._current.source.end:
            yield self._current
        yield from self._compactions.histories_of(epoch)

    def _rebuilt_head(self) -> list[Item]:
        """Return what is still known of the head, once every history has been compacted."""
        items = leading_system_item(self._current.head())
        user_info = self._compactions.original_user_info()
        if user_info:
            items.append(user_item(user_info))
        return items
