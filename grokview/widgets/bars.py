"""Lines of text that do not scroll: headers, panels, and the keys at the bottom."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual import events

from grokview.render.lines import Line
from grokview.render.palette import Palette
from grokview.widgets.canvas import Canvas

_FEWEST_HINTS = 2


class Panel(Canvas):
    """Shows whatever its function draws, given the palette, the width and the height."""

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
    command: str = ""  # the Textual action that a click on it runs

    @property
    def width(self) -> int:
        return cell_len(f" {self.key} {self.text} ")


class KeyBar(Canvas):
    """The main keys, as many as fit, or the progress of slow work."""

    def __init__(self, hints: Callable[[], Sequence[Hint]], status: Callable[[], str]) -> None:
        super().__init__("keys")
        self._hints = hints
        self._status = status
        self._shown: list[Hint] = []

    def base_style(self) -> Style:
        return self.palette.base + self.palette.panel

    def draw(self, width: int, height: int) -> list[Line]:
        palette = self.palette
        if status := self._status():
            self._shown = []
            return [[Segment(f" {status}", palette.caution)]]
        self._shown = _fitting(self._hints(), width)
        line: Line = []
        for hint in self._shown:
            line.append(Segment(f" {hint.key}", palette.accent + palette.bold))
            line.append(Segment(f" {hint.text} "))
        return [line]

    async def on_click(self, event: events.Click) -> None:
        end = 0
        for hint in self._shown:
            end += hint.width
            if event.x < end:
                if hint.command:
                    await self.screen.run_action(hint.command)
                return


def _fitting(hints: Sequence[Hint], width: int) -> list[Hint]:
    """Return the first hints that fit, and the last, which is the way to all the others."""
    kept = [hint for hint in hints if hint.key]
    while len(kept) > _FEWEST_HINTS and sum(hint.width for hint in kept) > width:
        del kept[-2]
    return kept
