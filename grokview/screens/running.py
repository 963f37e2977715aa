"""How the app starts and ends. Whatever ends it, the terminal is put back first."""

import asyncio
import contextlib
import sys
from collections.abc import Iterator
from typing import Any, TypeVar

from rich.console import RenderableType
from textual.app import App
from textual.driver import Driver
from textual.worker import WorkerFailed

from grokview.store.api import on_ending_signals

_Result = TypeVar("_Result")
_SIGNALLED = 128  # a shell reports this, plus the signal's number


class BrowserError(Exception):
    """A bug ended the browser. It is this error's cause."""


class CarefulApp(App[_Result]):
    """It prints no traceback: Textual's has the local variables, and so the session's text."""

    crash: BaseException | None = None

    async def run_in_terminal(self) -> _Result | None:
        """Return the app's result, or raise `BrowserError`."""
        with self._exiting_on_signals():
            result = await self.run_async()
        if self.crash:
            raise BrowserError from self.crash
        return result

    @contextlib.contextmanager
    def _exiting_on_signals(self) -> Iterator[None]:
        loop = asyncio.get_running_loop()

        def exit_soon(number: int) -> None:
            loop.call_soon_threadsafe(self.exit, None, _SIGNALLED + number)

        loop.set_exception_handler(_report_stray_error)
        with on_ending_signals(exit_soon):
            yield

    def get_driver_class(self) -> type[Driver]:
        from grokview.screens.driver import TerminalDriver

        return TerminalDriver

    def _handle_exception(self, error: Exception) -> None:
        self.crash = self.crash or (error.error if isinstance(error, WorkerFailed) else error)
        super()._handle_exception(error)

    def _fatal_error(self) -> None:
        self.panic()

    def panic(self, *renderables: RenderableType) -> None:
        self.crash = self.crash or RuntimeError("Textual gave up.")
        super().panic()


def _report_stray_error(_loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """Report the error of a task that nobody waited for. asyncio would print its message."""
    if error := context.get("exception"):
        sys.excepthook(type(error), error, error.__traceback__)
