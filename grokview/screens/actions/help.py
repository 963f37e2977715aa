"""Show help for a screen."""

from grokview.screens.base import AnyScreen
from grokview.screens.help.screen import HelpScreen


def show_help(screen: AnyScreen) -> None:
    screen.app.push_screen(HelpScreen(screen))
