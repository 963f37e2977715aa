"""Gives every tool call exactly one result, as the model's API demands."""

from collections.abc import Callable

from grokview.store.disk.values import Json, as_str
from grokview.store.sources.grok.chat.items import TYPES, Item, result_item

_ENDS_A_RUN = frozenset(TYPES) - {"tool_result"}

Filler = Callable[[Json], Item]  # makes the result of a call that has none


def cancelled(call: Json) -> Item:
    text = f"Tool execution was cancelled by the user (tool `{call.get('name')}` was not executed)."
    return result_item(as_str(call.get("id")), text)


def halted(cause: str) -> Filler:
    def fill(call: Json) -> Item:
        text = (
            f"Tool execution was halted by the harness ({cause}); "
            f"the tool `{call.get('name')}` was not executed."
        )
        return result_item(as_str(call.get("id")), text)

    return fill


def repair(items: list[Item], fill: Filler = cancelled) -> list[Item]:
    """The history without duplicate results or dangling calls. Sound items are the same objects."""
    repaired: list[Item] = []
    at = 0
    while at < len(items):
        item = items[at]
        repaired.append(item)
        at += 1
        if not item.data.get("tool_calls") or item.type != "assistant":
            continue
        first = at
        # grok never sees a line that it cannot read, so such a line does not end a run.
        while at < len(items) and items[at].type not in _ENDS_A_RUN:
            at += 1
        run = items[first:at]
        last = {result.call_id: result for result in run if result.type == "tool_result"}
        repaired += [
            kept for kept in run if kept.type != "tool_result" or last[kept.call_id] is kept
        ]
        repaired += [fill(call) for call in item.calls if as_str(call.get("id")) not in last]
    return repaired


def repair_counts(items: list[Item]) -> tuple[int, int]:
    """How many duplicate results and how many dangling calls a history has."""
    before, after = set(items), set(repair(items))
    return len(before - after), len(after - before)
