"""Show a session's details and cost."""

from grokview.screens.base import SessionScreen


def show_details(screen: SessionScreen) -> None:
    if session := screen.subject_to("describe"):
        screen.context.navigator.open_details(session)
