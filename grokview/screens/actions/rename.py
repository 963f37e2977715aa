"""Give the selected session a title, or each of those that are marked."""

import asyncio
from functools import partial

from grokview.screens.base import SessionScreen
from grokview.store.model.errors import UsageError
from grokview.store.model.session import UNTITLED, Session

_NOTE = "grok shows this name too. With none, grok chooses one again."


def rename(screen: SessionScreen) -> None:
    sessions = screen.subjects_to("rename", needs="rename")
    if sessions:
        title = sessions[0].title
        _ask(screen, sessions, "" if title == UNTITLED else title, _NOTE)


def _ask(screen: SessionScreen, sessions: list[Session], line: str, note: str) -> None:
    """Ask for the first one's title. The box opens at once, so that it gets the next key."""
    from grokview.screens.dialog.line import LineDialog

    def answered(title: str | None) -> None:
        if title is not None:
            screen.attempt_to_the_end(partial(_apply, screen, sessions, title))

    heading = "Rename" if len(sessions) == 1 else f"Rename (then {len(sessions) - 1} more)"
    screen.app.push_screen(LineDialog(screen.context, heading, note, line, "rename"), answered)


async def _apply(screen: SessionScreen, sessions: list[Session], title: str) -> None:
    session, *others = sessions
    try:
        renamed = await asyncio.to_thread(screen.store.rename, session, title.strip() or None)
    except UsageError as error:
        _ask(screen, sessions, title, str(error))
        return
    screen.sessions_changed()
    if others:
        _ask(screen, others, others[0].title, _NOTE)
    elif title.strip():
        screen.tell(f"Renamed to {renamed.title}.")
    else:
        screen.tell("The title is grok's to choose.")
