"""The handlers of the keys that move, for any widget that scrolls."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

from grokview.screens.base import Handlers
from grokview.screens.keymap import Action


class _Scrollable(Protocol):
    def turn_page(self, pages: int, /) -> None: ...

    def jump_to_share(self, share: float, /) -> None: ...


def movement(widget: _Scrollable, move: Callable[[int], None]) -> Handlers:
    """Return the handlers. `move` takes a direction, and moves a cursor or the text by one."""
    return {
        Action.DOWN: partial(move, 1),
        Action.UP: partial(move, -1),
        Action.PAGE_DOWN: partial(widget.turn_page, 1),
        Action.PAGE_UP: partial(widget.turn_page, -1),
        Action.TOP: partial(widget.jump_to_share, 0),
        Action.BOTTOM: partial(widget.jump_to_share, 1),
    }
