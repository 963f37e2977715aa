"""A screen's keys, for its help, the command palette and the manual."""

from typing import NamedTuple

from textual.binding import Binding
from textual.screen import Screen

_NAMES = {
    "question_mark": "?",
    "slash": "/",
    "left_square_bracket": "[",
    "right_square_bracket": "]",
    "escape": "esc",
}


def bind(keys: str, action: str, description: str) -> Binding:
    """With priority, a key has acted before the next is looked at, however fast they come."""
    return Binding(keys, action, description, priority=True)


class Key(NamedTuple):
    keys: list[str]
    description: str
    action: str


def keys_of(screen: type[object]) -> list[Key]:
    """The screen's own keys first, and then those that it inherits."""
    found: dict[str, Key] = {}
    for owner in screen.__mro__[: screen.__mro__.index(Screen)]:
        for binding in vars(owner).get("BINDINGS", ()):
            assert isinstance(binding, Binding)
            names = [_NAMES.get(key, key) for key in binding.key.split(",")]
            found.setdefault(binding.key, Key(names, binding.description, binding.action))
    return list(found.values())
