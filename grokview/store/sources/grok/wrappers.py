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
_OPEN = "<user_query>"
_CLOSE = "</user_query>"
_AUTO_CONTINUE = "Continue the conversation from where it left off"
_LONGEST_TYPED_CONTINUE = 120  # grok's own text is longer; a user may type its first words
_PREVIEW_LENGTH = 120
_PREVIEW_SOURCE_LENGTH = 4 * _PREVIEW_LENGTH  # enough, even once white space is squeezed

SUMMARY_OPENING = "This session is being continued"
COMMAND_OPENING = "I executed a terminal command: "
USER_INFO_OPENING = "<user_info>"


def wrap_query(text: str) -> str:
    return f"{_OPEN}\n{text}\n{_CLOSE}"


def has_query_tag(text: str) -> bool:
    return _OPEN in text


def split_query(text: str) -> tuple[str, str]:
    """Return the query in a user item's text, and the injected rest."""
    if "<" not in text:
        return text.strip(), ""
    if text.startswith(_OPEN) and text.endswith(_CLOSE):  # tags in here were typed
        return text[len(_OPEN) : -len(_CLOSE)].strip(), ""
    injected = []
    for tag in _INJECTED_TAGS:
        text, removed = _remove_tagged(text, f"<{tag}>", f"</{tag}>")
        injected += removed
    before, _, rest = text.partition(_OPEN)
    query, closed, after = rest.partition(_CLOSE)
    if closed:
        injected += [before.strip(), after.strip()]
    else:
        query = text
    return query.strip(), "\n\n".join(part for part in injected if part)


def _remove_tagged(text: str, opening: str, closing: str) -> tuple[str, list[str]]:
    """Return the text without the parts from `opening` to `closing`, and those parts."""
    kept = []
    removed = []
    position = 0
    while True:
        start = text.find(opening, position)
        if start < 0:
            break
        end = text.find(closing, start)
        if end < 0:
            break
        kept.append(text[position:start])
        position = end + len(closing)
        removed.append(text[start:position])
    return "".join(kept) + text[position:], removed


def typed_text(logged: str) -> str:
    """Return a logged prompt without any wrapper. Most have none."""
    is_wrapped = _OPEN in logged and logged.lstrip().startswith(("<", "The user sent a message"))
    if is_wrapped or logged.startswith("<system-reminder>"):
        query, _ = split_query(logged)
        return query
    return logged


def is_all_injected(text: str) -> bool:
    """Whether grok wrote all of a user message, and the user none of it."""
    if text == "__auto_continue__":
        return True
    if text.startswith(_AUTO_CONTINUE) and len(text) > _LONGEST_TYPED_CONTINUE:
        return True
    if not text.lstrip().startswith("<") or _OPEN in text:
        return False
    query, _ = split_query(text)
    return not query


def preview_of(text: str) -> str:
    """Return the start of a user message on one line, without grok's tags."""
    bare = without_outer_tags(text) if is_all_injected(text) else typed_text(text)
    words = bare[:_PREVIEW_SOURCE_LENGTH].split()
    return " ".join(words)[:_PREVIEW_LENGTH]
