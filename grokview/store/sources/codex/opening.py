"""What the first lines of a rollout tell, for when the database does not."""

import contextlib
import io
from collections.abc import Iterator
from typing import NamedTuple

from grokview.store.disk.lines import LONGEST_LINE, parse
from grokview.store.disk.values import Json, as_dict, as_str
from grokview.store.sources.codex.messages import (
    event_text,
    may_be_typed,
    shell_command_in,
    words_of,
)
from grokview.store.sources.codex.records import MODEL_OUTPUT, Item, read_item
from grokview.store.sources.foreign.files import first_text
from grokview.store.sources.foreign.skimming import first_records, last_records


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
        item = read_item(0, record)
        cwd = cwd or as_str(item.body.get("cwd"))
        model = _model(record) or model
        sent = sent or _sent_text(item)
        typed = first_text(event_text(item.body)) if item.kind == "prompt" else ""
        is_used = item.kind in MODEL_OUTPUT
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


def _sent_text(item: Item) -> str:
    if item.kind != "user_message":
        return ""
    if ran := shell_command_in(item.body):
        return first_text(f"! {ran.command}")
    return first_text(words_of(item.body)) if may_be_typed(item.body) else ""
