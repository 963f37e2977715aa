"""Show who wrote each line of a file."""

from functools import partial

from grokview.screens.base import AnyScreen


def blame(screen: AnyScreen, path: str, line: int = 1) -> None:
    """`path` is absolute, and the cursor begins on `line`."""
    screen.attempt(partial(_read_and_show, screen, path, line), "blame")


async def _read_and_show(screen: AnyScreen, path: str, line: int) -> None:
    from grokview.screens.blame.screen import BlameScreen, read_view

    view = await read_view(screen, path, line)
    await screen.app.push_screen(BlameScreen(screen.context, view, line))
