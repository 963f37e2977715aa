"""The handlers of the keys that move, for any widget that scrolls."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Protocol

from grokview.screens.base import Handlers
from grokview.screens.keymap import Action, Keymap
from grokview.widgets.bars import Hint

if TYPE_CHECKING:
    from grokview.widgets.canvas import ScrollingCanvas
    from grokview.widgets.pane import Panes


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


def pane_hint(keymap: Keymap) -> Hint:
    """Return the key bar's item. It names the first key, as the best known."""
    return Hint(keymap.keys(Action.NEXT_PANE)[0], "pane", Action.NEXT_PANE.command)


def pane_movement(panes: Panes, scrolled: ScrollingCanvas) -> Handlers:
    """Return the handlers that go between panes, and those that move `scrolled` by half a page."""
    half_page = max(1, scrolled.size.height // 2)
    return {
        Action.NEXT_PANE: partial(panes.step, 1),
        Action.PREVIOUS_PANE: partial(panes.step, -1),
        Action.HALF_PAGE_DOWN: partial(scrolled.scroll_rows, half_page),
        Action.HALF_PAGE_UP: partial(scrolled.scroll_rows, -half_page),
    }


def movement_in_focus(panes: Panes) -> Handlers:
    """Return every handler of movement, for panes that each hold a list or a text."""
    from grokview.widgets.pager import Pager
    from grokview.widgets.rows import RowList

    focused = panes.focused.content
    assert isinstance(focused, RowList | Pager)
    move = focused.move if isinstance(focused, RowList) else focused.scroll_rows
    return movement(focused, move) | pane_movement(panes, focused)
