"""What an entry is called, the same on screen, in an export and on the command line."""

import re
from typing import Literal

from grokview.render import phrases
from grokview.render.wording import in_words
from grokview.store.model.entries import Compaction, Entry, EntryKind, ToolCall
from grokview.store.model.reasons import UNTAGGED

ToolMark = Literal["✓", "✗", "·", "∅", "…"]

_VERB_AND_SUBJECT = re.compile(r"(?s)(?P<verb>[^`]+) `(?P<subject>.*)`$")
_LONGEST_TITLE = 2000
_LONGEST_TAG = 60
_OPENING_TAG_WITHIN = 200  # characters from the start of the text
_KIND_NAMES: dict[EntryKind, str] = {
    "system": "system prompt",
    "assistant": "grok",
    "reasoning": "thought",
    "todo": "todo list",
    "interruption": "interrupted",
}


def tool_mark(call: ToolCall) -> ToolMark:
    if call.exit_code or call.status == "failed":
        return "✗"
    if call.status == "completed":
        return "·" if call.has_unknown_outcome else "✓"
    return "∅" if call.unanswered else "…"


def is_finished_edit(call: ToolCall) -> bool:
    """Return whether the call's diffs were applied."""
    return bool(call.diffs) and call.status == "completed"


def tool_title(call: ToolCall) -> str:
    """Return a verb and its subject, such as "Run pytest -q"."""
    title = call.heading[:_LONGEST_TITLE].replace("Execute `", "Run `", 1)
    if quoted := _VERB_AND_SUBJECT.match(title):
        title = f"{quoted['verb']} {quoted['subject']}{title[quoted.end() :]}"
    if call.command:  # joined by a space, two commands would read as one
        title = title.strip().replace("\n", " ↵ ")
    return title


def tool_outcome(call: ToolCall) -> str:
    if call.exit_code is not None:
        return f"exit {call.exit_code}"
    if call.status == "failed":
        return "refused" if call.was_refused else "failed"
    if call.awaits_permission and not call.unanswered:
        return "needs permission"
    if call.is_queued:
        return "queued"
    if call.status != "completed":
        return "no result" if call.unanswered else "running"
    if call.has_unknown_outcome:
        return "exit unknown"
    if call.in_background:
        return "stopped" if call.was_stopped else "in the background"
    return "on the server" if call.on_server else ""


def tag_of(entry: Entry) -> str:
    """Return the word that says why a synthetic item is there, or "" for any other item."""
    if entry.synthetic_reason != UNTAGGED:
        return (entry.synthetic_reason or "")[:_LONGEST_TAG]
    if entry.label:
        return f"{UNTAGGED}: {entry.label}"
    opening_tag = re.match(r"\s*<(?P<name>[\w-]{1,30})>", entry.text[:_OPENING_TAG_WITHIN])
    return f"{UNTAGGED}: {opening_tag['name']}" if opening_tag else UNTAGGED


def label_of(entry: Entry, author: str = "you") -> str:
    """Return what the entry is called. `author` is who writes the session's prompts."""
    if entry.tool:
        return tool_title(entry.tool)
    if entry.kind == "user":
        number = f"#{entry.prompt_index} " if entry.starts_turn else ""
        return number + (tag_of(entry) or author)
    if entry.kind == "compaction":
        return compaction_label(entry.compaction)
    if entry.branch:
        return f"{entry.text} · {phrases.count(entry.branch.prompt_count, 'prompt')}"
    if entry.subagent and entry.subagent.status not in ("completed", ""):
        return f"subagent: {entry.label} ({in_words(entry.subagent.status)})"
    if entry.kind == "subagent":
        return f"subagent: {entry.label}"
    return entry.label or _KIND_NAMES.get(entry.kind, entry.kind)


def compaction_label(compaction: Compaction | None) -> str:
    if compaction is None or not compaction.tokens_before or not compaction.tokens_after:
        return "compacted"
    before = phrases.tokens(compaction.tokens_before)
    return f"compacted {before} → {phrases.tokens(compaction.tokens_after)}"


def author_of(is_subagent: bool) -> str:
    return "parent agent" if is_subagent else "you"
