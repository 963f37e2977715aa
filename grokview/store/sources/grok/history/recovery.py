"""The chat history that the model had at a given moment, from the best source that exists."""

from dataclasses import dataclass
from functools import lru_cache

from grokview.store.disk.values import Json, as_str
from grokview.store.model.progress import Progress, unreported
from grokview.store.sources.grok.chat.alignment import Alignment
from grokview.store.sources.grok.chat.compactions import Compacted, summary_of, unusable_compaction
from grokview.store.sources.grok.chat.items import Item, result_item, user_item
from grokview.store.sources.grok.chat.pruning import Pruning, cleared, expired, is_cleared
from grokview.store.sources.grok.chat.reading import ChatList
from grokview.store.sources.grok.chat.repair import cancelled, repair
from grokview.store.sources.grok.entries import GrokCall, GrokEntry
from grokview.store.sources.grok.history.replay import replay
from grokview.store.sources.grok.log.outline import last_compaction
from grokview.store.sources.grok.log.reader import read_span
from grokview.store.sources.grok.log.spans import LoggedCompaction, Span
from grokview.store.sources.grok.session_files import SessionFiles


@dataclass(frozen=True)
class History:
    items: list[Item]
    losses: list[str]  # what could not be recovered


def history_at(
    records: SessionFiles,
    lineage: list[Span],
    following: Span | None,
    rules: Pruning,
    progress: Progress = unreported,
) -> History:
    """The history at the end of `lineage`. `following` is the span that came next, if any."""
    return _Recovery(records, lineage, progress).run(following, rules)


def lacking_turns(records: SessionFiles) -> list[Span]:
    return _Recovery(records, records.outline.surviving(), unreported).lacking_turns()


def mended_history(records: SessionFiles, rules: Pruning) -> History:
    """The current history without its damaged lines, and with all that the log can give back."""
    recovery, items = (
        _Recovery(records, records.outline.surviving(), unreported),
        records.chat[0].items,
    )
    if items and all(item.data for item in items) and not recovery.lacking_turns():
        return History(repair(items, recovery.result_from_log), [])
    history = recovery.run(None, rules)
    return History([item for item in history.items if item.data], history.losses)


