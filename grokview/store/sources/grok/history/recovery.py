"""The chat history that the model had at a given moment, from the best source that exists.

1. Cut it from a stored history that has it whole; failing that, assemble it turn by turn.
2. Give each call that has no result the one in another copy, or in the log.
3. Restore the results that grok has pruned since.
"""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from grokview.store.model.progress import Progress, unreported
from grokview.store.sources.grok.chat.alignment import Alignment
from grokview.store.sources.grok.chat.compactions import summary_of
from grokview.store.sources.grok.chat.items import Item
from grokview.store.sources.grok.chat.pruning import Pruning
from grokview.store.sources.grok.chat.reading import LongChat
from grokview.store.sources.grok.history.assembly import Assembler, items_before_turns
from grokview.store.sources.grok.history.copies import Copies
from grokview.store.sources.grok.history.logged import LoggedSpans, is_bare
from grokview.store.sources.grok.history.losses import Losses
from grokview.store.sources.grok.history.old_turns import OldTurns, first_recent_span
from grokview.store.sources.grok.history.results import Results
from grokview.store.sources.grok.history.unpruning import Unpruner
from grokview.store.sources.grok.log.spans import Span, last_compaction, last_epoch
from grokview.store.sources.grok.session_files import SessionFiles


@dataclass(frozen=True)
class History:
    items: list[Item]
    losses: list[str]  # what could not be recovered
    old_turns: OldTurns | None = None  # they precede `items`, if the chat is a `LongChat`

    def parts(self) -> Iterator[list[Item]]:
        """Yield all of it, a part at a time."""
        if self.old_turns:
            yield from self.old_turns.parts()
        yield self.items


class _Cut(NamedTuple):
    """The first items of a stored history."""

    items: list[Item]
    is_from_current: bool
    first_span: Span | None = None  # set if the items begin with it, and old turns precede them


def history_at(
    stored: SessionFiles,
    lineage: list[Span],
    following: Span | None,
    rules: Pruning,
    progress: Progress = unreported,
) -> History:
    """Return the history at the end of `lineage`. `following` is the span that came next."""
    log = LoggedSpans(stored.index.path, stored.outline)
    copies = Copies(stored)
    losses = Losses()
    results = Results(copies, log, losses)
    cut = _stored_before(stored, log, lineage, following, rules) if following else None
    if cut and cut.first_span:
        opening = stored.current.openings[cut.first_span.position]
        first = bisect_left(lineage, cut.first_span.position, key=lambda span: span.position)
        unpruner = Unpruner(log, results, lineage[first:])
        items = unpruner.with_every_result(cut.items)
        items = unpruner.as_pruned_then(items, rules, False, opening.users_before)
        old_turns = OldTurns(stored.current, opening.position, last_epoch(lineage), log, results)
        return History(items, losses.messages(), old_turns)
    if cut is None:
        items = Assembler(stored, copies, log, results, losses).assemble(lineage, progress)
        may_be_trimmed = True
    else:
        items = cut.items
        # Only the current history is sure to hold results at their full length.
        may_be_trimmed = not cut.is_from_current
    unpruner = Unpruner(log, results, lineage)
    items = unpruner.as_pruned_then(unpruner.with_every_result(items), rules, may_be_trimmed)
    return History(items, losses.messages())


def mended_history(stored: SessionFiles, rules: Pruning) -> History:
    """Return the current history less its damaged lines, plus all that the log can give back."""
    lineage = stored.outline.surviving()
    items = stored.chat.history.items
    if items and _is_undamaged(items) and not _lacking_turns(stored, lineage):
        log = LoggedSpans(stored.index.path, stored.outline)
        losses = Losses()
        unpruner = Unpruner(log, Results(Copies(stored), log, losses), lineage)
        return History(unpruner.with_every_result(items), losses.messages())
    history = history_at(stored, lineage, None, rules)
    return History([item for item in history.items if item.data], history.losses)


def lacking_turns(stored: SessionFiles) -> list[Span]:
    """Return the surviving prompts that the current history should hold, and has lost."""
    return _lacking_turns(stored, stored.outline.surviving())


def _lacking_turns(stored: SessionFiles, lineage: list[Span]) -> list[Span]:
    current = stored.current
    epoch = last_epoch(current.lineage)
    if epoch is None and summary_of(items_before_turns(current)):
        return []  # a fork of grok's, whose summary stands for the turns
    if len(current.openings) == len(current.lineage):
        return []
    unmatched = [span for span in lineage if span.position not in current.openings]
    return [span for span in unmatched if span.is_prompt and span.epoch == epoch]


def _stored_before(
    stored: SessionFiles, log: LoggedSpans, lineage: list[Span], following: Span, rules: Pruning
) -> _Cut | None:
    """Return the items before `following`, from the first stored history that has them whole.

    A history qualifies only if it has `following` as it was sent, since then nothing has
    rewritten what precedes that turn.
    """
    for history in stored.histories(following.epoch):
        stretch = history.stretch(following)
        if not stretch or log.is_flattened(following, stretch):
            continue
        is_long = isinstance(history.source, LongChat)
        first = first_recent_span(history, lineage, following, rules) if is_long else None
        items = history.before(following, first)
        is_current = history is stored.current
        if is_current:
            is_whole = _is_undamaged(items) and not _lacking_turns(stored, lineage)
        else:
            is_whole = _has_every_turn(history, log, lineage, following.epoch)
        if is_whole:
            return _Cut(items, is_current, first)
    return None


def _has_every_turn(
    history: Alignment, log: LoggedSpans, lineage: list[Span], epoch: int | None
) -> bool:
    """Whether a history has all of an epoch's turns, whole. A compaction request may not."""
    last = last_compaction(lineage)
    if last and log.lacks(last.span, history.head(), log.entries_after(*last)):
        return False
    for span in lineage:
        if span.epoch != epoch or span.kind == "gap":
            continue
        stretch = history.stretch(span)
        if not stretch:
            return False
        if not is_bare(stretch) and not log.has_every_call(span, stretch):
            return False
        if log.lacks(span, stretch, log.entries(span)):
            return False
    return True


def _is_undamaged(items: list[Item]) -> bool:
    return all(item.data for item in items)
