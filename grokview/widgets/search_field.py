"""The line in which a search is typed.

Its screen hands it each key in order. Textual's Input would first need the focus, and the keys
that follow `/` too quickly for that would be taken as commands.
"""

from dataclasses import dataclass

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.message import Message

from grokview.render.lines import Line, width_of
from grokview.render.safe import safe
from grokview.widgets.canvas import Canvas

_LONGEST = 500
_CURSOR = Style(reverse=True)


class SearchField(Canvas):
    class Began(Message):
        pass

    class Changed(Message):
        pass

    @dataclass
    class Ended(Message):
        key: str
        text: str

    def __init__(self, invitation: str, example: str) -> None:
        super().__init__("field")
        self._invitation, self._example = invitation, example
        self.is_editing = False
        self._before = self._after = ""  # the cursor

    @property
    def text(self) -> str:
        return self._before + self._after

    def begin(self) -> None:
        self.is_editing = True
        self.post_message(self.Began())
        self.redraw()

    def clear(self) -> None:
        self.is_editing, self._before, self._after = False, "", ""
        self.redraw()

    def on_click(self) -> None:
        self.begin()

    def takes(self, event: events.Event) -> bool:
        """Keys that mean nothing to a line of text, such as the arrows up and down, pass on."""
        if self.is_editing and isinstance(event, events.Paste):
            self._set(self._before + " ".join(event.text.split()), self._after)
        elif not self.is_editing or not isinstance(event, events.Key):
            return False
        elif event.key in ("enter", "tab", "escape"):
            self.is_editing = False
            self.post_message(self.Ended(event.key, self.text))
            self.redraw()
        elif edited := self._edited(event):
            self._set(*edited)
        else:
            return False
        return True

    def _edited(self, event: events.Key) -> tuple[str, str] | None:
        before, after = self._before, self._after
        if event.is_printable and event.character:
            return before + event.character, after
        last_word = before.rstrip().rfind(" ") + 1
        return {
            "backspace": (before[:-1], after),
            "delete": (before, after[1:]),
            "left": (before[:-1], before[-1:] + after),
            "right": (before + after[:1], after[1:]),
            "ctrl+w": (before[:last_word], after),
            "ctrl+u": ("", after),
            "ctrl+k": (before, ""),
            **dict.fromkeys(("home", "ctrl+a"), ("", before + after)),
            **dict.fromkeys(("end", "ctrl+e"), (before + after, "")),
        }.get(event.key)

    def _set(self, before: str, after: str) -> None:
        self._before, self._after = before[:_LONGEST], after
        self.post_message(self.Changed())
        self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        palette, slash = self.palette, Segment(" / ", self.palette.accent + self.palette.bold)
        if not self.is_editing:
            text = (
                Segment(safe(self.text)) if self.text else Segment(self._invitation, palette.muted)
            )
            return [[slash, text]]
        before = safe(self._before)
        while before and width_of([Segment(before)]) > width - 6:
            before = before[1:]
        rest = (
            Segment(safe(self._after[1:])) if self.text else Segment(self._example, palette.muted)
        )
        return [[slash, Segment(before), Segment(safe(self._after[:1]) or " ", _CURSOR), rest]]
