"""Chat items as grok stores them, with every field kept, known or not."""

from dataclasses import dataclass

from grokview.store.disk.values import Json, as_dict, as_dicts, as_index, as_str, encode_line
from grokview.store.model.entries import Image
from grokview.store.model.reasons import normal_reason
from grokview.store.sources.grok.wrappers import SUMMARY_OPENING

TYPES = ("system", "user", "assistant", "tool_result", "backend_tool_call", "reasoning")
UNREADABLE = "unreadable"


@dataclass(slots=True, eq=False)
class Item:
    """Treated as immutable, so that an item that was read is written back byte for byte."""

    data: Json
    line: bytes | None = None  # as read; empty if it is part of its neighbour's line

    @property
    def type(self) -> str:
        return as_str(self.data.get("type")) or UNREADABLE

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
        tagged = self.data.get("synthetic_reason") == "compaction_meta"
        return tagged and self.text.startswith(SUMMARY_OPENING)

    def with_content(self, content: object) -> "Item":
        return Item({**self.data, "content": content})

    def encode(self) -> bytes:
        return encode_line(self.data) if self.line is None else self.line


def encode_items(items: list[Item]) -> bytes:
    return b"".join(item.encode() for item in items)


def user_item(text: str, **fields: object) -> Item:
    present = {name: value for name, value in fields.items() if value is not None}
    return Item({"type": "user", "content": [{"type": "text", "text": text}], **present})


def result_item(call_id: str, content: str, images: list[Json] | None = None) -> Item:
    data = {"type": "tool_result", "tool_call_id": call_id, "content": content}
    return Item({**data, "images": images} if images else data)


def _image(url: str) -> Image:
    header, _, data = url.partition(",")
    if not header.startswith("data:"):
        return Image("linked image", 0)
    return Image.of_base64(header.removeprefix("data:").partition(";")[0], data)


def _server_call_text(call: Json) -> str:
    tool = as_str(call.get("tool_type"))
    action = as_dict(call.get("action"))
    if tool == "x_search":
        detail = f"{as_str(call.get('name'))}({as_str(call.get('input'))})"
    elif tool == "code_interpreter":
        code = as_str(call.get("code")).encode(errors="replace")
        detail = code[:100].decode(errors="ignore") + "..." * (len(code) > 100)
    elif "pattern" in action:
        detail = f'find "{as_str(action["pattern"])}" in {as_str(action.get("url"))}'
    elif "query" in action:
        detail = f"search: {as_str(action['query'])}"
    else:
        detail = f"open: {as_str(action.get('url')) or '?'}"
    return f"[backend {tool}] {detail}"