class _Recovery:
    def __init__(self, records: SessionFiles, lineage: list[Span], progress: Progress) -> None:
        self.records, self.lineage, self.progress = records, lineage, progress
        self.losses: list[str] = []
        self.replayed: list[Span] = []
        self.lost_reasoning = False
        self.approximate = 0
        self.from_current = False
        self.logged = lru_cache(8)(self._read_span)

    def _read_span(self, position: int) -> list[GrokEntry]:
        return read_span(self.records.index.path, self.records.outline.spans[position])

    def _calls(self, span: Span) -> dict[str, GrokCall]:
        entries = self.logged(span.position)
        return {entry.tool.id: entry.tool for entry in entries if entry.tool}

    def run(self, following: Span | None, rules: Pruning) -> History:
        items = self._stored_before(following) if following else None
        if items is None:
            self.from_current = False
            items = self._assembled(self.lineage)
        items = self._as_pruned_then(repair(items, self.result_from_log), rules)
        if self.replayed:
            lost = "injected context" + " and reasoning items" * self.lost_reasoning
            self.losses.append(
                f"Only the log still holds {_turn_list(self.replayed)}. The calls, results and "
                f"messages come back from it; any {lost} cannot."
            )
        if self.approximate:
            self.losses.append(
                f"{self.approximate} tool result(s) come back as you saw them, which may not be "
                "word for word what the model got."
            )
        return History(items, self.losses)

    def _stored_before(self, following: Span) -> list[Item] | None:
        """A history that holds the next turn as it was sent holds all before it as it was then."""
        for source in self.records.histories(following.epoch):
            stretch = source.stretch(following)
            if not stretch or self._is_flattened(following, stretch):
                continue
            self.from_current = source is self.records.current
            items = source.before(following)
            if self.from_current:
                whole = all(item.data for item in items) and not self.lacking_turns()
            else:
                whole = self._has_every_turn(source, following.epoch)
            if whole:
                return items
        return None

    def lacking_turns(self) -> list[Span]:
        """Those that the current history should hold, and has lost."""
        current, live = self.records.current, self.records.current.lineage
        epoch = live[-1].closing_epoch if live else None
        if epoch is None and summary_of(_until_turn(current, 0)):
            return []  # a fork of grok's, whose summary stands for the turns
        prompts = (span for span in self.lineage if span.is_prompt and span.epoch == epoch)
        return [span for span in prompts if span.position not in current.openings]

    def _has_every_turn(self, source: Alignment, epoch: int | None) -> bool:
        """A compaction request may be a shortened retry."""
        for span in self.lineage:
            if span.epoch == epoch and span.kind != "gap":
                stretch = source.stretch(span)
                if not stretch or not (_is_bare(stretch) or self._has_every_call(span, stretch)):
                    return False
        return True

    def _is_flattened(self, span: Span, stretch: list[Item]) -> bool:
        """Whether this is the prose that grok's own rewind makes of a turn."""
        if not _is_bare(stretch) or not span.is_prompt:
            return False
        rewound = any(branch.offset > span.start for branch in self.records.outline.branches)
        return rewound or not self._has_every_call(span, stretch)

    def _has_every_call(self, span: Span, stretch: list[Item]) -> bool:
        entries = self.logged(span.position)
        ends = [at for at, entry in enumerate(entries) if entry.kind == "compaction"]
        return _covers(stretch, entries[: ends[0]] if ends else entries)

    def _assembled(self, lineage: list[Span]) -> list[Item]:
        compaction = last_compaction(lineage)
        items = None
        if compaction:
            items = self._after_compaction(*compaction)
            if items is None:
                self.losses.append(
                    f"{unusable_compaction(compaction[1])}, so the model gets the turns "
                    "themselves in place of their summary."
                )
            else:
                lineage = lineage[lineage.index(compaction[0]) + 1 :]
        items = self._preamble() if items is None else items
        for done, span in enumerate(lineage):
            self.progress(done / len(lineage))
            items += self._turn(span)
        return items

    def _preamble(self) -> list[Item]:
        for source in self.records.histories(None):
            head = _until_turn(source, 0)
            if head and not summary_of(head):  # grok's forks can carry a later summary
                return head
        known = _until_turn(self.records.current, 0)
        system = [item for item in known[:1] if item.type == "system"] or self.records.system_item()
        user_info = self.records.compactions.original_user_info() or next(
            (item.text for item in known if item.text.startswith("<user_info>")), ""
        )
        if not user_info:
            self.losses.append("The context that grok injects at a session's start is not on disk.")
        return system + ([user_item(user_info)] if user_info else [])

    def _after_compaction(self, span: Span, checkpoint: LoggedCompaction) -> list[Item] | None:
        """The compacted history, with the rest of the turn that the compaction fell in."""
        compacted = self.records.compactions.compacted(checkpoint)
        entries = self.logged(span.position)
        offsets = [entry.position for entry in entries]
        rest = (
            entries[offsets.index(checkpoint.offset) + 1 :] if checkpoint.offset in offsets else []
        )
        for source in self.records.histories(checkpoint.offset):
            head = _until_turn(source, len(compacted.items) if compacted else 0)
            if _continues(head, compacted) and _covers(head, rest):
                return head
        if compacted is None:
            return None
        items = list(compacted.items)
        if checkpoint.auto_continue:
            items.append(user_item(checkpoint.auto_continue, synthetic_reason="auto_continue"))
        return items + self._replayed(span, rest)

    def _turn(self, span: Span) -> list[Item]:
        damaged: list[Item] = []
        for source in self.records.histories(span.epoch):
            stretch = source.stretch(span)
            if not stretch or span.compactions:
                continue
            stretch = _single_turn(stretch)
            damaged = damaged or [item for item in stretch if not item.data]
            if self._is_flattened(span, stretch):
                continue
            # A damaged line may be any item, even the next prompt; and a file may be cut short.
            if damaged or (source is self.records.current and _is_last(source, span)):
                if _says_the_same(stretch, self.logged(span.position), exactly=bool(damaged)):
                    return stretch
            elif source is self.records.current or self._has_every_call(span, stretch):
                return stretch
        return self._replayed(span, self.logged(span.position)) + damaged

    def _replayed(self, span: Span, entries: list[GrokEntry]) -> list[Item]:
        parent = None if span.parent is None else self.records.outline.spans[span.parent]
        rebuilt = replay(span, entries, bool(parent and parent.stop_reason == "cancelled"))
        if rebuilt.items and span.turn is not None:
            self.replayed.append(span)
        self.lost_reasoning |= rebuilt.lost_reasoning
        self.approximate += rebuilt.approximate_results
        return rebuilt.items

    def result_from_log(self, call: Json) -> Item:
        """For a call whose result is not in its history, as after a crash or a damaged line."""
        call_id = as_str(call.get("id"))
        for span in reversed(self.lineage):
            if logged := self._calls(span).get(call_id):
                if logged.result is None:
                    break
                return result_item(call_id, logged.result, logged.result_images)
        return cancelled(call)

    def _as_pruned_then(self, items: list[Item], rules: Pruning) -> list[Item]:
        prompts = [span for span in self.lineage if span.is_prompt]
        old = expired(items, (prompts[-1].grok_index or 0) + 1 if prompts else 0, rules)
        result = [cleared(item) if at in old else item for at, item in enumerate(items)]
        # Only the current history is sure to hold results at their full length.
        doubtful = [
            at
            for at, item in enumerate(items)
            if at not in old
            and (is_cleared(item) or (not self.from_current and item.type == "tool_result"))
        ]
        if doubtful:
            alignment = Alignment(ChatList(items), self.lineage)
            for at in doubtful:
                if span := alignment.span_at(at):
                    result[at] = self._restored(items[at], span)
        if missing := sum(is_cleared(result[at]) for at in doubtful):
            self.losses.append(f"{missing} pruned tool result(s) are not in the log to restore.")
        return result

    def _restored(self, item: Item, span: Span) -> Item:
        logged = self._calls(span).get(item.call_id)
        if not is_cleared(item):
            full = logged.result if logged and logged.result_is_exact else None
            return item.with_content(full) if full and len(full) > len(item.text) else item
        for source in self.records.histories(span.epoch):
            for stored in source.stretch(span) or []:
                same = stored.type == "tool_result" and stored.call_id == item.call_id
                if same and not is_cleared(stored):
                    return self._restored(item.with_content(stored.text), span)
        if logged is None:
            return item
        if logged.result is None:
            replayed = replay(span, self.logged(span.position)).items
            filler = next((known for known in replayed if known.call_id == item.call_id), item)
            return item.with_content(filler.text)
        self.approximate += not logged.result_is_exact
        return item.with_content(logged.result)


