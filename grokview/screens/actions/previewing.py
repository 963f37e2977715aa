"""The sequence of every action that changes a workspace: plan, preview, finish."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from grokview.screens.actions.fork import fork
from grokview.screens.base import Context, SessionScreen
from grokview.store.model.progress import Progress
from grokview.store.model.session import Session

if TYPE_CHECKING:
    from grokview.screens.preview.screen import PreviewScreen

_Plan = TypeVar("_Plan")


def plan_and_preview(
    screen: SessionScreen,
    session: Session,
    make_plan: Callable[[Progress], _Plan],
    make_preview: Callable[[Context, _Plan], PreviewScreen],
) -> None:
    """Make a plan in a thread and show its preview, in which the user can apply it."""
    from grokview.screens.preview.screen import Applied, ForkInstead

    async def run() -> None:
        plan = await screen.jobs.in_thread("Planning", make_plan)
        if not screen.is_active:  # a key meant for the screen that is on top could apply the plan
            return
        screen.app.clear_notifications()
        outcome = await screen.app.push_screen_wait(make_preview(screen.context, plan))
        if isinstance(outcome, Applied):
            screen.history_changed()
        elif isinstance(outcome, ForkInstead):
            fork(screen, session, **outcome._asdict())

    screen.attempt(run, "preview")
