"""Undo a session's last rewind or revert, after a preview."""

from grokview.screens.actions.previewing import plan_and_preview
from grokview.screens.base import SessionScreen


def undo(screen: SessionScreen) -> None:
    from grokview.screens.preview.undo import UndoScreen

    session = screen.subject_to("undo a rewind of", needs="rewind")
    if session is None:
        return
    plan_and_preview(
        screen,
        session,
        lambda progress: screen.store.plan_undo(session, progress=progress),
        UndoScreen,
    )
