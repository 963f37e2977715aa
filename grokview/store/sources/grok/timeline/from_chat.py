"""Chat items as entries."""

import json
from collections.abc import Container

from grokview.store.disk.values import Json, as_json_text, as_str, encodable
from grokview.store.model.reasons import UNTAGGED, is_injected
from grokview.store.sources.grok.chat.items import UNREADABLE, Item
from grokview.store.sources.grok.entries import GrokCall, GrokEntry
from grokview.store.sources.grok.wrappers import COMMAND_OPENING, is_all_injected, split_query


def entries_of_items(items: list[Item], logged_calls: Container[str] = ()) -> list[GrokEntry]:
    """Of a call that the log has too, only the id is needed, to find its place."""
    entries: list[GrokEntry] = []
    calls: dict[str, GrokCall] = {}
    last_summary = max((at for at, item in enumerate(items) if item.is_summary), default=-1)
    for at, item in enumerate(items):
        kind = item.type
        if kind == "user":
            entries += user_entries(item, repeated=at < last_summary)
        elif kind == "assistant":
            entries += [GrokEntry("assistant", item.text)] if item.text else []
            for stored in item.calls:
                call_id = as_str(stored.get("id"))
                call = GrokCall(call_id) if call_id in logged_calls else tool_call(stored)
                calls[call.id] = call
                entries.append(GrokEntry("tool", tool=call))
        elif kind == "tool_result":
            if (answered := calls.get(item.call_id)) is None:
                answered = GrokCall(item.call_id, title="result")
                entries.append(GrokEntry("tool", tool=answered))
            answered.output, answered.status = item.text, "completed"
        elif kind == "backend_tool_call":
            call = GrokCall(item.call_id, title=item.text, status="completed", on_server=True)
            entries.append(GrokEntry("tool", tool=call))
        elif kind == "system":
            entries.append(GrokEntry("system", item.text, synthetic_reason=item.reason))
        elif kind == "reasoning":
            entries += [GrokEntry("reasoning", item.text)] if item.text else []
        elif kind != UNREADABLE:
            entries.append(GrokEntry("event", as_json_text(item.data), label=item.type))
    return entries


def user_entries(item: Item, repeated: bool = False) -> list[GrokEntry]:
    """What the user typed, apart from whatever grok added to the same item."""
    text, reason = item.text, item.reason
    if reason is None and text.startswith(COMMAND_OPENING):
        reason = "direct_bash"
    elif reason is None and is_all_injected(text) and not item.images:
        reason = UNTAGGED
    if is_injected(reason):
        return [GrokEntry("user", text, synthetic_reason=reason, images=item.images)]
    query, injected = split_query(text)
    if repeated and reason is None:
        return [GrokEntry("user", query, synthetic_reason=UNTAGGED, label="repeated prompt")]
    entries = [GrokEntry("user", query, synthetic_reason=reason, images=item.images)]
    if injected and reason is None:
        entries.append(GrokEntry("user", injected, synthetic_reason=UNTAGGED, is_aside=True))
    return entries


def tool_call(call: Json) -> GrokCall:
    arguments: object = call.get("arguments")
    try:
        arguments = json.loads(encodable(as_str(arguments)))
    except (ValueError, RecursionError):
        arguments = as_str(arguments)
    name = as_str(call.get("name"))
    values = arguments.values() if isinstance(arguments, dict) else ()
    subject = encodable(next((value for value in values if isinstance(value, str)), ""))
    title = f"{name} `{subject[:200]}`" if subject else name
    return GrokCall(as_str(call.get("id")), name, title, arguments=arguments)
