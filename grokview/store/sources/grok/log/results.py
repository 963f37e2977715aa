"""Recovers from the log what the model got for a tool call, and what to show of it."""

import re

from grokview.store.disk.values import Json, as_dict, as_list, as_str, leaves
from grokview.store.sources.grok.tools.description import Ending
from grokview.store.sources.grok.tools.table import WORDINGS
from grokview.store.sources.grok.tools.wordings import text_of_bytes

_IMAGE_URL = r"data:(image/[\w.+-]+);base64,[\w+/=]+"
_ENCODED_DATA = r"[A-Za-z0-9+/]{200,}=*"
_NAMES_OF_BYTES = ("stdout", "stderr", "output")


def exact_result(ending: Ending, has_failed: bool) -> str | None:
    """Return the result as the model got it, or None if that is not known word for word."""
    raw = ending.raw
    if has_failed and (not raw or raw.get("error") == "tool_execution_failed"):
        return ending.shown or None
    wording = WORDINGS.get(as_str(raw.get("type")))
    if wording is None:
        return None
    text = wording(ending)
    if text is not None:
        return text
    messages = [value for name, value in raw.items() if name != "type"]
    is_error = len(messages) == 1 and isinstance(messages[0], str)
    return messages[0] if is_error else None


def text_held(value: object, known: str = "") -> str:
    """Return `known`, and after it whatever other text a record of any shape holds."""
    fields = as_dict(value)
    decoded = {name: text_of_bytes(fields.get(name)) for name in _NAMES_OF_BYTES}
    if fields:
        value = fields | {name: text for name, text in decoded.items() if text}
    texts = [known]
    facts = []
    for name, leaf in leaves(value):
        if not isinstance(leaf, str):
            facts.append(f"{name}: {leaf}" if name else str(leaf))
        elif name != "type" and leaf not in known and not re.fullmatch(_ENCODED_DATA, leaf):
            texts.append(leaf)
    return "\n".join(filter(None, texts)) or "\n".join(facts)


def readable(result: str, raw: Json) -> str:
    """Return a result for people: with a label for each encoded image, and with its sources."""
    if "data:image/" in result:
        result = re.sub(_IMAGE_URL, r"[\1]", result)
    if "citations" not in raw:
        return result
    sources = [as_str(link) for link in as_list(raw["citations"])]
    return "\n".join([result, *(link for link in sources if link not in result)])
