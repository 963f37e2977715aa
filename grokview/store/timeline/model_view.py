"""Exactly what the model would be sent with the next prompt."""

from bisect import bisect_right
from dataclasses import dataclass
from pathlib import Path

from grokview.store.chat.alignment import Alignment
from grokview.store.chat.compactions import read_segment
from grokview.store.chat.items import Item, user_item
from grokview.store.chat.pruning import is_cleared, load_pruning, prune_request, prune_retained
from grokview.store.chat.reasons import is_injected
from grokview.store.chat.repair import repair
from grokview.store.chat.sources import ChatList, load_chat
from grokview.store.chat.tokens import DEFAULT_CONTEXT_WINDOW, estimate, estimate_all
from grokview.store.disk.values import as_index, as_str, read_object
from grokview.store.layout import CHAT
from grokview.store.log.outline import last_checkpoint
from grokview.store.log.reader import read_span
from grokview.store.log.spans import Span
from grokview.store.progress import Progress, unreported
from grokview.store.timeline.conversation import Conversation
from grokview.store.timeline.from_chat import user_entries

CATEGORIES = ("typed", "injected", "replies", "tool results")
_KINDS = {"tool_result": "tool", "backend_tool_call": "tool"}


@dataclass(slots=True)
class SentItem:
    kind: str
    text: str
    tokens: int
    category: str
    state: str  # whole; pruned; trimmed; or filler, for a call that never got a result
    synthetic_reason: str | None
    span: Span | None
    item: Item


class ModelView:
    def __init__(
        self, conversation: Conversation, home: Path, progress: Progress = unreported
    ) -> None:
        self._progress = progress
        self._conversation = conversation
        directory = conversation.session.directory
        stored, self.warnings = load_chat(directory / CHAT)
        if not stored:
            self.warnings.append(f"{CHAT} is missing or empty. Try `grokview doctor --repair`.")
        rules, problems = load_pruning(home)
        self.warnings += problems
        signals = read_object(directory / "signals.json") or {}
        self.window = as_index(signals.get("contextWindowTokens")) or DEFAULT_CONTEXT_WINDOW
        # The next prompt is pushed before the request is built, and ages every result.
        kept = [*repair([item for item in stored if item.data]), user_item("")]
        retained = prune_retained(kept, conversation.outline.resume_count + 1, rules)
        total = conversation.context_tokens or estimate_all(kept)
        sent = prune_request(retained, total, self.window, rules)[:-1]
        self.items = self._described(set(stored), kept, sent)

    def _described(self, stored: set[Item], kept: list[Item], sent: list[Item]) -> list[SentItem]:
        lineage = self._conversation.outline.surviving()
        openings = Alignment(ChatList(sent), lineage).openings
        spans = [span for span in lineage if span.position in openings]
        starts = [openings[span.position].position for span in spans]
        self._compaction = last_checkpoint(lineage)
        summary_at = max((at for at, item in enumerate(sent) if item.is_summary), default=-1)
        described = []
        for at, (was, item) in enumerate(zip(kept, sent, strict=False)):
            self._progress(at / len(sent))
            place = bisect_right(starts, at)
            span = spans[place - 1] if place else self._compaction and self._compaction[0]
            reason = None
            if item.type == "user":
                reason = user_entries(item, repeated=at < summary_at)[0].synthetic_reason
            state = "whole" if was in stored else "filler"
            if is_cleared(item) or item is not was:
                state = "pruned" if is_cleared(item) else "trimmed"
            calls = [f"{as_str(c.get('name'))} {as_str(c.get('arguments'))}" for c in item.calls]
            text = "\n".join(filter(None, [item.text, *calls, *map("[{}]".format, item.images)]))
            kind, category = _KINDS.get(item.type, item.type), _category(item, reason)
            described.append(
                SentItem(kind, text, estimate(item), category, state, reason, span, item)
            )
        return described

    @property
    def tokens(self) -> int:
        return sum(item.tokens for item in self.items)

    def breakdown(self) -> dict[str, int]:
        totals = dict.fromkeys(CATEGORIES, 0)
        for item in self.items:
            totals[item.category] += item.tokens
        return totals

    def original(self, sent: SentItem) -> str | None:
        """What an item stands for: a shortened result at full length, or a summary's segment."""
        if sent.item.is_summary and self._compaction:
            path = self._conversation.compactions.segment_path(self._compaction[1])
            return read_segment(path) if path else None
        if sent.state not in ("pruned", "trimmed") or sent.span is None:
            return None
        for entry in read_span(self._conversation.index.path, sent.span):
            if entry.tool and entry.tool.id == sent.item.call_id:
                return entry.tool.result
        return None


def _category(item: Item, reason: str | None) -> str:
    if item.type == "user":
        return "injected" if is_injected(reason) else "typed"
    return {"system": "injected", "tool_result": "tool results"}.get(item.type, "replies")
