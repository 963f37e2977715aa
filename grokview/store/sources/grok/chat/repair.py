"""Gives every tool call exactly one result, as the model's API demands."""

from collections.abc import Callable

from grokview.store.disk.values import Json, as_str
from grokview.store.sources.grok.chat.items import Item, ItemType, result_item

# What ends the results of a response. grok never sees a line that it cannot read, so that does not.
_ENDS_RESULTS: frozenset[ItemType] = frozenset(
    {"system", "user", "assistant", "backend_tool_call", "reasoning"}
)

Filler = Callable[[Json], Item]  # makes the result of a call that has none


def cancelled(call: Json) -> Item:
    """Return the result that grok gives to a call that was cancelled."""
    text = f"Tool execution was cancelled by the user (tool `{call.get('name')}` was not executed)."
    return result_item(as_str(call.get("id")), text)


def halted(cause: str) -> Filler:
    """Return a filler that says, in grok's words, that a call was halted for this cause."""

    def fill(call: Json) -> Item:
        text = (
            f"Tool execution was halted by the harness ({cause}); "
            f"the tool `{call.get('name')}` was not executed."
        )
        return result_item(as_str(call.get("id")), text)

    return fill


def repair(items: list[Item], fill: Filler = cancelled) -> list[Item]:
    """Return the history without duplicate results or dangling calls.

    Sound items are the same objects. Of duplicates, the last is kept.
    """
    repaired: list[Item] = []
    position = 0
    while position < len(items):
        item = items[position]
        repaired.append(item)
        position += 1
        if not item.data.get("tool_calls") or item.type != "assistant":
            continue
        first = position
        while position < len(items) and items[position].type not in _ENDS_RESULTS:
            position += 1
        repaired += _one_result_each(item.calls, items[first:position], fill)
    return repaired


def _one_result_each(calls: list[Json], following: list[Item], fill: Filler) -> list[Item]:
    """Return the items that follow a response, less duplicate results and plus missing ones."""
    results = {item.call_id: item for item in following if item.type == "tool_result"}
    kept = [
        item for item in following if item.type != "tool_result" or results[item.call_id] is item
    ]
    return kept + [fill(call) for call in calls if as_str(call.get("id")) not in results]


def repair_counts(items: list[Item]) -> tuple[int, int]:
    """Return how many duplicate results and how many dangling calls a history has."""
    before = set(items)
    after = set(repair(items))
    return len(before - after), len(after - before)
