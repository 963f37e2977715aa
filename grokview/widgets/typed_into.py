"""What the app needs of a text field, to keep a burst of keys in order.

A stock field gets characters and bound keys by two queues, so either can overtake the other.
The app handles both as they arrive instead: by `take_text`, and by bindings with priority.
"""

from collections.abc import Iterable
from dataclasses import replace

from textual import events
from textual.binding import Binding, BindingType


class TypedInto:
    def type_text(self, text: str, is_pasted: bool) -> None:
        raise NotImplementedError

    def take_text(self, event: events.Event) -> bool:
        """Insert a typed character or a paste at once. Return False for any other event."""
        if isinstance(event, events.Paste):
            self.type_text(event.text, is_pasted=True)
        elif isinstance(event, events.Key) and event.is_printable and event.character:
            self.type_text(event.character, is_pasted=False)
        else:
            return False
        return True


def editing_bindings(stock: Iterable[BindingType]) -> list[Binding]:
    """Return a stock field's bindings with priority, less the screen's and the app's keys."""
    return [
        replace(binding, priority=True)
        for binding in Binding.make_bindings(stock)
        if binding.action not in ("submit", "copy")
    ]
