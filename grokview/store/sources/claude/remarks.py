"""Entries for what Claude Code says itself: errors, notices, and the reports of hooks."""

from grokview.store.disk.values import Json, as_index, as_list, as_str, leaves
from grokview.store.sources.claude.records import blocks_of, text_in
from grokview.store.sources.foreign.entries import ForeignEntry

_FILLER = "No response requested."  # written on a resume, so that a reply follows each prompt
_TROUBLE_LEVELS = ("warning", "error")


def own_reply_entry(record: Json) -> ForeignEntry | None:
    """Return the entry for a reply that no model wrote."""
    text = text_in(blocks_of(record)).strip()
    if record.get("isApiErrorMessage") is True:
        return ForeignEntry("interruption", f"The turn failed: {text}", label="error")
    if text in (_FILLER, ""):
        return None
    return ForeignEntry("event", text, label="Claude Code noted")


def remark_entry(record: Json) -> ForeignEntry | None:
    """Return the entry for a `system` record; None if it has nothing to tell."""
    subtype = record.get("subtype")
    if subtype == "api_error":
        return _retry_entry(record)
    if subtype == "stop_hook_summary":
        errors = "\n".join(map(as_str, as_list(record.get("hookErrors")))).strip()
        label = "A hook reported at the turn's end"
        return ForeignEntry("event", errors, label=label, is_trouble=True) if errors else None
    text = as_str(record.get("content")).strip()
    if not text:
        return None
    is_trouble = record.get("level") in _TROUBLE_LEVELS
    return ForeignEntry("event", text, label="Claude Code noted", is_trouble=is_trouble)


def _retry_entry(record: Json) -> ForeignEntry:
    label = "The request failed, so Claude Code tried again"
    attempt = as_index(record.get("retryAttempt"))
    most = as_index(record.get("maxRetries"))
    if attempt and most:
        label += f" ({attempt} of {most})"
    messages = [as_str(value) for name, value in leaves(record.get("error")) if name == "message"]
    return ForeignEntry("event", "\n".join(dict.fromkeys(messages)), label=label, is_trouble=True)
