"""Reads the chat lines of older groks as today's items."""

from grokview.store.disk.values import Json, as_dict, as_dicts, as_str

_INLINE_KEYS = frozenset({"raw_output", "reasoning", "reasoning_content"})
_SERVER_CALLS = {
    "web_search_call": "web_search",
    "custom_tool_call": "x_search",
    "code_interpreter_call": "code_interpreter",
}


def upgrade(line: Json) -> list[Json]:
    """Return the items that a line stands for. Its own comes last, after any inline reasoning."""
    if "type" not in line and "role" in line:
        item = _from_role_line(line)
    elif line.get("type") == "assistant" and not _INLINE_KEYS.isdisjoint(line):
        item = line
    else:
        return [line]
    if item.get("type") == "assistant":
        return [*_inline_items(line), item]
    return [item]


def _from_role_line(line: Json) -> Json:
    """Return the item for a line of the oldest form, which has a role in place of a type."""
    role = line["role"]
    content = line.get("content")
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else as_dicts(content)
    if role == "user":
        return {"type": "user", "content": [_part(block) for block in blocks]}
    text = "\n".join(as_str(block["text"]) for block in blocks if "text" in block)
    if role == "tool":
        call_id = as_str(line.get("tool_call_id"))
        return {"type": "tool_result", "tool_call_id": call_id, "content": text}
    item: Json = {"type": role, "content": text}
    calls = [_call(call) for call in as_dicts(line.get("tool_calls"))]
    if calls:
        item["tool_calls"] = calls
    if line.get("model_id"):
        item["model_id"] = line["model_id"]
    return item


def _part(block: Json) -> Json:
    if block.get("type") == "image_url":
        return {"type": "image", "url": as_str(as_dict(block.get("image_url")).get("url"))}
    return block


def _call(call: Json) -> Json:
    function = as_dict(call.get("function"))
    return {
        "id": as_str(call.get("id")),
        "name": as_str(function.get("name")),
        "arguments": as_str(function.get("arguments")),
    }


def _inline_items(line: Json) -> list[Json]:
    """Return the reasoning and the server's calls that an assistant line holds inside it."""
    if isinstance(line.get("raw_output"), list):
        return _items_of_raw_output(as_dicts(line["raw_output"]))
    inline = as_dict(line.get("reasoning")) or {"text": line.get("reasoning_content")}
    text = as_str(inline.get("text"))
    encrypted = as_str(inline.get("encrypted"))
    if not text and not encrypted:
        return []
    summary = [{"type": "summary_text", "text": text}] if text else []
    item = {"type": "reasoning", "id": as_str(inline.get("id")), "summary": summary}
    if encrypted:
        item["encrypted_content"] = encrypted
    return [item]


def _items_of_raw_output(outputs: list[Json]) -> list[Json]:
    items = []
    for output in outputs:
        output_type = as_str(output.get("type"))
        if output_type == "reasoning":
            items.append(output)
        elif output_type in _SERVER_CALLS:
            body = {name: value for name, value in output.items() if name != "type"}
            call = {"tool_type": _SERVER_CALLS[output_type], **body}
            items.append({"type": "backend_tool_call", "kind": call})
    return items
