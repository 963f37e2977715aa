"""Puts a history together turn by turn, when no stored one holds it whole."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from grokview.store.model.progress import Progress
from grokview.store.sources.grok.chat.alignment import Alignment
from grokview.store.sources.grok.chat.compactions import (
    Compacted,
    is_same_summary,
    summary_of,
    unusable_compaction,
)
from grokview.store.sources.grok.chat.items import Item, leading_system_item, user_item
from grokview.store.sources.grok.entries import GrokEntry
from grokview.store.sources.grok.history.copies import Copies
from grokview.store.sources.grok.history.logged import (
    LoggedSpans,
    has_all_of,
    has_calls_of,
    says_exactly,
)
from grokview.store.sources.grok.history.losses import Lack, Losses
from grokview.store.sources.grok.history.replay import replay
from grokview.store.sources.grok.history.results import Results
from grokview.store.sources.grok.log.spans import LoggedCompaction, Span, last_compaction
from grokview.store.sources.grok.session_files import SessionFiles
from grokview.store.sources.grok.wrappers import USER_INFO_OPENING


class _Copy(NamedTuple):
    """Some items of a stored history."""

    items: list[Item]
    lacks: set[Lack]


class Assembler:
    """Takes each turn from the first stored history that has it intact, or else from the log."""

    def __init__(
        self,
        stored: SessionFiles,
        copies: Copies,
        log: LoggedSpans,
        results: Results,
        losses: Losses,
    ) -> None:
        self._stored = stored
        self._copies = copies
        self._results = results
        self._log = log
        self._losses = losses

    def assemble(self, lineage: list[Span], progress: Progress) -> list[Item]:
        """Return the history at the end of a lineage."""
        items, remaining = self._beginning(lineage)
        for done, span in enumerate(remaining):
            progress(done / len(remaining))
            items += self._turn(span)
        return items

    def _beginning(self, lineage: list[Span]) -> tuple[list[Item], list[Span]]:
        """Return the items that the history begins with, and the spans that follow them."""
        last = last_compaction(lineage)
        if last is not None:
            items = self._after_compaction(last.span, last.compaction)
            if items is not None:
                return items, lineage[lineage.index(last.span) + 1 :]
            self._losses.notes.append(
                f"{unusable_compaction(last.compaction)}, so the model gets the turns "
                "themselves in place of their summary."
            )
        return self._preamble(), lineage

    def _preamble(self) -> list[Item]:
        """Return what preceded the session's first prompt, or as much of it as is on disk."""
        for history in self._copies.histories(None):
            head = items_before_turns(history)
            if head and not summary_of(head):  # grok's forks can carry a later summary
                return head
        current_head = items_before_turns(self._stored.current)
        items = leading_system_item(current_head) or self._stored.system_item()
        user_info = self._stored.compactions.original_user_info() or _user_info_in(current_head)
        if user_info:
            items.append(user_item(user_info))
        else:
            self._losses.notes.append(
                "The context that grok injects at a session's start is not on disk."
            )
        return items

    def _after_compaction(self, span: Span, compaction: LoggedCompaction) -> list[Item] | None:
        """Return the compacted history, with the rest of the turn that the compaction fell in.

        Return None if neither the compaction file nor a stored history has the summary.
        """
        compacted = self._stored.compactions.compacted(compaction)
        compacted_length = len(compacted.items) if compacted else 0
        rest = self._log.entries_after(span, compaction)

        def heads() -> Iterator[_Copy]:
            for history in self._copies.histories(compaction.offset):
                head = items_before_turns(history, start=compacted_length)
                if _has_summary_of(head, compacted) and has_calls_of(head, rest):
                    yield _Copy(head, self._lacks(span, head, history, rest))

        head = self._fullest(span, heads())
        if head is not None:
            return head
        if compacted is None:
            return None
        items = list(compacted.items)
        if compaction.auto_continue:
            items.append(user_item(compaction.auto_continue, synthetic_reason="auto_continue"))
        return items + self._replayed(span, rest)

    def _turn(self, span: Span) -> list[Item]:
        """Return a span's items. If they are replayed, its damaged lines follow them."""
        damaged: list[Item] = []

        def stretches() -> Iterator[_Copy]:
            for history in self._copies.histories(span.epoch):
                stretch = _until_next_prompt(history.stretch(span) or [])
                if not stretch:
                    continue
                if not damaged:
                    damaged.extend(item for item in stretch if not item.data)
                if self._is_intact(span, stretch, history, after_damage=bool(damaged)):
                    yield _Copy(stretch, self._lacks(span, stretch, history))

        # A stored history has only a part of a turn that a compaction fell in.
        stretch = None if span.compactions else self._fullest(span, stretches())
        return stretch or self._replayed(span, self._log.entries(span)) + damaged

    def _lacks(
        self,
        span: Span,
        items: list[Item],
        history: Alignment,
        logged: list[GrokEntry] | None = None,
    ) -> set[Lack]:
        """Return what a history's items lack of the `logged` entries, by default the span's."""
        if history is self._stored.current:  # the model has nothing else
            return set()
        return self._log.lacks(span, items, self._log.entries(span) if logged is None else logged)

    def _fullest(self, span: Span, copies: Iterator[_Copy]) -> list[Item] | None:
        """Return the first copy that lacks nothing; else the first, and note what it lacks."""
        first = None
        for copy in copies:
            if not copy.lacks:
                return copy.items
            first = first or copy
        if first is None:
            return None
        self._losses.add_lacks(span, first.lacks)
        return first.items

    def _is_intact(
        self, span: Span, stretch: list[Item], history: Alignment, after_damage: bool
    ) -> bool:
        """Whether a stretch of a stored history is the whole turn, as the model had it."""
        if self._log.is_flattened(span, stretch):
            return False
        if after_damage:  # a damaged line may be any item, even the next prompt
            return says_exactly(stretch, self._log.entries(span))
        if history is not self._stored.current:  # it may be a shortened compaction request
            return self._log.has_every_call(span, stretch)
        if history.ends_with(span):  # the file may be cut short
            return has_all_of(stretch, self._log.entries(span))
        return True

    def _replayed(self, span: Span, entries: list[GrokEntry]) -> list[Item]:
        """Return items rebuilt from the log, and note what that loses."""
        parent = None if span.parent is None else self._stored.outline.spans[span.parent]
        after_interruption = parent is not None and parent.stop_reason == "cancelled"
        result_of = partial(self._results.whole, span)
        images = self._log.image_changes(span)
        rebuilt = replay(span, entries, result_of, images, after_interruption)
        if rebuilt.items and span.turn is not None:
            self._losses.replayed.append(span)
        self._losses.add_lacks(span, rebuilt.lacks)
        return rebuilt.items


def items_before_turns(history: Alignment, start: int = 0) -> list[Item]:
    """Return a history's items up to its first opening that has `start` or more before it."""
    chat = history.source
    first = chat.position_of(start)
    for opening in chat.openings:
        if opening.position >= first:
            return chat.read(0, opening.position)
    return chat.read(0, chat.end)


def _user_info_in(items: list[Item]) -> str:
    for item in items:
        if item.text.startswith(USER_INFO_OPENING):
            return item.text
    return ""


def _has_summary_of(head: list[Item], compacted: Compacted | None) -> bool:
    """Whether the items have the compaction's summary or, if that is unknown, any summary."""
    summary = summary_of(head)
    if not summary:
        return False
    return compacted is None or is_same_summary(summary, compacted.summary)


def _until_next_prompt(stretch: list[Item]) -> list[Item]:
    """Return a stretch without any later prompts in it, which the log has lost."""
    for position in range(1, len(stretch)):
        if stretch[position].prompt_index is not None:
            return stretch[:position]
    return stretch
