"""The preview of an undo. Only `y` writes anything."""

from collections.abc import Sequence
from typing import ClassVar

from rich.segment import Segment
from textual.binding import BindingType

from grokview.render.entries import text_pieces
from grokview.render.lines import Line, Piece
from grokview.render.palette import Palette
from grokview.render.safe import safe_line
from grokview.screens.base import HELP, Context
from grokview.screens.keys import bind
from grokview.screens.preview import Outcome, PreviewScreen
from grokview.store import UndoPlan
from grokview.store.model.errors import StalePlanError
from grokview.widgets.bars import Hint

_RESTORES = {
    "all": "the conversation and the files",
    "conversation": "the conversation",
    "files": "the files",
}


class UndoScreen(PreviewScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("y", "confirm", "Apply the undo"),
        bind("space,enter", "leave", "Leave what has changed since, and bring back the rest"),
        bind("f", "fork", "Revive the old branch as a fork instead"),
    ]
    UNDOING = True

    def __init__(self, context: Context, plan: UndoPlan) -> None:
        super().__init__(context)
        self.plan = plan
        self._keep_changed = False

    def on_mount(self) -> None:
        self.show_files(self.plan.files, {f.path: f.choice_for("keep") for f in self.plan.files})

    def hints(self) -> Sequence[Hint]:
        hints = [Hint("y", "confirm", "confirm"), Hint("esc", "cancel", "back")]
        hints += [Hint("f", "fork the old branch", "fork")] * (self.plan.branch is not None)
        return [
            *hints,
            *[Hint("space", "undo the rest", "leave")] * bool(self.plan.obstacle),
            HELP,
        ]

    def header_line(self, palette: Palette, width: int) -> Line:
        return [
            Segment(f" Undo the rewind to before #{self.plan.before} ", palette.bold),
            Segment(safe_line(self.plan.session.title), palette.muted),
        ]

    def _refusal(self) -> str | None:
        plan = self.plan
        if plan.refusal or not plan.obstacle or self._keep_changed:
            return plan.refusal
        offer = " f revives the old branch as a fork;" * (plan.branch is not None)
        return f"{plan.obstacle} Nothing newer is overwritten.{offer} space undoes only the rest."

    def remarks(self, palette: Palette, in_full: bool) -> list[Piece]:
        plan = self.plan
        text = f"Brings back {_RESTORES.get(plan.mode, 'everything')} from before that rewind."
        if plan.obstacle:
            text = f"{plan.obstacle} That stays as it is, and y brings back the rest."
        refusal = self._refusal()
        pieces = text_pieces(refusal, palette.bad + palette.bold) if refusal else text_pieces(text)
        return pieces + text_pieces("\n".join(f"! {w}" for w in plan.warnings), palette.caution)

    def no_files(self) -> str:
        return "That rewind changed no file."

    def action_leave(self) -> None:
        if self.plan.obstacle:
            self._keep_changed ^= True
            self.on_mount()
        else:
            self.tell("Nothing has changed since, so the undo brings back everything.")

    def action_fork(self) -> None:
        if self.plan.branch is None:
            self.tell("That rewind abandoned no branch.", "warning")
        elif not self.busy:
            self.dismiss(Outcome(fork=True, branch=self.plan.branch))

    def action_confirm(self) -> None:
        if refusal := self._refusal():
            self.tell(refusal, "error")
        elif not self.busy:
            self.busy = True
            self.attempt(self._apply)

    async def _apply(self) -> None:
        plan, keep = self.plan, self._keep_changed
        try:
            notes = await self.write(
                "Undoing",
                lambda progress: self.store.undo(plan, keep_changed=keep, progress=progress),
            )
        except StalePlanError as error:
            self.tell(f"{error} This is the new preview.", "warning")
            self.plan = await self.jobs.in_thread(
                "Planning", lambda progress: self.store.plan_undo(plan.session, progress=progress)
            )
            self._keep_changed = False
            self.on_mount()
            return
        self.context.dropped_prompt = None
        self.tell("\n".join([f"Undid the rewind to before #{plan.before}.", *notes]))
        self.dismiss(Outcome())
