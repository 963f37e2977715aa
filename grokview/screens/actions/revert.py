"""Take some prompts' changes out of the files, after a preview."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from grokview.screens.actions.previewing import plan_and_preview
from grokview.screens.base import SessionScreen
from grokview.store.model.progress import Progress
from grokview.store.model.session import Session

if TYPE_CHECKING:
    from grokview.store import RevertPlan
    from grokview.store.model.diffs import FileDiff


def revert(
    screen: SessionScreen,
    session: Session,
    first: int,
    last: int,
    paths: Sequence[str] = (),
    hunk: tuple[FileDiff, int] | None = None,
) -> None:
    """Preview a revert of prompts `first` to `last`: of all their files, of `paths`, or of a hunk.

    A hunk is a file's diff through those prompts, and an index into its `hunks`.
    """
    from grokview.screens.preview.revert import RevertScreen

    def make_plan(progress: Progress) -> RevertPlan:
        return screen.store.plan_revert(
            session, (first, last), paths=paths, hunk=hunk, progress=progress
        )

    plan_and_preview(
        screen, session, make_plan, lambda context, plan: RevertScreen(context, plan, make_plan)
    )
