"""Show a session's details and cost."""

from functools import partial

from grokview.screens.base import SessionScreen
from grokview.store.model.session import Session


def show_details(screen: SessionScreen) -> None:
    if session := screen.subject_to("describe"):
        screen.attempt(partial(_read_and_show, screen, session), "details")


async def _read_and_show(screen: SessionScreen, session: Session) -> None:
    from grokview.render.details import details_pieces, session_facts
    from grokview.screens.dialog.screen import Dialog

    traits = screen.store.traits(session)
    if traits.can("read"):
        details = await screen.jobs.in_thread(
            "Reading", lambda progress: screen.store.details(session, progress=progress)
        )
        content = partial(details_pieces, details, traits)
    else:
        content = partial(session_facts, session, traits)
    await screen.app.push_screen(Dialog(screen.context, session.title, content))
