"""The box in which a prompt is edited."""

from typing import ClassVar

from textual.binding import BindingType
from textual.widgets import TextArea

from grokview.render.safe import safe
from grokview.widgets.typed_into import TypedInto, editing_bindings


class PromptArea(TypedInto, TextArea, inherit_bindings=False):
    """Textual's TextArea, with its text inert."""

    BINDINGS: ClassVar[list[BindingType]] = list(editing_bindings(TextArea.BINDINGS))

    def __init__(self) -> None:
        super().__init__(compact=True, highlight_cursor_line=False)
        self.cursor_blink = False

    def type_text(self, text: str, is_pasted: bool) -> None:
        if is_pasted:
            text = text.replace("\r\n", "\n").replace("\r", "\n")  # a terminal pastes CR for LF
        self.replace(safe(text), *self.selection, maintain_selection_offset=False)

    def put_first(self, text: str) -> None:
        """Put text ahead of whatever has been typed, as the state that undo goes back to."""
        self.load_text(safe(text) + self.text)
        self.move_cursor(self.document.end)

    def replace_all(self, text: str) -> None:
        """Replace the text in a way that undo takes back."""
        self.history.checkpoint()
        self.replace(safe(text), (0, 0), self.document.end, maintain_selection_offset=False)
