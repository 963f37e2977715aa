"""Chat items as grok stores them, with every field kept, known or not."""

import json
from dataclasses import dataclass, field
from typing import Literal

from grokview.store.disk.values import Json, as_dict, as_dicts, as_index, as_str, encode_line
from grokview.store.model.entries import Image
from grokview.store.model.reasons import normal_reason
from grokview.store.sources.grok.wrappers import SUMMARY_OPENING

# An item can be of any type. mypy is shown these, so that it catches a misspelt one.
ItemType = Literal[
    "system",
    "user",
    "assistant",
    "tool_result",
    "backend_tool_call",
    "reasoning",
    "unreadable",  # ours, for an item that has no type
    "any other",  # never stored: it tells mypy that the list is not complete
]
_CODE_SHOWN_BYTES = 100


@dataclass(slots=True, eq=False)
class Item:
    """One item of a history. It is never changed, so it is written back byte for byte."""

    data: Json  # empty for a damaged line
    line: bytes | None = None  # as read; empty if it is part of its neighbour's line
    type: ItemType = field(init=False)  # stored, since every pass over a history asks for it

    def __post_init__(self) -> None:
        self.type = as_str(self.data.get("type")) or "unreadable"  # type: ignore[assignment]

    @property
    def reason(self) -> str | None:
        return normal_reason(self.data.get("synthetic_reason"))

    @property
    def prompt_index(self) -> int | None:
        return as_index(self.data.get("prompt_index"))

    @property
    def calls(self) -> list[Json]:
        return as_dicts(self.data.get("tool_calls"))

    @property
    def call_id(self) -> str:
        """The id of the call that this result answers, or of this server's call."""
        return as_str(self.data.get("tool_call_id") or as_dict(self.data.get("kind")).get("id"))

    @property
    def text(self) -> str:
        content = self.data.get("content")
        if isinstance(content, str):
            return content
        if self.type == "backend_tool_call":
            return _server_call_text(as_dict(self.data.get("kind")))
        parts = as_dicts(self.data.get("summary")) + as_dicts(content)
        return "\n".join(as_str(part["text"]) for part in parts if "text" in part)

    @property
    def images(self) -> list[Image]:
        parts = as_dicts(self.data.get("content")) + as_dicts(self.data.get("images"))
        return [_image(as_str(part.get("url"))) for part in parts if part.get("type") == "image"]

    @property
    def is_summary(self) -> bool:
        """Whether this is the summary that a compaction left."""
        tagged = self.data.get("synthetic_reason") == "compaction_meta"
        return tagged and self.text.startswith(SUMMARY_OPENING)

    def with_content(self, content: object) -> "Item":
        return Item({**self.data, "content": content})

    def encode(self) -> bytes:
        return encode_line(self.data) if self.line is None else self.line


def encode_items(items: list[Item]) -> bytes:
    return b"".join(item.encode() for item in items)


def last_summary_position(items: list[Item]) -> int:
    """Return the position of the last compaction summary, or -1."""
    return max((position for position, item in enumerate(items) if item.is_summary), default=-1)


def leading_system_item(items: list[Item]) -> list[Item]:
    """Return the first item, in a list, if it is the system prompt; else an empty list."""
    if items and items[0].type == "system":
        return [items[0]]
    return []


def user_item(text: str, **fields: object) -> Item:
    """Return a user item with this text, and with those of the fields that are not None."""
    present = {name: value for name, value in fields.items() if value is not None}
    return Item({"type": "user", "content": [{"type": "text", "text": text}], **present})


def result_item(call_id: str, content: str, images: list[Json] | None = None) -> Item:
    data: Json = {"type": "tool_result", "tool_call_id": call_id, "content": content}
    if images:
        data["images"] = images
    return Item(data)


def parsed_arguments(text: str) -> Json:
    """Return a call's arguments, which are stored as JSON text; empty unless that is an object."""
    try:
        return as_dict(json.loads(text))
    except ValueError:
        return {}


def _image(url: str) -> Image:
    header, _, data = url.partition(",")
    if not header.startswith("data:"):
        return Image("linked image", 0)
    media_type, _, _ = header.removeprefix("data:").partition(";")
    return Image.of_base64(media_type, data)


def _server_call_text(call: Json) -> str:
    """Return one line that describes a call which the model's server ran."""
    tool = as_str(call.get("tool_type"))
    action = as_dict(call.get("action"))
    if tool == "x_search":
        detail = f"{as_str(call.get('name'))}({as_str(call.get('input'))})"
    elif tool == "code_interpreter":
        code = as_str(call.get("code")).encode(errors="replace")
        detail = code[:_CODE_SHOWN_BYTES].decode(errors="ignore")
        if len(code) > _CODE_SHOWN_BYTES:
            detail += "..."
    elif "pattern" in action:
        detail = f'find "{as_str(action["pattern"])}" in {as_str(action.get("url"))}'
    elif "query" in action:
        detail = f"search: {as_str(action['query'])}"
    else:
        detail = f"open: {as_str(action.get('url')) or '?'}"
    return f"[backend {tool}] {detail}"
