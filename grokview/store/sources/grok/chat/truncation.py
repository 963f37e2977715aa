"""Cutting a history before a prompt, when there is no log to go by."""

from grokview.store.model.reasons import can_start_turn
from grokview.store.sources.grok.chat.items import Item


def cut_position(items: list[Item], before: int) -> int:
    """Return where prompt `before` begins: by stored indexes, or by counting if it has none."""
    counted: list[int] = []  # the positions of the prompts ahead of the first with an index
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
    # The count holds only if the stored indexes go on from it.
    count_holds = first_stored is None or first_stored == len(counted)
    if count_holds and before < len(counted):
        return counted[before]
    for position, item in enumerate(items):
        if item.prompt_index is not None and item.prompt_index >= before:
            return position
    return len(items)
