"""The app: it wires the screens to the store, and each key to its handler."""

import gc
from collections.abc import Iterable
from functools import partial
from importlib import import_module
from inspect import isawaitable
from typing import TYPE_CHECKING

from textual.actions import SkipAction
from textual.app import SystemCommand
from textual.binding import BindingsMap
from textual.screen import Screen
from textual.theme import Theme, ThemeProvider

from grokview.render.safe import safe
from grokview.screens.base import WIDE, AnyScreen, BaseScreen, Context, Handlers, SessionScreen
from grokview.screens.jobs import Jobs, start_worker
from grokview.screens.keymap import Action, Keymap, Where, actions_in
from grokview.screens.places import Spot
from grokview.screens.settings import configured_keymap
from grokview.screens.statuses import Statuses, ring_for_needs
from grokview.screens.user_input import OrderlyApp
from grokview.store.api import Store
from grokview.store.model.session import Session

if TYPE_CHECKING:
    from grokview.store.model.comparison import Comparison
    from grokview.store.model.launch import Launch  # noqa: F401  (named in a base class)
    from grokview.widgets.selecting import SelectingCanvas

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
_WARNING_SECONDS = 30
_NOT_IN_PALETTE = (
    Action.DOWN,
    Action.UP,
    Action.PAGE_DOWN,
    Action.PAGE_UP,
    Action.HALF_PAGE_DOWN,
    Action.HALF_PAGE_UP,
    Action.BACK,
    Action.CONFIRM,  # only its own key changes a workspace
    Action.CHECKPOINTS,  # they have commands of their own
)


