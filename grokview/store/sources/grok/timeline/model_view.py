"""Exactly what the model would be sent with the next prompt."""

import json
from functools import partial
from pathlib import Path

from grokview.store.disk.values import Json, as_index, as_str, read_object
from grokview.store.model.entries import EntryKind
from grokview.store.model.progress import Progress
from grokview.store.model.reasons import is_injected
from grokview.store.model.sent import Category, ModelView, SentCall, SentItem, SentState
from grokview.store.sources.grok.chat.alignment import Alignment
from grokview.store.sources.grok.chat.compactions import Compactions, read_segment
from grokview.store.sources.grok.chat.items import (
    Item,
    ItemType,
    last_summary_position,
    parsed_arguments,
    user_item,
)
from grokview.store.sources.grok.chat.pruning import (
    is_cleared,
    load_pruning,
    prune_request,
    prune_retained,
)
from grokview.store.sources.grok.chat.reading import ChatList, load_chat
from grokview.store.sources.grok.chat.repair import repair
from grokview.store.sources.grok.chat.tokens import (
    DEFAULT_CONTEXT_WINDOW,
    estimate,
    estimate_all,
    estimate_tools,
)
from grokview.store.sources.grok.history.logged import LoggedSpans
from grokview.store.sources.grok.layout import CHAT, LOG, SIGNALS, TOOL_DEFINITIONS
from grokview.store.sources.grok.log.outline import Outline
from grokview.store.sources.grok.log.spans import last_compaction, last_epoch
from grokview.store.sources.grok.timeline.from_chat import user_entries
from grokview.store.sources.grok.tools.table import title_of, tool_named

_KINDS: dict[ItemType, EntryKind] = {
    "system": "system",
    "user": "user",
    "assistant": "assistant",
    "reasoning": "reasoning",
    "tool_result": "tool",
    "backend_tool_call": "tool",
}
_HOOK_NOTE = "[A hook ran after this tool, so the model may have been given something else.]"


class ModelViewReader:
    """Repairs and prunes the stored history as grok would for its next request."""

    def __init__(self, directory: Path, outline: Outline, compactions: Compactions) -> None:
        self._directory = directory
        self._outline = outline
        self._compactions = compactions
        self._log = LoggedSpans(directory / LOG, outline)

    def read(self, home: Path, context_tokens: int | None, progress: Progress) -> ModelView:
        stored, warnings = load_chat(self._directory / CHAT)
        if not stored:
            warnings.append(f"{CHAT} is missing or empty. Try `grokview doctor --repair`.")
        rules, problems = load_pruning(home)
        signals = read_object(self._directory / SIGNALS) or {}
        recorded_window = as_index(signals.get("contextWindowTokens"))
        window = recorded_window or DEFAULT_CONTEXT_WINDOW
        # The next prompt is pushed before the request is built, and ages every result.
        next_prompt = user_item("")
        readable = [item for item in stored if item.data]
        repaired = [*repair(readable), next_prompt]
        retained = prune_retained(repaired, self._outline.resume_count + 1, rules)
        total = context_tokens or estimate_all(repaired)
        sent = prune_request(retained, total, window, rules)[:-1]  # less the next prompt
        items = self._described(set(stored), repaired, sent, progress)
        return ModelView(
            items,
            window,
            warnings + problems,
            context_tokens,
            self._tool_tokens(),
            is_window_known=bool(recorded_window),
        )

    def _described(
        self, stored: set[Item], repaired: list[Item], sent: list[Item], progress: Progress
    ) -> list[SentItem]:
        """Return each item that is sent, with its turn, its size and what was done to it."""
        alignment = Alignment(ChatList(sent), self._outline.surviving())
        last_summary = last_summary_position(sent)
        described = []
        calls_by_id: dict[str, SentCall] = {}  # the latest, since ids can repeat
        for position, item in enumerate(sent):
            progress(position / len(sent))
            span = alignment.span_at(position)
            reason = None
            if item.type == "user":
                entries = user_entries(item, repeated=position < last_summary)
                reason = entries[0].synthetic_reason
            calls = tuple(map(_described_call, item.calls))
            for call, described_call in zip(item.calls, calls, strict=True):
                calls_by_id[as_str(call.get("id"))] = described_call
            if item.type == "tool_result" and item.call_id in calls_by_id:
                calls = (calls_by_id[item.call_id],)
            state = _state(item, repaired[position], stored)
            sent_item = SentItem(
                kind=_KINDS.get(item.type, "event"),
                text=_text(item),
                tokens=estimate(item),
                category=_category(item, reason),
                state=state,
                synthetic_reason=reason,
                prompt_index=span.turn if span else None,
                is_summary=item.is_summary,
                calls=calls,
                original=partial(self._original, item, state, alignment, position),
            )
            described.append(sent_item)
        return described

    def _original(
        self, item: Item, state: SentState, alignment: Alignment, position: int
    ) -> str | None:
        """Return the full text that a summary or a shortened result stands for, if it is known."""
        last = last_compaction(self._outline.surviving()) if item.is_summary else None
        if last:
            path = self._compactions.segment_path(last.compaction)
            return read_segment(path) if path else None
        span = alignment.span_at(position)
        if state not in ("pruned", "trimmed") or span is None:
            return None
        part = alignment.part_at(position)
        items = alignment.source.read(part.start, part.end)
        pairs = self._log.pair(span, last_epoch(alignment.lineage), items)
        answered = pairs.get(position - part.start)
        call = answered.last_finished if answered else None
        if call is None:
            return None
        if self._log.hooked_tools(span).covers(call):
            return f"{_HOOK_NOTE}\n{call.result}"
        return call.result

    def _tool_tokens(self) -> int:
        """Estimate the tools' definitions, which are sent along with the items."""
        try:
            definitions = json.loads((self._directory / TOOL_DEFINITIONS).read_bytes())
        except (OSError, ValueError, RecursionError):
            return 0
        return estimate_tools(definitions)


def _described_call(call: Json) -> SentCall:
    name = as_str(call.get("name"))
    arguments = parsed_arguments(as_str(call.get("arguments")))
    return SentCall(tool_named(name).verb or name, title_of(name, arguments))


def _state(sent: Item, unpruned: Item, stored: set[Item]) -> SentState:
    if is_cleared(sent):
        return "pruned"
    if sent is not unpruned:
        return "trimmed"
    return "whole" if sent in stored else "filler"


def _text(item: Item) -> str:
    calls = [f"{as_str(call.get('name'))} {as_str(call.get('arguments'))}" for call in item.calls]
    images = [f"[{image}]" for image in item.images]
    return "\n".join(part for part in (item.text, *calls, *images) if part)


def _category(item: Item, reason: str | None) -> Category:
    if item.type == "user":
        return "injected" if is_injected(reason) else "typed"
    if item.type == "system":
        return "injected"
    return "tool results" if item.type == "tool_result" else "replies"
