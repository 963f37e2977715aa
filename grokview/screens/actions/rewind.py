"""Rewind a session, after a preview."""

from grokview.screens.actions.previewing import plan_and_preview
from grokview.screens.base import SessionScreen
from grokview.store.model.session import Session


def rewind(screen: SessionScreen, session: Session, before: int | None = None) -> None:
    """Preview a rewind to before a prompt: by default, the last one that was typed."""
    from grokview.screens.preview.rewind import RewindScreen

    plan_and_preview(
        screen,
        session,
        lambda progress: screen.store.plan_rewind(session, before, progress=progress),
        RewindScreen,
    )
