"""What an entry is called, the same on screen, in an export and on the command line."""

import re

from grokview.render import phrases
from grokview.store.model.entries import Compaction, Entry, ToolCall
from grokview.store.model.reasons import UNTAGGED

_MARKS = {"completed": "✓", "failed": "✗"}


def tool_mark(call: ToolCall) -> str:
    if call.exit_code:
        return "✗"
    return _MARKS.get(call.status, "∅" if call.unanswered else "…")


def tool_title(call: ToolCall) -> str:
    title = call.heading[:2000].replace("Execute `", "Run `", 1)
    if call.kind == "search" and call.name == "grep" and not title.startswith("Search"):
        title = f"Search `{title}`"
    return re.sub(r"(?s)^(\S+) `(.*)`$", r"\1 \2", title)


def tool_outcome(call: ToolCall) -> str:
    if call.exit_code is not None:
        return f"exit {call.exit_code}"
    if call.status == "failed":
        return "failed"
    if call.status != "completed":
        return "no result" if call.unanswered else "running"
    return "on the server" if call.on_server else ""


def tag_of(entry: Entry) -> str:
    """The word that says why a synthetic item is there."""
    if entry.synthetic_reason != UNTAGGED:
        return (entry.synthetic_reason or "")[:60]
    named = re.match(r"\s*<([\w-]{1,30})>", entry.text[:200])
    detail = entry.label or (named[1] if named else "")
    return f"{UNTAGGED}: {detail}" if detail else UNTAGGED


def label_of(entry: Entry, author: str = "you") -> str:
    """`author` is who writes the session's prompts: in a subagent's, not the user."""
    if entry.tool:
        return tool_title(entry.tool)
    if entry.kind == "user":
        number = f"#{entry.prompt_index} " if entry.starts_turn else ""
        return number + (tag_of(entry) or author)
    if entry.kind == "compaction":
        return compaction_label(entry.compaction)
    if entry.branch:
        return f"{entry.text} · {phrases.count(entry.branch.prompt_count, 'prompt')}"
    if entry.kind == "subagent":
        return f"subagent: {entry.label}"
    names = {"system": "system prompt", "assistant": "grok", "reasoning": "thought"}
    names |= {"todo": "todo list", "interruption": "interrupted"}
    return entry.label or names.get(entry.kind, entry.kind)


def compaction_label(compaction: Compaction | None) -> str:
    if compaction is None or not compaction.tokens_before or not compaction.tokens_after:
        return "compacted"
    before = phrases.tokens(compaction.tokens_before)
    return f"compacted {before} → {phrases.tokens(compaction.tokens_after)}"


def author_of(is_subagent: bool) -> str:
    return "parent agent" if is_subagent else "you"
