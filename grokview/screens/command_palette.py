"""Textual's command palette, made to stand up to keys that come faster than its list."""

import contextlib
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.command import CommandList, CommandPalette
from textual.worker import WorkerCancelled

from grokview.screens.closing import ClosingScreen

_ROWS_OF_A_COMMAND = 2
_ROOMY_ROWS = 12  # a lower screen has no margin to spare


class Commands(CommandPalette, ClosingScreen[None]):
    DEFAULT_CSS = "Commands.-cramped > Vertical { margin-top: 0; }"
    # The stock ones count in lines, which a list that has just been filled does not have yet.
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("pagedown", "turn_page(1)", show=False),
        Binding("pageup", "turn_page(-1)", show=False),
    ]

    def on_resize(self) -> None:
        self.set_class(self.size.height < _ROOMY_ROWS, "-cramped")

    def action_turn_page(self, direction: int) -> None:
        commands = self.query_one(CommandList)
        page = max(1, commands.size.height // _ROWS_OF_A_COMMAND)
        if commands.highlighted is not None:
            commands.highlighted += direction * page  # the list keeps it within bounds

    async def on_input_submitted(self) -> None:
        """Wait for the list of what was typed, or the command of an older list would be run."""
        for worker in [worker for worker in self.workers if worker.node is self]:
            with contextlib.suppress(WorkerCancelled):
                await worker.wait()
