"""Chat items as entries."""

import json
from collections.abc import Container

from grokview.store.disk.values import Json, as_str, encodable
from grokview.store.model.reasons import UNTAGGED, is_injected
from grokview.store.sources.grok.chat.items import Item, last_summary_position
from grokview.store.sources.grok.entries import GrokCall, GrokEntry
from grokview.store.sources.grok.log.wording import described, in_words
from grokview.store.sources.grok.tools.table import title_of, tool_named
from grokview.store.sources.grok.wrappers import COMMAND_OPENING, is_all_injected, split_query


def entries_of_items(items: list[Item], logged_calls: Container[str] = ()) -> list[GrokEntry]:
    """Return the items as entries. A call in `logged_calls` gets only its id, to be joined by."""
    entries: list[GrokEntry] = []
    calls: dict[str, GrokCall] = {}
    last_summary = last_summary_position(items)
    for position, item in enumerate(items):
        kind = item.type
        if kind == "user":
            entries += user_entries(item, repeated=position < last_summary)
        elif kind == "assistant":
            if item.text:
                entries.append(GrokEntry("assistant", item.text))
            for stored in item.calls:
                call_id = as_str(stored.get("id"))
                call = GrokCall(call_id) if call_id in logged_calls else _tool_call(stored)
                calls[call.id] = call
                entries.append(GrokEntry("tool", tool=call))
        elif kind == "tool_result":
            answered = calls.get(item.call_id)
            if answered is None:
                answered = GrokCall(item.call_id, title="result")
                entries.append(GrokEntry("tool", tool=answered))
            answered.output = item.text
            answered.status = "completed"
        elif kind == "backend_tool_call":
            call = GrokCall(item.call_id, title=item.text, status="completed", on_server=True)
            entries.append(GrokEntry("tool", tool=call))
        elif kind == "system":
            entries.append(GrokEntry("system", item.text, synthetic_reason=item.reason))
        elif kind == "reasoning":
            if item.text:
                entries.append(GrokEntry("reasoning", item.text))
        elif kind != "unreadable":
            entries.append(_unknown_entry(item))
    return entries


def _unknown_entry(item: Item) -> GrokEntry:
    fields = {name: value for name, value in item.data.items() if name != "type"}
    label = f"The model's history has “{in_words(item.type)}”"
    return GrokEntry("event", described(fields), label=label)


def user_entries(item: Item, repeated: bool = False) -> list[GrokEntry]:
    """Return an entry for what the user typed, and one for anything that grok added to it.

    An item is `repeated` if a compaction copied it in ahead of its summary.
    """
    text = item.text
    reason = item.reason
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


def _tool_call(stored: Json) -> GrokCall:
    """Return a stored call, titled as it would be in the log."""
    arguments_text = as_str(stored.get("arguments"))
    try:
        arguments = json.loads(encodable(arguments_text))
    except (ValueError, RecursionError):
        arguments = arguments_text
    name = as_str(stored.get("name"))
    title = encodable(title_of(name, arguments))
    kind = tool_named(name).kind
    return GrokCall(as_str(stored.get("id")), name, title, kind, arguments=arguments)
