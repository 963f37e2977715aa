"""A box over the screen, in which one line is typed: a name, or a path."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Static

from grokview.render.safe import safe
from grokview.screens.base import BaseScreen, Context, Handlers
from grokview.screens.keymap import Action, Where
from grokview.widgets.bars import Hint
from grokview.widgets.search_field import LineInput


class LineDialog(BaseScreen[str | None], ModalScreen[str | None]):
    """Its result is the line, or None if it was cancelled."""

    CSS_PATH = "line.tcss"
    AUTO_FOCUS = "LineInput"
    WHERE = Where.FIELD

    def __init__(self, context: Context, title: str, note: str, line: str, verb: str) -> None:
        """`verb` says in the key bar what is done with the line."""
        super().__init__(context)
        self._verb = verb
        self._input = LineInput("")
        self._first_line = line
        note_widget = Static(safe(note), id="note", markup=False)
        self._box = Vertical(self._input, note_widget, self.key_bar, id="box")
        self._box.border_title = title

    def compose(self) -> ComposeResult:
        yield self._box

    def on_mount(self) -> None:
        self.set_focus(self._input)
        self._input.type_text(self._first_line, is_pasted=False)

    def handlers(self) -> Handlers:
        return {Action.SUBMIT: lambda: self.dismiss(self._input.value), Action.CLEAR: self.go_back}

    def described_actions(self) -> dict[Action, str]:
        return {Action.SUBMIT: self._verb.capitalize(), Action.CLEAR: "Cancel"}

    def hints(self) -> Sequence[Hint]:
        hint = self.keymap.hint
        return [hint(self._verb, Action.SUBMIT), hint("cancel", Action.CLEAR)]
