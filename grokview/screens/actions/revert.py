"""Take some prompts' changes out of the files, after a preview."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from grokview.render.lines import Piece
from grokview.render.palette import Palette
from grokview.render.pieces import BLANK, text_pieces
from grokview.screens.actions.copy import copy
from grokview.screens.actions.previewing import plan_and_preview
from grokview.screens.base import Context, Handlers, SessionScreen
from grokview.screens.dialog.screen import Dialog
from grokview.screens.keymap import Action
from grokview.store.model.progress import Progress
from grokview.store.model.session import Session
from grokview.widgets.bars import Hint

if TYPE_CHECKING:
    from grokview.screens.preview.revert import Reverted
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

    def report(reverted: Reverted) -> None:
        screen.app.push_screen(RevertedDialog(screen.context, reverted))

    plan_and_preview(
        screen,
        session,
        make_plan,
        lambda context, plan: RevertScreen(context, plan, make_plan, report),
    )


class RevertedDialog(Dialog):
    """Says what was reverted, and holds the sentence for the agent until it is closed."""

    def __init__(self, context: Context, reverted: Reverted) -> None:
        self._reverted = reverted
        super().__init__(context, f"Reverted {reverted.subject}", self._pieces)

    def _pieces(self, palette: Palette) -> list[Piece]:
        notes = "\n".join(f"! {note}" for note in self._reverted.notes)
        undo = f"Once this is closed, {self.keymap.name(Action.UNDO)} undoes the revert."
        return [
            *text_pieces("grok has not been told. To tell it, paste this:"),
            BLANK,
            *text_pieces(self._reverted.sentence, palette.accent),
            BLANK,
            *text_pieces(notes, palette.caution),
            *text_pieces(undo, palette.muted),
        ]

    def handlers(self) -> Handlers:
        copy_sentence = partial(copy, self, self._reverted.sentence, "the sentence")
        return {**super().handlers(), Action.COPY: copy_sentence}

    def hints(self) -> Sequence[Hint]:
        hint = self.keymap.hint
        return [hint("copy", Action.COPY), hint("close", Action.BACK)]