def _is_bare(stretch: list[Item]) -> bool:
    """Whether a turn is an unwrapped prompt and prose, with nothing else."""
    prompt = stretch[0]
    if prompt.reason or "<user_query>" in prompt.text:
        return False
    return all(item.type in ("user", "assistant") and not item.calls for item in stretch)


def _covers(items: list[Item], logged: list[GrokEntry]) -> bool:
    stored = {as_str(call.get("id")) for item in items for call in item.calls}
    return all(
        entry.tool.id in stored
        for entry in logged
        if entry.tool and not entry.tool.on_server and not entry.tool.by_user
    )


def _is_last(source: Alignment, span: Span) -> bool:
    return (source.bounds(span) or (0, 0))[1] == source.source.end


def _says_the_same(items: list[Item], logged: list[GrokEntry], exactly: bool) -> bool:
    """Whether the items have all the log's replies and calls and, `exactly`, no more."""
    stored = [item for item in items if item.type == "assistant"]
    said = "".join(e.text for e in logged if e.kind == "assistant" and not e.is_from_host)
    calls = {entry.tool.id for entry in logged if entry.tool}
    if not logged:
        return True
    if not exactly:
        return _covers(items, logged) and (not said or any(item.text for item in stored))
    no_more = all(call.get("id") in calls for item in stored for call in item.calls)
    return _covers(items, logged) and no_more and "".join(item.text for item in stored) == said


def _continues(head: list[Item], compacted: Compacted | None) -> bool:
    summary = summary_of(head)
    return bool(summary) and (compacted is None or summary == compacted.summary)


def _until_turn(source: Alignment, start: int) -> list[Item]:
    chat = source.source
    turns = (opening.position for opening in chat.openings if opening.position >= start)
    return chat.read(0, next(turns, chat.end))


def _single_turn(stretch: list[Item]) -> list[Item]:
    later = (at for at, item in enumerate(stretch) if at and item.prompt_index is not None)
    return stretch[: next(later, None)]


def _turn_list(spans: list[Span]) -> str:
    first, last = spans[0].turn, spans[-1].turn
    if first == last:
        return f"turn #{first}"
    return f"{len({span.turn for span in spans})} turns, from #{first} to #{last}"
