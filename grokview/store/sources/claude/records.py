"""The parts that many of a transcript's records have."""

import re

from grokview.store.disk.values import Json, as_dict, as_dicts, as_str
from grokview.store.model.clock import parse_time
from grokview.store.sources.foreign.picture import Picture

AGENT = "Claude"
_NO_MODEL = "<synthetic>"


def time_ms_of(record: Json) -> int:
    seconds = parse_time(record.get("timestamp")) or 0
    return round(seconds * 1000)


def message_of(record: Json) -> Json:
    return as_dict(record.get("message"))


def is_response(record: Json) -> bool:
    """Whether a model wrote it. Claude Code files its own errors and fillers as replies too."""
    return record.get("type") == "assistant" and message_of(record).get("model") != _NO_MODEL


def response_id(record: Json) -> str:
    return as_str(message_of(record).get("id")) or as_str(record.get("uuid"))


def as_blocks(content: object) -> list[Json]:
    """Return content, which may be a bare text, as blocks."""
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return as_dicts(content)


def blocks_of(record: Json) -> list[Json]:
    return as_blocks(message_of(record).get("content"))


def results_of(record: Json) -> list[Json]:
    return [block for block in blocks_of(record) if block.get("type") == "tool_result"]


def text_in(blocks: list[Json]) -> str:
    return "\n".join(as_str(block.get("text")) for block in blocks if block.get("type") == "text")


def pictures_in(blocks: list[Json]) -> list[Picture]:
    sources = [as_dict(block.get("source")) for block in blocks if block.get("type") == "image"]
    return [Picture(as_str(each.get("media_type")), as_str(each.get("data"))) for each in sources]


def tagged(name: str, text: str) -> str:
    """Return what lies between a tag's first opening and its next closing."""
    _, _, rest = text.partition(f"<{name}>")
    inside, _, _ = rest.partition(f"</{name}>")
    return inside


def opening_tag(text: str) -> str:
    """Return the name of the tag with which a text begins, if it does."""
    match = re.match(r"\s*<([\w-]+)[ >]", text)
    return match[1] if match else ""


def is_compaction(record: Json) -> bool:
    return record.get("type") == "system" and record.get("subtype") == "compact_boundary"
