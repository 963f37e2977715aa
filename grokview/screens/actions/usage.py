"""Show what every project has spent."""

from functools import partial

from grokview.screens.base import AnyScreen


def show_usage(screen: AnyScreen) -> None:
    screen.attempt(partial(_read_and_show, screen), "usage")


async def _read_and_show(screen: AnyScreen) -> None:
    from grokview.screens.usage.screen import UsageScreen, read_spending

    spending = await read_spending(screen)
    if screen.is_current:
        await screen.app.push_screen(UsageScreen(screen.context, spending))
