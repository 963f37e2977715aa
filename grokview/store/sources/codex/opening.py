"""What the first lines of a rollout tell, for when the database does not."""

import contextlib
import io
from collections.abc import Iterator
from typing import NamedTuple

from grokview.store.disk.lines import LONGEST_LINE, parse
from grokview.store.disk.values import Json, as_dict, as_str
from grokview.store.sources.codex.messages import typed_part
from grokview.store.sources.codex.records import MODEL_OUTPUT, read_item
from grokview.store.sources.codex.turns import Prompt, TurnFinder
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
    finder = TurnFinder(is_subagent=False)
    prompts: list[Prompt] = []
    is_answered = False
    for number, record in enumerate(_records(path)):
        item = read_item(number, record)
        if item.kind in ("header", "settings"):
            cwd = cwd or as_str(item.body.get("cwd"))
        model = _model(record) or model
        if prompt := finder.prompt_at(item):
            prompts.append(prompt)
        is_answered = is_answered or item.kind in MODEL_OUTPUT
        if cwd and is_answered:
            break
    if prompt := finder.prompt_at_end():
        prompts.append(prompt)
    if not path.endswith(".zst"):
        model = first_text(*map(_model, last_records(path)), model)
    return Opening(cwd, _title_among(prompts), model, is_answered or bool(prompts))


def _title_among(prompts: list[Prompt]) -> str:
    """Return the first that was typed; failing that, the first `!` command."""
    typed = [typed_part(each.text) for each in prompts if each.reason != "direct_bash"]
    commands = [f"! {each.text}" for each in prompts if each.reason == "direct_bash"]
    return first_text(*typed, *commands)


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
