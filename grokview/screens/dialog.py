"""A box over the screen, with a text to read and maybe a question to answer."""

from collections.abc import Sequence
from typing import ClassVar

from rich.segment import Segment
from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical

from grokview.render.entries import text_pieces
from grokview.render.safe import safe_line
from grokview.screens.base import MOVEMENT, BaseScreen, Context
from grokview.screens.keys import bind
from grokview.widgets.bars import Header, Hint
from grokview.widgets.pager import Content, Pager

_WIDEST = 92
_FRAME_ROWS = 6


class Dialog(BaseScreen[str | None]):
    """Its result is the key of the answer, or None."""

    CSS_PATH = "dialog.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [*MOVEMENT, bind("q", "back", "Close")]

    def __init__(
        self, context: Context, title: str, content: Content, answers: dict[str, str] | None = None
    ) -> None:
        super().__init__(context)
        self._heading, self._answers = title, answers or {}
        self._pager = Pager(content, "text")
        self._content = content

    def compose(self) -> ComposeResult:
        title = f" {safe_line(self._heading)}"
        with Vertical(id="box"):
            yield Header(
                lambda palette, _width, _height: [[Segment(title, palette.bold)]], "header"
            )
            yield self._pager
            yield self.key_bar

    def hints(self) -> Sequence[Hint]:
        answers = [Hint(key, text, f"answer({key!r})") for key, text in self._answers.items()]
        close = Hint("esc", "cancel" if answers else "close", "back")
        return [*(answers or [Hint("j/k", "scroll")]), close]

    def takes(self, event: events.Event) -> bool:
        if isinstance(event, events.Key) and event.key in self._answers:
            self.action_answer(event.key)
            return True
        return False

    def on_resize(self) -> None:
        """As tall as its text, up to the screen's height."""
        width, height = self.app.size
        pieces = self._content(self._pager.palette)[:height]
        rows = sum(len(piece.draw(min(_WIDEST, width - 4) - 5)) for piece in pieces)
        self.query_one("#box").styles.height = min(height - 2, rows + _FRAME_ROWS)
        self.query_one("#box").styles.width = min(_WIDEST, width - 4)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.action_back()

    def action_answer(self, key: str) -> None:
        self.dismiss(key)

    def action_help(self) -> None:
        self.action_back()

    def action_move(self, rows: int) -> None:
        self._pager.scroll_rows(rows)

    def action_page(self, pages: int) -> None:
        self._pager.turn_page(pages)

    def action_first(self) -> None:
        self._pager.jump_to_share(0)

    def action_last(self) -> None:
        self._pager.jump_to_share(1)


def question(context: Context, title: str, text: str, answers: dict[str, str]) -> Dialog:
    return Dialog(context, title, lambda _palette: text_pieces(text), answers)
