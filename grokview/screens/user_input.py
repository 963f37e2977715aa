"""Keys, clicks and pastes, kept in order and on the screen that they were meant for."""

from typing import TypeVar

from textual import events
from textual.screen import Screen
from textual.widget import AwaitMount

from grokview.screens.running import CarefulApp
from grokview.widgets.typed_into import TypedInto

_Result = TypeVar("_Result")


class OrderlyApp(CarefulApp[_Result]):
    ALLOW_SELECT = False  # Textual's own selecting fails on a widget that is going, such as a toast
    _last_press: tuple[events.MouseDown, Screen[object]] | None = None

    def user_acted(self) -> None:
        """Called before each key or press of the mouse takes effect."""

    async def on_event(self, event: events.Event) -> None:
        """Let each key, click or paste take effect before the next, however fast they come."""
        is_input = isinstance(event, events.InputEvent | events.Paste) and not event.is_forwarded
        if is_input and self.screen_stack:
            screen = self.screen
            if not screen.is_mounted:  # the key before this one opened it
                await AwaitMount(screen, [screen])
            if isinstance(event, events.Key | events.MouseDown):
                self.user_acted()
            if isinstance(event, events.MouseDown) and self._is_left_over(event):
                self._mouse_down_widget = None  # so that its release makes no click
                return
            if isinstance(screen.focused, TypedInto) and screen.focused.take_text(event):
                return
        await super().on_event(event)

    def _is_left_over(self, press: events.MouseDown) -> bool:
        """Return whether this is the rest of a double click that has changed the screen."""
        if self._last_press:
            last, screen = self._last_press
            is_soon = press.time - last.time <= self.CLICK_CHAIN_TIME_THRESHOLD
            if is_soon and press.screen_offset == last.screen_offset and screen is not self.screen:
                return True
        self._last_press = (press, self.screen)
        return False