class GrokView(OrderlyApp["Launch"]):
    """Under `resume`, its result is the command that the user picked."""

    TITLE = "grokview"
    # A screen that brings its own stylesheet has all of them parsed again, so the first two do not.
    CSS_PATH = [  # noqa: RUF012
        "app.tcss",
        "screens/picker/screen.tcss",
        "screens/conversation/screen.tcss",
    ]
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE, "-wide")]  # noqa: RUF012

    def __init__(
        self,
        store: Store,
        session: Session | None = None,
        resuming: bool = False,
        keymap: Keymap | None = None,
    ) -> None:
        super().__init__()
        self._unread_warning = ""
        if keymap is None:
            keymap, self._unread_warning = configured_keymap(store)
        self.context = Context(
            store=store,
            jobs=Jobs(self._show_progress),
            keymap=keymap,
            navigator=self,
            statuses=Statuses(store),
            resuming=resuming,
        )
        self._bindings = BindingsMap(self.context.keymap.bindings(Where.APP))
        self._session = session
        for theme in THEMES:
            self.register_theme(theme)
        remembered = store.remembered_theme()
        self.theme = remembered if remembered in self.available_themes else THEMES[0].name
        self._saved_theme = self.theme

    def on_load(self) -> None:
        # Textual throws away what is painted while the app mounts. Queued now, this runs right
        # after that, and still before any key.
        self.call_later(self._open_first_screen)

    def on_mount(self) -> None:
        self.theme_changed_signal.subscribe(self, self._remember_theme)
        self._start_bell()  # at once: it takes the needs of its first look for old ones

    def _open_first_screen(self) -> None:
        if self._session is None:
            self._open_picker(None)
        else:
            from grokview.screens.conversation.screen import ConversationScreen

            self.push_screen(ConversationScreen(self.context, self._session), self._open_picker)
        self.call_after_refresh(_resume_collecting)
        self._show_unread_warning()

    def _start_bell(self) -> None:
        if self.context.store.config().bell:
            start_worker(self, partial(ring_for_needs, self.context.statuses, self.bell), "bell")

    def _open_picker(self, selected: Session | None) -> None:
        from grokview.screens.picker.screen import PickerScreen

        picker = PickerScreen(self.context)
        self.push_screen(picker)
        if session := selected or self._session:
            picker.call_after_refresh(picker.select, session)

    def open_timeline(self, spot: Spot) -> None:
        from grokview.screens.conversation.screen import ConversationScreen

        self._open_over(ConversationScreen(self.context, spot.session, spot=spot))

    def open_changes(self, spot: Spot) -> None:
        from grokview.screens.changes.screen import ChangesScreen

        self._open_over(ChangesScreen(self.context, spot))

    def open_details(self, session: Session) -> None:
        from grokview.screens.details.screen import DetailsScreen

        self._open_over(DetailsScreen(self.context, session))

    def load_changes_screen(self) -> None:
        import_module("grokview.screens.changes.screen")

    def open_comparison(self, comparison: "Comparison") -> None:
        from grokview.screens.changes.compare import CompareScreen

        self._open_over(CompareScreen(self.context, comparison))

    def _open_over(self, screen: SessionScreen) -> None:
        """Open a screen. A session that is made in it is then selected in the one beneath."""
        beneath = self.screen

        def select(session: Session | None) -> None:
            if session and isinstance(beneath, SessionScreen):
                beneath.select(session)

        self.push_screen(screen, select)

    def refresh_css(self, animate: bool = True) -> None:
        if self.screen_stack:
            super().refresh_css(animate)
        else:  # for the first theme, Textual would parse what the first screen parses again
            self.stylesheet.set_variables(self.get_css_variables())

    def _remember_theme(self, theme: Theme) -> None:
        if theme.name != self._saved_theme:
            self._saved_theme = theme.name
            self.context.store.remember_theme(theme.name)

    def _show_progress(self) -> None:
        if self.screen_stack and isinstance(self.screen, BaseScreen):
            self.screen.key_bar.redraw()

    def _show_unread_warning(self) -> None:
        if self._unread_warning:
            text = safe(self._unread_warning)
            self.notify(text, severity="warning", timeout=_WARNING_SECONDS, markup=False)

    def clear_notifications(self) -> None:
        """Keep the warning about `config.toml` until a key shows that somebody is there."""
        super().clear_notifications()
        self._show_unread_warning()

    def user_acted(self) -> None:
        self._unread_warning = ""

    def action_command_palette(self) -> None:
        from grokview.screens.command_palette import Commands

        if not isinstance(self.screen, Commands):
            self.push_screen(Commands())

    def search_themes(self) -> None:
        from grokview.screens.command_palette import Commands

        self.push_screen(Commands([ThemeProvider], placeholder="Search for themes…"))

    def handlers(self) -> Handlers:
        """Return the function of each action, on the screen that is on top."""
        handlers: Handlers = {
            Action.PALETTE: self.action_command_palette,
            Action.EXIT: self.exit,
            Action.QUIT: self.exit,
        }
        if isinstance(self.screen, BaseScreen):
            handlers[Action.HELP] = self._show_help
            handlers.update(self.screen.handlers())
        return handlers

    async def action_perform(self, action_id: str) -> None:
        """Run an action's handler. Every binding, hint and command of the palette ends here."""
        handler = self.handlers().get(Action.with_id(action_id))
        if handler is None:
            raise SkipAction  # Textual then tries the key's next binding
        result = handler()
        if isawaitable(result):
            await result

    async def _perform_on(self, screen: AnyScreen, action: Action) -> None:
        if screen.is_active:  # it may have closed while the palette was open
            await self.run_action(action.command)

    def on_selecting_canvas_selected(self, message: "SelectingCanvas.Selected") -> None:
        from grokview.screens.actions.copy import copy

        if isinstance(self.screen, BaseScreen):
            copy(self.screen, message.text, "the selection")

    def _show_help(self) -> None:
        from grokview.screens.actions.help import show_help

        assert isinstance(self.screen, BaseScreen)
        show_help(self.screen)

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        keymap = self.context.keymap
        quit_title = actions_in(Where.APP)[Action.EXIT]
        if isinstance(screen, BaseScreen):
            for action, title in screen.described_actions().items():
                if action not in _NOT_IN_PALETTE and title != quit_title:
                    keys = ", ".join(keymap.keys(action))
                    run = partial(self._perform_on, screen, action)
                    yield SystemCommand(title, f"Key: {keys}", run)
            yield from _checkpoint_commands(screen)
        yield SystemCommand("Theme", "Choose a theme; it is remembered", self.search_themes)
        yield SystemCommand(quit_title, f"Key: {keymap.name(Action.EXIT)}", self.exit)


def _resume_collecting() -> None:
    """The command starts without the garbage collector. What is loaded by now will stay."""
    if not gc.isenabled():
        gc.freeze()
        gc.enable()


def _checkpoint_commands(screen: AnyScreen) -> Iterable[SystemCommand]:
    from grokview.screens.checkpoints import show_status, turn_off, turn_on

    if screen.store.has_checkpoints_on():
        text = "Those that are stored stay"
        yield SystemCommand("Turn checkpoints off", text, partial(turn_off, screen))
    else:
        text = "So that a rewind takes back what commands did"
        yield SystemCommand("Turn checkpoints on", text, partial(turn_on, screen))
    text = "Their size and health, by workspace"
    yield SystemCommand("Checkpoints: status", text, partial(show_status, screen))
