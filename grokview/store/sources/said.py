"""What of an entry is searchable, whichever tool it is from."""

import re

from grokview.store.disk.values import encodable, leaves
from grokview.store.model.entries import Entry, EntryKind, ToolCall
from grokview.store.model.reasons import is_injected
from grokview.store.model.search import Document, Field

FIELDS: dict[EntryKind, Field] = {"user": "prompt", "assistant": "reply", "reasoning": "reply"}
_COLOUR = re.compile(r"\x1b\[[0-9;:?]*[A-Za-z]")


def without_colours(text: str) -> str:
    return _COLOUR.sub("", text) if "\x1b" in text else text


def said_document(entry: Entry) -> Document | None:
    """Return the document of an entry that is no call; None if it was injected, or says nothing."""
    if entry.kind in FIELDS and entry.text and not is_injected(entry.synthetic_reason):
        field = FIELDS[entry.kind]
        return Document(entry.key, field, entry.text, entry.position, entry.prompt_index)
    if _has_message(entry):
        message = without_colours(entry.text)
        return Document(entry.key, "output", message, entry.position, entry.prompt_index)
    return None


def _has_message(entry: Entry) -> bool:
    """Whether an entry holds an event's message, a subagent's answer or why a turn failed."""
    if entry.kind == "interruption":
        return entry.label == "error"  # the other ends are told in stock sentences
    return entry.kind in ("event", "subagent") and bool(entry.text)


def call_document(entry: Entry, call: ToolCall, text: str) -> Document:
    """Return a document of this text, which the call's tool and files find too."""
    files = (*call.paths, *[diff.path for diff in call.diffs])
    tool = f"{call.name} {call.kind}".strip()
    return Document(
        entry.key, "output", text, entry.position, entry.prompt_index, tool=tool, files=files
    )


def asked_text(call: ToolCall, with_added: bool = False) -> str:
    """Return a call's heading, its texts at any depth and the text that it removed, each once.

    `with_added` is for tools whose arguments may not have the text that they add.
    """
    heading = call.heading
    arguments = [value for _, value in leaves(call.arguments) if isinstance(value, str)]
    texts = [heading]
    for argument in arguments:
        if argument not in heading:
            texts.append(argument)
    for diff in call.diffs:
        if diff.old not in arguments:
            texts.append(diff.old)
        if with_added and not any(diff.new in text for text in arguments):
            texts.append(diff.new)
    return encodable("\n".join(texts))


def output_text(call: ToolCall) -> str:
    return "" if call.is_told_by_diffs else without_colours(call.output)
