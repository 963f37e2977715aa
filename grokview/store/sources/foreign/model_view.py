"""What another tool's model has been told since the last compaction, as far as that is recorded."""

from collections.abc import Callable, Iterator

from grokview.store.disk.values import as_json_text
from grokview.store.model.entries import EntryKind
from grokview.store.model.progress import Progress
from grokview.store.model.reasons import is_injected
from grokview.store.model.sent import Category, ModelView, SentCall, SentItem
from grokview.store.sources.foreign.entries import ForeignCall, ForeignEntry
from grokview.store.sources.foreign.spans import Span
from grokview.store.sources.grok.chat.tokens import TOKENS_PER_IMAGE, estimate_text

_USUAL_WINDOW = 200_000
_LARGE_WINDOW = 1_000_000
_NOT_ALL_IS_KNOWN = (
    "This is an estimate from the transcript. The tool also sends its own prompt and its tools' "
    "definitions, and may leave out old results and reasoning."
)
_UNREADABLE_SUMMARY = "The last compaction's summary cannot be read, so it is not counted."


def read_model_view(
    agent: str,
    lineage: list[Span],
    entries_of: Callable[[Span], list[ForeignEntry]],
    reported_tokens: int | None,
    progress: Progress,
) -> ModelView:
    compacted = [place for place, span in enumerate(lineage) if span.compactions]
    first = compacted[-1] if compacted else 0
    entries: list[ForeignEntry] = []
    for done, span in enumerate(lineage[first:]):
        progress(done / (len(lineage) - first))
        entries += entries_of(span)
    warnings = [_NOT_ALL_IS_KNOWN]
    compactions = [entry for entry in entries if entry.kind == "compaction"]
    if compactions:
        last = compactions[-1]
        holders = (span for span in lineage[: first + 1] if any(map(span.holds, last.kept)))
        kept = [each for span in holders for each in entries_of(span) if each.position in last.kept]
        entries = [last, *kept, *entries[entries.index(last) + 1 :]]
        if not last.text:
            warnings.append(_UNREADABLE_SUMMARY)
    items = [item for entry in entries for item in _sent(entry)]
    for item in items:
        item.speaker = agent
    used = reported_tokens or sum(item.tokens for item in items)
    window = _USUAL_WINDOW if used <= _USUAL_WINDOW else _LARGE_WINDOW
    return ModelView(items, window, warnings, reported_tokens, is_window_known=False, agent=agent)


def _sent(entry: ForeignEntry) -> Iterator[SentItem]:
    match entry.kind:
        case "user":
            category: Category = "injected" if is_injected(entry.synthetic_reason) else "typed"
            item = _item(entry, "user", category, entry.full_text())
            item.tokens += TOKENS_PER_IMAGE * len(entry.images)
            yield item
        case "system":
            yield _item(entry, "system", "injected", entry.text)
        case "assistant" | "reasoning":
            yield _item(entry, entry.kind, "replies", entry.text)
        case "compaction" if entry.text:
            item = _item(entry, "user", "injected", entry.text)
            item.synthetic_reason = "compaction_meta"
            item.is_summary = True
            yield item
        case "tool" if entry.tool:
            yield from _call_and_result(entry, entry.tool)


def _call_and_result(entry: ForeignEntry, call: ForeignCall) -> Iterator[SentItem]:
    described = (SentCall(call.name or call.heading, call.heading),)
    if not call.by_user:
        asked = _item(entry, "assistant", "replies", f"{call.name} {as_json_text(call.arguments)}")
        asked.calls = described
        yield asked
    result = _item(entry, "tool", "tool results", call.output if call.told is None else call.told)
    result.tokens += TOKENS_PER_IMAGE * len(call.pictures)
    result.calls = described
    result.state = "filler" if call.unanswered else "whole"
    yield result


def _item(entry: ForeignEntry, kind: EntryKind, category: Category, text: str) -> SentItem:
    return SentItem(
        kind=kind,
        text=text,
        tokens=estimate_text(text),
        category=category,
        state="whole",
        synthetic_reason=entry.synthetic_reason,
        prompt_index=entry.prompt_index,
        is_summary=False,
        original=lambda: None,
    )
