"""Entries for the records that are neither messages nor calls."""

from grokview.store.disk.values import Json, as_dict, as_dicts, as_str
from grokview.store.model.session import one_line
from grokview.store.sources.codex.messages import SUMMARY_OPENING, typed_part, words_of
from grokview.store.sources.codex.records import Item, object_in
from grokview.store.sources.foreign.entries import ForeignEntry
from grokview.store.sources.foreign.spans import Span

_ABORTS = {"interrupted": "The turn was cancelled.", "replaced": "Another turn took its place."}


def event_entry(item: Item, span: Span) -> ForeignEntry | None:
    """Return None if the record is not shown."""
    body = item.body
    match item.kind:
        case "compaction":
            return _compaction(body, span)
        case "plan":
            plan = as_str(body.get("text"))
            label = "codex proposed a plan"
            return ForeignEntry("event", plan, label=label, is_markdown=True, is_reply=True)
        case "abort":
            text = _ABORTS.get(as_str(body.get("reason")), "The turn ended early.")
            return ForeignEntry("interruption", text, label="interrupted")
        case "error":
            return _failure(body)
        case "task_end" if body.get("error"):
            return _failure(as_dict(body["error"]))
    return None


def _failure(error: Json) -> ForeignEntry:
    message = as_str(error.get("message"))
    why = as_str(as_dict(object_in(message).get("error")).get("message")) or message
    text = f"The turn failed: {why}" if why else "The turn failed."
    return ForeignEntry("interruption", text, label="error")


def _compaction(body: Json, span: Span) -> ForeignEntry:
    summary = as_str(body.get("message"))
    if summary.startswith(SUMMARY_OPENING):
        _, _, summary = summary.partition("\n")
    history = as_dicts(body.get("replacement_history"))
    said = [words_of(message) for message in history if message.get("role") == "user"]
    previews = {one_line(typed_part(words)) for words in said}
    return ForeignEntry("compaction", summary, kept=_prompts_among(previews, span))


def _prompts_among(previews: set[str], last: Span) -> tuple[int, ...]:
    """Return the positions of the latest prompts, up to a span, that have these previews."""
    positions = []
    span: Span | None = last
    while span and previews:
        if span.is_prompt and span.preview in previews:
            previews.remove(span.preview)
            positions.append(span.position)
        span = span.parent
    return tuple(reversed(positions))
