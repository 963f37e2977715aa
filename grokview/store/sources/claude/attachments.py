"""The context that Claude Code gives the model beside the messages."""

from typing import NamedTuple

from grokview.store.disk.values import Json, as_dict, as_dicts, as_list, as_str
from grokview.store.sources.claude.records import as_blocks, text_in

_INSTRUCTIONS = ("instructions", "nested_memory")


class Injected(NamedTuple):
    reason: str
    text: str
    rules: dict[str, str]  # by file


def injected_by(record: Json) -> Injected | None:
    """Return the text of an attachment; None if it has none, and is only bookkeeping."""
    attachment = as_dict(record.get("attachment"))
    parts = [text_in(as_blocks(part.get("content"))) for part in as_dicts(record.get("rendered"))]
    text = "\n".join(parts) or _held_text(attachment)
    if not text.strip():
        return None
    if attachment.get("type") in _INSTRUCTIONS:
        return Injected("project_instructions", text, _rule_files(attachment))
    return Injected("system_reminder", text, {})


def _rule_files(attachment: Json) -> dict[str, str]:
    files = as_dicts(attachment.get("files")) or [attachment]
    return {as_str(file.get("path")) or "CLAUDE.md": _held_text(file).strip() for file in files}


def _held_text(attachment: Json) -> str:
    """Return the texts that it has, for a release that does not record how they were worded."""
    content = attachment.get("content")
    texts = [
        attachment.get("text"),
        attachment.get("snippet"),
        content,
        *as_list(content),
        as_dict(content).get("content"),
        as_dict(as_dict(content).get("file")).get("content"),
        *(file.get("content") for file in as_dicts(attachment.get("files"))),
    ]
    return "\n".join(filter(None, map(as_str, texts)))
