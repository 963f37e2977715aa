"""Separates what the user typed from the tags that grok wraps around it."""

from grokview.store.model.reasons import without_outer_tags

_INJECTED_TAGS = (
    "user_info",
    "project_layout",
    "git_status",
    "fork-context",
    "system-reminder",
    "agent-memory",
    "system_reminder",
    "background_context",
    "command-name",
    "command-message",
    "command-args",
    "rules",
    "image_files",
)
_OPEN, _CLOSE = "<user_query>", "</user_query>"
_AUTO_CONTINUE = "Continue the conversation from where it left off"
_PREVIEW_LENGTH = 120

SUMMARY_OPENING = "This session is being continued"
COMMAND_OPENING = "I executed a terminal command: "


def wrap_query(text: str) -> str:
    return f"{_OPEN}\n{text}\n{_CLOSE}"


def split_query(text: str) -> tuple[str, str]:
    """The query in a user item's text, and the injected rest."""
    if "<" not in text:
        return text.strip(), ""
    if text.startswith(_OPEN) and text.endswith(_CLOSE):  # tags in here were typed
        return text[len(_OPEN) : -len(_CLOSE)].strip(), ""
    injected = []
    for tag in _INJECTED_TAGS:
        text, removed = _remove_spans(text, f"<{tag}>", f"</{tag}>")
        injected += removed
    before, _, rest = text.partition(_OPEN)
    query, closed, after = rest.partition(_CLOSE)
    if closed:
        injected += [before.strip(), after.strip()]
    return (query if closed else text).strip(), "\n\n".join(filter(None, injected))


def _remove_spans(text: str, opening: str, closing: str) -> tuple[str, list[str]]:
    kept, removed, at = [], [], 0
    while (start := text.find(opening, at)) >= 0 and (end := text.find(closing, start)) >= 0:
        kept.append(text[at:start])
        at = end + len(closing)
        removed.append(text[start:at])
    return "".join(kept) + text[at:], removed


def typed_text(logged: str) -> str:
    """A prompt as the log has it, which is mostly bare, without any wrapper."""
    wrapped = _OPEN in logged and logged.lstrip().startswith(("<", "The user sent a message"))
    return split_query(logged)[0] if wrapped or logged.startswith("<system-reminder>") else logged


def is_all_injected(text: str) -> bool:
    if text == "__auto_continue__" or (text.startswith(_AUTO_CONTINUE) and len(text) > 120):
        return True
    return text.lstrip().startswith("<") and _OPEN not in text and not split_query(text)[0]


def preview_of(text: str) -> str:
    bare = without_outer_tags(text) if is_all_injected(text) else typed_text(text)
    return " ".join(bare[: _PREVIEW_LENGTH * 4].split())[:_PREVIEW_LENGTH]
