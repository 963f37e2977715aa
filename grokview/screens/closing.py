"""How every screen closes: once, never from under another, and with nothing left running."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from textual import events, messages
from textual.await_complete import AwaitComplete
from textual.message import Message
from textual.screen import Screen

_Result = TypeVar("_Result")
_LIFE_CYCLE = (events.Compose, events.Mount, events.ScreenSuspend, messages.Prune, events.Unmount)


class ClosingScreen(Screen[_Result]):
    """Textual's `dismiss` pops whichever screen is on top, each time that it is called."""

    is_closed = False
    _when_uncovered: Callable[[], object] | None = None

    def dismiss(self, result: _Result | None = None) -> AwaitComplete:
        """Close this screen: now, or as soon as it is on top again. A later call does nothing."""
        if self.is_closed:
            return AwaitComplete()
        if not self.is_active:
            self._when_uncovered = self._when_uncovered or partial(self.dismiss, result)
            return AwaitComplete()
        self._stop_working()
        popped = super().dismiss(result)
        beneath = self.app.screen
        if isinstance(beneath, ClosingScreen) and beneath._when_uncovered:
            beneath._when_uncovered()
        return popped

    def on_prune(self, event: messages.Prune) -> None:  # type: ignore[override]
        self._stop_working()  # Textual would stop the workers only after their widgets have gone

    def _stop_working(self) -> None:
        self.is_closed = True
        self.workers.cancel_node(self)

    async def _on_message(self, message: Message) -> None:
        """Once closed, ignore whatever is still queued, such as the second click of a pair."""
        if not self.is_closed or isinstance(message, _LIFE_CYCLE):
            await super()._on_message(message)

    def call_after_refresh(self, callback: Callable[..., Any], *args: Any, **kwargs: Any) -> bool:
        """Textual hands the callback to the screen that is on top, which may outlive this one."""
        return super().call_after_refresh(
            lambda: None if self.is_closed else callback(*args, **kwargs)
        )
