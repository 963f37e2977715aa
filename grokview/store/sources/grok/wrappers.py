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
_GOAL_OPENING = "<system-reminder>\nA goal has been set: "
_AFTER_OBJECTIVE = "\n\nYou are working directly on this goal"
_GOAL_RESUMED = "\n\nContinue working now."
_GOAL_CLOSE = "</system-reminder>"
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
        query = text[len(_OPEN) : -len(_CLOSE)].strip()
        command = _goal_command(query)
        return (command, query) if command else (query, "")
    command = _goal_command(text)
    if command:
        return command, text.strip()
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


def _goal_command(text: str) -> str:
    """Return the `/goal` command that grok replaced with this text, or "" if it is no such text."""
    if not text.startswith(_GOAL_OPENING) or not text.rstrip().endswith(_GOAL_CLOSE):
        return ""
    body = text.rstrip().removeprefix(_GOAL_OPENING).removesuffix(_GOAL_CLOSE).rstrip()
    if body.endswith(_GOAL_RESUMED):
        return "/goal resume"
    # An objective can have several paragraphs, but only known words show where it ends.
    objective, _, _ = body.partition(_AFTER_OBJECTIVE if _AFTER_OBJECTIVE in body else "\n\n")
    return f"/goal {objective}"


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
    start = bare[:_PREVIEW_LENGTH]
    if start.isprintable() and "  " not in start and start == start.strip():
        return start  # it has no white space to squeeze
    words = bare[:_PREVIEW_SOURCE_LENGTH].split()
    return " ".join(words)[:_PREVIEW_LENGTH]
