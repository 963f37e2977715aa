"""Lines of text that do not scroll: headers, panels, and the keys at the bottom."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style
from textual import events

from grokview.render.lines import Line, width_of
from grokview.render.palette import Palette
from grokview.widgets.canvas import Canvas


class Panel(Canvas):
    """Shows whatever its function draws."""

    def __init__(self, lines: Callable[[Palette, int, int], list[Line]], id: str) -> None:
        super().__init__(id)
        self._lines = lines

    def draw(self, width: int, height: int) -> list[Line]:
        return self._lines(self.palette, width, height)


class Header(Panel):
    def base_style(self) -> Style:
        return self.palette.base + self.palette.panel


class Hint(NamedTuple):
    key: str
    text: str
    action: str = ""  # what a click on it does


class KeyBar(Canvas):
    """The main keys, as many as fit, or the progress of slow work."""

    def __init__(self, hints: Callable[[], Sequence[Hint]], status: Callable[[], str]) -> None:
        super().__init__("keys")
        self._hints, self._status = hints, status
        self._ends: list[tuple[int, str]] = []

    def base_style(self) -> Style:
        return self.palette.base + self.palette.panel

    def draw(self, width: int, height: int) -> list[Line]:
        palette, hints = self.palette, list(self._hints())
        self._ends = []
        if status := self._status():
            return [[Segment(f" {status}", palette.caution)]]
        while len(hints) > 2 and sum(len(key) + len(text) + 3 for key, text, _ in hints) > width:
            del hints[-2]  # the last one is the way to all the others
        line: Line = []
        for key, text, action in hints:
            line += [Segment(f" {key}", palette.accent + palette.bold), Segment(f" {text} ")]
            self._ends.append((width_of(line), action))
        return [line]

    async def on_click(self, event: events.Click) -> None:
        action = next((action for end, action in self._ends if event.x < end), "")
        if action:
            await self.screen.run_action(action)
