"""grok's own estimate of how much context an item takes."""

import json

from grokview.store.disk.values import as_dicts, as_str
from grokview.store.sources.grok.chat.items import Item

_BYTES_PER_TOKEN = 4
TOKENS_PER_IMAGE = 765
DEFAULT_CONTEXT_WINDOW = 256_000  # for a session that does not record its own


def estimate(item: Item) -> int:
    images = 0
    if item.type == "user":
        texts = [as_str(part.get("text")) for part in as_dicts(item.data.get("content"))]
        images = len(item.images)
    else:
        texts = [item.text, as_str(item.data.get("encrypted_content"))]
        texts += [as_str(call.get("arguments")) for call in item.calls]
    return estimate_text("".join(texts)) + images * TOKENS_PER_IMAGE


def estimate_text(text: str) -> int:
    return len(text.encode(errors="replace")) // _BYTES_PER_TOKEN


def estimate_tools(definitions: object) -> int:
    return estimate_text(json.dumps(definitions, ensure_ascii=False, separators=(",", ":")))


def estimate_all(items: list[Item]) -> int:
    return sum(map(estimate, items))
