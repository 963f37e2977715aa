"""Wires the screens to the store."""

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from textual import events
from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.theme import Theme

from grokview.screens.base import WIDE, BaseScreen, Context
from grokview.screens.jobs import Jobs
from grokview.screens.keys import keys_of
from grokview.store.api import Store
from grokview.store.model.session import Session

if TYPE_CHECKING:
    from grokview.store.model.launch import Launch  # noqa: F401  (named in a base class)

THEMES = (
    Theme(
        "grokview-dark",
        primary="#7aa7f7",
        foreground="#d5d9e2",
        background="#14161c",
        surface="#1c1f28",
        panel="#272b37",
    ),
    Theme(
        "grokview-light",
        primary="#1f56c4",
        foreground="#22252c",
        background="#fbfaf7",
        surface="#f0eee9",
        panel="#e4e2db",
        dark=False,
    ),
)
_NOT_COMMANDS = ("move", "page", "escape", "app.quit")


class GrokView(App["Launch"]):
    """Under `resume`, its result is the command that the user picked."""

    TITLE = "grokview"
    # A screen that brings its own stylesheet has all of them parsed again, so the first two do not.
    CSS_PATH = ["app.tcss", "screens/picker.tcss", "screens/conversation.tcss"]  # noqa: RUF012
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE, "-wide")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", "Quit", priority=True)]

    def __init__(
        self, store: Store, session: Session | None = None, resuming: bool = False
    ) -> None:
        super().__init__()
        self.context = Context(store, Jobs(self._show_progress), resuming)
        self._session = session
        for theme in THEMES:
            self.register_theme(theme)
        remembered = store.remembered_theme()
        self.theme = remembered if remembered in self.available_themes else THEMES[0].name
        self._saved_theme = self.theme

    def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(self, self._remember)
        if self._session is None:
            self._open_picker(None)
            return
        from grokview.screens.conversation import ConversationScreen

        self.push_screen(ConversationScreen(self.context, self._session), self._open_picker)

    async def on_event(self, event: events.Event) -> None:
        screen = self.screen if self.screen_stack else None
        if not (isinstance(screen, BaseScreen) and screen.takes(event)):
            await super().on_event(event)

    def _open_picker(self, selected: Session | None) -> None:
        from grokview.screens.picker import PickerScreen

        picker = PickerScreen(self.context)
        self.push_screen(picker)
        if session := selected or self._session:
            picker.call_after_refresh(picker.select, session)

    def _remember(self, theme: Theme) -> None:
        if theme.name != self._saved_theme:
            self._saved_theme = theme.name
            self.context.store.remember_theme(theme.name)

    def _show_progress(self) -> None:
        for screen in self.screen_stack[-1:]:
            if isinstance(screen, BaseScreen):
                screen.key_bar.redraw()

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        for key in keys_of(type(screen)):
            if not key.action.startswith(_NOT_COMMANDS):
                run = partial(screen.run_action, key.action)
                yield SystemCommand(key.description, f"Key: {', '.join(key.keys)}", run)
        yield SystemCommand("Theme", "Choose a theme; it is remembered", self.search_themes)
        yield SystemCommand("Quit", "Key: ctrl+c", self.exit)
