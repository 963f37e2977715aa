"""A box over the screen, with a text to read and maybe a question to answer."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from rich.segment import Segment
from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.geometry import Size
from textual.screen import ModalScreen

from grokview.render.lines import Line
from grokview.render.palette import Palette
from grokview.render.pieces import text_pieces
from grokview.render.safe import safe_line
from grokview.screens.base import AnyScreen, BaseScreen, Context, Handlers
from grokview.screens.keymap import Action, Where
from grokview.screens.movement import movement
from grokview.widgets.bars import Header, Hint
from grokview.widgets.pager import Content, Pager

Answers = dict[Action, str]  # each with its words in the key bar

_WIDEST = 92
_ROOMY = Size(30, 10)  # on a smaller screen the box takes all, and has no border
_MARGIN_COLUMNS = 4
_MARGIN_ROWS = 2
_FRAME_COLUMNS = 5  # the border, the padding and the scrollbar
_FRAME_ROWS = 6  # the border, the title, the key bar and the gaps


class Dialog(BaseScreen[Action | None], ModalScreen[Action | None]):
    """Its result is the answer that was chosen, or None."""

    CSS_PATH = Path(__file__).with_name("screen.tcss")  # for subclasses in other folders too
    WHERE = Where.DIALOG

    def __init__(
        self,
        context: Context,
        title: str,
        content: Content,
        answers: Answers | None = None,
        leaving: str = "cancel",
    ) -> None:
        super().__init__(context)
        self._heading = safe_line(title)
        self._content = content
        self._answers = answers or {}
        self._leaving = leaving  # the key bar's word for giving no answer
        self._pager = Pager(content, "text")
        self._box = Vertical(id="box")

    def compose(self) -> ComposeResult:
        with self._box:
            yield Header(self._paint_heading, "header")
            yield self._pager
            yield self.key_bar

    def handlers(self) -> Handlers:
        return {
            **super().handlers(),
            **movement(self._pager, self._pager.scroll_rows),
            **{answer: partial(self._answer, answer) for answer in self._answers},
            Action.QUIT: self.go_back,
            Action.HELP: self.go_back,
        }

    def described_actions(self) -> dict[Action, str]:
        """Leave out the answers to other questions."""
        handlers = self.handlers()
        described = super().described_actions()
        return {action: text for action, text in described.items() if action in handlers}

    def hints(self) -> Sequence[Hint]:
        hint = self.keymap.hint
        if not self._answers:
            return [hint("scroll", Action.DOWN, Action.UP), hint("close", Action.BACK)]
        answers = [hint(text, answer) for answer, text in self._answers.items()]
        return [*answers, hint(self._leaving, Action.BACK)]

    def _paint_heading(self, palette: Palette, _width: int, _height: int) -> list[Line]:
        return [[Segment(f" {self._heading}", palette.bold)]]

    def on_mount(self) -> None:
        self._size_box()  # or the first frame would have a box as large as the screen

    def on_resize(self) -> None:
        self._size_box()

    def _size_box(self) -> None:
        """Make the box as tall as its text, up to the screen's height."""
        screen_width, screen_height = self.app.size
        is_cramped = screen_width < _ROOMY.width or screen_height < _ROOMY.height
        self.set_class(is_cramped, "-cramped")
        if is_cramped:
            self._box.styles.width = screen_width
            self._box.styles.height = screen_height
            return
        width = min(_WIDEST, screen_width - _MARGIN_COLUMNS)
        pieces = self._content(self._pager.palette)[:screen_height]
        rows = sum(len(piece.draw(width - _FRAME_COLUMNS)) for piece in pieces)
        self._box.styles.width = width
        self._box.styles.height = min(screen_height - _MARGIN_ROWS, rows + _FRAME_ROWS)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:  # outside the box
            self.go_back()

    def _answer(self, answer: Action) -> None:
        self.dismiss(answer)


def question(
    context: Context, title: str, text: str, answers: Answers, leaving: str = "cancel"
) -> Dialog:
    return Dialog(context, title, lambda _palette: text_pieces(text), answers, leaving)


async def ask(
    screen: AnyScreen, title: str, text: str, answers: Answers, leaving: str = "cancel"
) -> Action | None:
    """Return the answer that the user chose, or None. Only a worker can wait for it."""
    return await screen.app.push_screen_wait(
        question(screen.context, title, text, answers, leaving)
    )
