"""Cutting a history before a prompt, when there is no log to go by."""

from grokview.store.model.reasons import can_start_turn
from grokview.store.sources.grok.chat.items import Item


def cut_position(items: list[Item], before: int) -> int:
    """Where prompt `before` begins: by stored indexes, and by counting where they are absent."""
    counted: list[int] = []
    preamble_seen = False
    first_stored = None
    for position, item in enumerate(items):
        if item.type != "user":
            continue
        if item.prompt_index is not None:
            first_stored = item.prompt_index
            break
        if item.reason is None and not preamble_seen:
            preamble_seen = True
        elif can_start_turn(item.reason):
            counted.append(position)
    if first_stored in (None, len(counted)) and before < len(counted):
        return counted[before]
    later = (
        position
        for position, item in enumerate(items)
        if item.prompt_index is not None and item.prompt_index >= before
    )
    return next(later, len(items))
