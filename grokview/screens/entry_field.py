"""The one line in which a search is typed. Textual's Input is loaded only when it is wanted."""

from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widgets import Input


class EntryField(Input):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "app.quit", "Quit")]

    def __init__(self, placeholder: str) -> None:
        super().__init__(placeholder=placeholder, compact=True, select_on_focus=False, id="field")
        self.cursor_blink = False  # a blink would wake an idle screen
