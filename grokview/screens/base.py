"""What all screens share."""

import asyncio
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Literal, TypeVar

from textual import events
from textual.binding import BindingType
from textual.screen import Screen

from grokview.render.safe import safe
from grokview.screens.jobs import JobCancelledError, Jobs, Work, start_worker
from grokview.screens.keys import bind
from grokview.store.api import Store
from grokview.store.model.errors import StoreError, describe
from grokview.widgets.bars import Hint, KeyBar
from grokview.widgets.canvas import Canvas

_Result = TypeVar("_Result")
Severity = Literal["information", "warning", "error"]

WIDE = 110  # columns, from which panes lie side by side

MOVEMENT: list[BindingType] = [
    bind("down,j", "move(1)", "Move down"),
    bind("up,k", "move(-1)", "Move up"),
    bind("pagedown", "page(1)", "Page down"),
    bind("pageup", "page(-1)", "Page up"),
    bind("g,home", "first", "Go to the top"),
    bind("G,end", "last", "Go to the bottom"),
]
HELP = Hint("?", "help", "help")


@dataclass
class Context:
    store: Store
    jobs: Jobs
    resuming: bool = False  # under `grokview resume`, where enter resumes
    dropped_prompt: str | None = None  # on offer for copying, after a rewind


class BaseScreen(Screen[_Result]):
    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("question_mark", "help", "Help"),
        bind("escape", "escape", "Cancel slow work, or go back"),
    ]
    HINTS: ClassVar[Sequence[Hint]] = ()

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context, self.store, self.jobs = context, context.store, context.jobs
        # Set at the first resize instead, this would cost a second layout and paint.
        self.add_class("-wide" if self.app.size.width >= WIDE else "-narrow", update=False)
        self.key_bar = KeyBar(self.hints, self.jobs.status)

    def hints(self) -> Sequence[Hint]:
        return self.HINTS

    def takes(self, event: events.Event) -> bool:
        """A first look at each key, ahead of the bindings, for text that is being typed."""
        return False

    def redraw(self) -> None:
        for canvas in self.query(Canvas):
            canvas.redraw()

    def tell(self, text: str, severity: Severity = "information", seconds: float = 0) -> None:
        self.app.clear_notifications()  # a pile of them would bury a small screen
        timeout = seconds or min(15, 3 + len(text) / 25)
        self.app.notify(safe(text[:1500]), severity=severity, timeout=timeout, markup=False)

    def attempt(self, work: Work, group: str = "") -> None:
        """Start work whose failure is a message. Newer work of a group replaces older."""
        start_worker(self, partial(self._guarded, work), group or "work", exclusive=bool(group))

    async def _guarded(self, work: Work) -> None:
        try:
            await work()
        except JobCancelledError:
            self.tell("Cancelled. Nothing was changed.")
        except StoreError as error:
            self.tell(str(error), "error")
        except OSError as error:
            self.tell(f"{describe(error)}.", "error")

    def keep_doing(self, work: Work, every: float) -> None:
        """Repeat while this screen is on top, resting long enough to use a hundredth of a core."""

        async def repeat() -> None:
            while True:
                began = time.process_time()
                if self.is_current:
                    await self._guarded(work)
                await asyncio.sleep(max(every, min(5 * every, 100 * (time.process_time() - began))))

        start_worker(self, repeat, "background")

    def copy(self, text: str, what: str) -> None:
        text = safe(text)  # it may be pasted into a shell
        self.app.copy_to_clipboard(text)
        if sys.platform == "darwin":  # its Terminal ignores the escape sequence for this
            subprocess.run(["/usr/bin/pbcopy"], input=text.encode(), check=False)
        self.tell(f"Copied {what}.")

    def action_escape(self) -> None:
        if not self.jobs.cancel_newest():
            self.action_back()

    def action_back(self) -> None:
        self.dismiss()

    def action_help(self) -> None:
        from grokview.screens.help import help_dialog

        self.app.push_screen(help_dialog(self.context, type(self)))
