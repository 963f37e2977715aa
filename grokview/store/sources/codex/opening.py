"""What the first lines of a rollout tell, for when the database does not."""

import contextlib
import io
from collections.abc import Iterator
from typing import NamedTuple

from grokview.store.disk.lines import LONGEST_LINE, parse
from grokview.store.disk.values import Json, as_dict, as_dicts, as_str
from grokview.store.sources.foreign.files import first_text
from grokview.store.sources.foreign.skimming import first_records, last_records

_INJECTED = ("<", "# AGENTS.md instructions")
_SHELL_COMMAND = "<user_shell_command>"


class Opening(NamedTuple):
    cwd: str
    prompt: str
    model: str  # the latest
    is_used: bool  # whether anything was asked


def read_opening(path: str) -> Opening:
    cwd = ""
    model = ""
    sent = ""  # the model's copy of the prompt, which cannot always be told from injected text
    typed = ""
    is_used = False
    for record in _records(path):
        payload = as_dict(record.get("payload")) or record
        cwd = cwd or as_str(payload.get("cwd"))
        model = _model(record) or model
        sent = sent or _sent_text(payload)
        typed = _typed_text(payload)
        is_used = payload.get("role") == "assistant" or payload.get("type") == "reasoning"
        if typed or is_used:
            break
    if not path.endswith(".zst"):
        model = first_text(*map(_model, last_records(path)), model)
    return Opening(cwd, typed or sent, model, is_used or bool(typed or sent))


def _records(path: str) -> Iterator[Json]:
    if not path.endswith(".zst"):
        yield from first_records(path)
        return
    import zstandard

    with open(path, "rb") as file, contextlib.suppress(zstandard.ZstdError):
        unpacker = zstandard.ZstdDecompressor()
        unpacked = io.BufferedReader(unpacker.stream_reader(file, read_across_frames=True))
        while line := unpacked.readline(LONGEST_LINE):
            yield parse(line) or {}


def _model(record: Json) -> str:
    is_named = record.get("type") in ("turn_context", "token_usage_record")
    return as_str(as_dict(record.get("payload")).get("model")) if is_named else ""


def _typed_text(payload: Json) -> str:
    if payload.get("type") == "user_message":
        return first_text(payload.get("message"))
    item = as_dict(payload.get("item"))
    return first_text(*_texts(item)) if item.get("type") == "UserMessage" else ""


def _sent_text(payload: Json) -> str:
    if payload.get("type") != "message" or payload.get("role") != "user":
        return ""
    for text in _texts(payload):
        if text.startswith(_SHELL_COMMAND):
            _, _, rest = text.partition("<command>")
            command, _, _ = rest.partition("</command>")
            return first_text(f"! {command}")
        if text and not text.startswith(_INJECTED):
            return first_text(text)
    return ""


def _texts(message: Json) -> list[str]:
    return [as_str(part.get("text")).strip() for part in as_dicts(message.get("content"))]
