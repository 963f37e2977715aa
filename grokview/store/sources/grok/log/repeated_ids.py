"""Finds the call that a line is about, when several calls share its id.

Ids come from the model's server, and some servers give every call the same one.
"""

from grokview.store.disk.values import Json, as_dict, as_dicts, as_str
from grokview.store.model.entries import FINISHED
from grokview.store.sources.grok.entries import GrokCall, GrokEntry

# The fields in which a result repeats an argument of its call.
_ECHOES = ("command", "query", "url", "pattern", "absolute_path", "old_string", "new_string")


def entry_for(namesakes: list[GrokEntry], update: Json) -> GrokEntry:
    """Return the entry that a `tool_call_update` patches, of those that have its id."""
    newest = namesakes[-1]
    if len(namesakes) == 1 or not update.get("status"):
        return newest  # grok describes a call before it declares the next one
    # The calls of one response run side by side, and finish in any order.
    waiting = [
        entry
        for entry in namesakes
        if entry.response == newest.response and entry.tool and entry.tool.status not in FINISHED
    ]
    return max(waiting, key=lambda entry: _likeness(entry, update), default=newest)


def _likeness(entry: GrokEntry, update: Json) -> tuple[bool, int]:
    """Return whether a result is of the call's type, and how many arguments it repeats."""
    assert entry.tool
    raw = as_dict(update.get("rawOutput"))
    echoes = _echoes(raw, as_dicts(update.get("content")))
    repeated = [text for text in _arguments(entry.tool) if _is_echoed(text, echoes)]
    return bool(repeated) or entry.variant == raw.get("type"), len(repeated)


def _arguments(call: GrokCall) -> list[str]:
    values = as_dict(call.arguments).values()
    return [value for value in values if isinstance(value, str) and value]


def _echoes(raw: Json, blocks: list[Json]) -> list[str]:
    """Return the texts in which a result names its subject."""
    parts = [raw, *(as_dict(value) for value in raw.values())]
    found = [as_str(part.get(name)) for part in parts for name in _ECHOES]
    return found + [as_str(block.get("path")) for block in blocks]


def _is_echoed(argument: str, echoes: list[str]) -> bool:
    as_path_end = "/" + argument.removeprefix("./")
    return any(echo == argument or echo.endswith(as_path_end) for echo in echoes)
