"""The line in which a search is typed."""

import re
from typing import ClassVar

from rich.segment import Segment
from textual.binding import BindingType
from textual.geometry import Size
from textual.message import Message
from textual.reactive import Reactive
from textual.widgets import Input

from grokview.render.lines import Line
from grokview.render.safe import safe
from grokview.widgets.canvas import Canvas
from grokview.widgets.typed_into import TypedInto, editing_bindings

_LONGEST = 500  # characters
_EDITING = editing_bindings(Input.BINDINGS)
EDITING_KEYS = {binding.key for binding in _EDITING}


class LineInput(TypedInto, Input, inherit_bindings=False):
    """Textual's Input, made to keep a burst of keys in order, and its text inert."""

    BINDINGS: ClassVar[list[BindingType]] = list(_EDITING)
    # Here and not in a stylesheet, it is parsed on first use rather than before the first paint.
    DEFAULT_CSS = """
    LineInput {
        width: 1fr;
        background: $background;

        &:focus { background-tint: transparent; }
        & > .input--placeholder { color: $foreground 66%; }

        & > .input--cursor {
            color: $foreground;
            background: $background;
            text-style: reverse;
        }
    }
    """
    virtual_size = Reactive(Size(0, 0))  # the stock one lays out the whole screen at every key

    def __init__(self, placeholder: str) -> None:
        super().__init__(placeholder=placeholder, select_on_focus=False, compact=True)
        self.cursor_blink = False

    def check_consume_key(self, key: str, character: str | None) -> bool:
        return key in EDITING_KEYS or super().check_consume_key(key, character)

    def type_text(self, text: str, is_pasted: bool) -> None:
        self.replace(text.strip() if is_pasted else text, *self.selection)

    def replace(self, text: str, start: int, end: int) -> None:
        """Make every edit: on one line, with control characters made visible, cut to fit."""
        room = _LONGEST - len(self.value) + abs(end - start)
        one_line = re.sub(r"\s+", " ", text)
        super().replace(safe(one_line[:room])[:room], start, end)


class SearchField(Canvas):
    """Shows the search, or an invitation. While it is edited, a `LineInput` lies over the text.

    Its screen begins and ends the editing, and hears of each edit by `Input.Changed`.
    """

    class Clicked(Message):
        """The user wants to type."""

    def __init__(self, key: str, invitation: str, example: str) -> None:
        """`key` is the name of the key that begins the editing."""
        super().__init__("field")
        self._key = key
        self._invitation = invitation
        self._example = example
        self._input: LineInput | None = None  # made on first use, to spare the first paint
        self.is_editing = False

    @property
    def text(self) -> str:
        return self._input.value if self._input else ""

    async def begin(self) -> None:
        self.is_editing = True
        if self._input is None:
            self._input = LineInput(self._example)
            self._input.styles.margin = (0, 0, 0, len(self._prefix))
            await self.mount(self._input)
        self._input.display = True
        self.screen.set_focus(self._input, scroll_visible=False)  # `focus()` would do it later

    def end(self) -> None:
        """Stop editing, and keep the text."""
        self.is_editing = False
        if self._input:
            self.screen.set_focus(None)
            self._input.display = False
        self.redraw()

    def clear(self) -> None:
        if self._input:
            self._input.clear()
        self.end()

    def on_click(self) -> None:
        self.post_message(self.Clicked())

    @property
    def _prefix(self) -> str:
        return f" {self._key} "

    def draw(self, width: int, height: int) -> list[Line]:
        palette = self.palette
        prefix = Segment(self._prefix, palette.accent + palette.bold)
        if self.text:
            return [[prefix, Segment(self.text)]]
        return [[prefix, Segment(self._invitation, palette.muted)]]
