"""Tells what the user typed from all else that Claude Code files under the user's name."""

import re
from typing import Literal, NamedTuple

from grokview.store.disk.values import Json, as_dict, as_str
from grokview.store.sources.claude.records import (
    as_blocks,
    blocks_of,
    opening_tag,
    pictures_in,
    tagged,
)
from grokview.store.sources.foreign.picture import Picture

SpeechKind = Literal[
    "typed",
    "command",  # a slash command, which is a prompt only if the model answers it
    "command_output",
    "shell",  # a `!` command, likewise
    "shell_output",
    "notification",  # of the end of a subagent or of a background command
    "message",  # from another agent, or from a schedule
    "interruption",
    "summary",
    "injected",
]

_INTERRUPTED = "[Request interrupted by user"
_KINDS_BY_TAG: dict[str, SpeechKind] = {
    "command-name": "command",
    "command-message": "command",
    "user-memory-input": "command",
    "local-command-stdout": "command_output",
    "local-command-stderr": "command_output",
    "bash-input": "shell",
    "bash-stdout": "shell_output",
    "bash-stderr": "shell_output",
    "task-notification": "notification",
    "bash-notification": "notification",
    "agent-notification": "notification",
    "teammate-message": "message",
    "local-command-caveat": "injected",
    "user-prompt-submit-hook": "injected",
    "session-start-hook": "injected",
}
_HUMAN_ORIGINS = ("human", "cli")
_ADDED_BLOCK = re.compile(r"\s*<(system-reminder|ide_\w+)>(?:(?!</\1>).)*</\1>", re.DOTALL)
_PASTE = re.compile(r'<pasted_content( id="[^"\n]*")>\n?(.*?)\n?</pasted_content\1>', re.DOTALL)


class Speech(NamedTuple):
    kind: SpeechKind
    text: str  # of a command or a `!` command, as it was typed
    pictures: list[Picture]
    added: str = ""  # what Claude Code or an editor put beside the typed words


def speech_of(record: Json) -> Speech | None:
    """Return what a record says in the user's name; None if it has nothing of the kind."""
    kind = record.get("type")
    if kind == "user":
        return speech_in(blocks_of(record), record)
    if kind == "system" and record.get("subtype") == "local_command":
        speech = speech_in(as_blocks(record.get("content")), {})
        is_plain = speech is not None and speech.kind != "command"
        return speech._replace(kind="command_output") if speech and is_plain else speech
    attachment = as_dict(record.get("attachment"))
    if kind == "attachment" and attachment.get("type") == "queued_command":
        return speech_in(as_blocks(attachment.get("prompt")), attachment)
    return None


def speech_in(blocks: list[Json], marks: Json) -> Speech | None:
    """Return what the blocks say, but for results. `marks` may tell where they came from."""
    texts = [text for block in blocks if (text := _text_of(block))]
    pictures = pictures_in(blocks)
    if not texts and not pictures:
        return None
    origin = as_str(as_dict(marks.get("origin")).get("kind"))
    whole = "\n".join(texts)
    if marks.get("isCompactSummary") is True:
        return Speech("summary", whole, pictures)
    if origin == "task-notification" or marks.get("commandMode") == "task-notification":
        return Speech("notification", whole, pictures)
    if origin and origin not in _HUMAN_ORIGINS:
        return Speech("message", whole, pictures)
    if marks.get("isMeta") is True:
        return Speech("injected", whole, pictures)
    added, words = _without_added(texts)
    if not words and not pictures:
        return Speech("typed" if origin else "injected", whole, pictures)
    return _own_words(words, is_human=bool(origin))._replace(pictures=pictures, added=added)


def _text_of(block: Json) -> str:
    if block.get("type") == "document":
        media_type = as_str(as_dict(block.get("source")).get("media_type"))
        return f"[document {media_type}".rstrip() + "]"
    return as_str(block.get("text")) if block.get("type") == "text" else ""


def _without_added(texts: list[str]) -> tuple[str, str]:
    """Return the reminders and an editor's notes that begin the texts, and then all the rest."""
    added = []
    words = []
    for text in texts:
        start = 0
        while match := _ADDED_BLOCK.match(text, start):
            added.append(match[0].strip())
            start = match.end()
        if text[start:].strip():
            words.append(text[start:])
    return "\n".join(added), "\n".join(words)


def _own_words(text: str, is_human: bool) -> Speech:
    """Go by how the text begins. Older releases say nothing of its origin."""
    tag = opening_tag(text)
    kind = _KINDS_BY_TAG.get(tag) if f"</{tag}>" in text else None
    if is_human:
        is_command = kind == "command" and text.rstrip().endswith(">")
        return Speech("typed", _command_line(text) if is_command else _unwrapped(text), [])
    if kind == "command":
        return Speech(kind, _command_line(text), [])
    if kind == "shell":
        return Speech(kind, text.strip().removeprefix(f"<{tag}>").removesuffix(f"</{tag}>"), [])
    if kind:
        return Speech(kind, text, [])
    if text.startswith(_INTERRUPTED):
        return Speech("interruption", text, [])
    if text.startswith("Stop hook feedback:"):
        return Speech("injected", text, [])
    return Speech("typed", _unwrapped(text), [])


def _command_line(text: str) -> str:
    if opening_tag(text) == "user-memory-input":
        return f"# {tagged('user-memory-input', text).strip()}"
    name = tagged("command-name", text) or tagged("command-message", text)
    return f"/{name.strip().removeprefix('/')} {tagged('command-args', text)}".strip()


def _unwrapped(text: str) -> str:
    return _PASTE.sub(r"\2", text).strip()
