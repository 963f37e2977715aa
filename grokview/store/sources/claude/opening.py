"""What the first lines of a transcript tell: where it ran, and what was asked first."""

import re
from typing import NamedTuple

from grokview.store.disk.values import Json, as_dict, as_dicts, as_str
from grokview.store.model.clock import parse_time
from grokview.store.model.session import one_line
from grokview.store.sources.foreign.skimming import first_records

_PATIENCE = 200  # records, after which a slash command will do for a title
_NOT_TYPED = re.compile(r"\[Request interrupted by user|<(?!pasted_content)[a-z]")
_PASTE_TAG = re.compile(r"</?pasted_content\b[^>]*>")


class Opening(NamedTuple):
    cwd: str
    created_at: float
    session_id: str  # in a subagent's file, that of the session which started it
    is_sidechain: bool
    prompt: str
    is_used: bool  # whether anything was asked of the model


def read_opening(path: str) -> Opening:
    first: Json = {}
    asked = _Asked()
    for number, record in enumerate(first_records(path)):
        if not first and as_str(record.get("cwd")):
            first = record
        asked.take(record)
        if first and (asked.prompt or (asked.has_reply and number > _PATIENCE)):
            break
    prompt = one_line(asked.prompt or next(iter(asked.commands), ""))
    return Opening(
        cwd=as_str(first.get("cwd")),
        created_at=parse_time(first.get("timestamp")) or 0.0,
        session_id=as_str(first.get("sessionId")),
        is_sidechain=first.get("isSidechain") is True,
        prompt=prompt,
        is_used=bool(prompt) or asked.has_reply,
    )


def model_of(record: Json) -> str:
    """Return the model that wrote a record; "" if none did."""
    model = as_str(as_dict(record.get("message")).get("model"))
    return model if record.get("type") == "assistant" and model != "<synthetic>" else ""


class _Asked:
    def __init__(self) -> None:
        self.prompt = ""
        self.commands: list[str] = []  # without those that Claude Code carried out by itself
        self.has_reply = False
        self._is_after_command = False

    def take(self, record: Json) -> None:
        self.has_reply = self.has_reply or bool(model_of(record))
        if self.prompt:
            return
        is_human = as_dict(record.get("origin")).get("kind") == "human"
        for text in _texts(record):
            if text.startswith("<local-command-std") and self._is_after_command:
                self.commands.pop()
            self._is_after_command = False
            if text.startswith("<command-"):
                self._take_command(text)
            elif record.get("type") == "user":
                self.prompt = self.prompt or _typed(text, is_human)

    def _take_command(self, text: str) -> None:
        name = _inside("command-name", text)
        if name and name != "/clear":
            self.commands.append(f"{name} {_inside('command-args', text)}")
            self._is_after_command = True


def _typed(text: str, is_human: bool) -> str:
    if text.startswith("<bash-input>"):
        return f"! {_inside('bash-input', text)}"
    return _PASTE_TAG.sub("", text).strip() if is_human or not _NOT_TYPED.match(text) else ""


def _inside(tag: str, text: str) -> str:
    _, _, rest = text.partition(f"<{tag}>")
    inside, _, _ = rest.partition(f"</{tag}>")
    return inside


def _texts(record: Json) -> list[str]:
    if record.get("subtype") == "local_command":
        output = as_str(record.get("content"))
        return [output] if output.startswith("<local-command-std") else []
    if record.get("type") != "user" or record.get("isMeta") or record.get("isCompactSummary"):
        return []
    content = as_dict(record.get("message")).get("content")
    if isinstance(content, str):
        return [content.strip()]
    blocks = as_dicts(content)
    if any(block.get("type") == "tool_result" for block in blocks):
        return []
    return [as_str(block.get("text", "[Image]")).strip() for block in _text_first(blocks)]


def _text_first(blocks: list[Json]) -> list[Json]:
    return sorted(blocks, key=lambda block: "text" not in block)
