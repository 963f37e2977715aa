"""The preview of an undo. Nothing is written until it is confirmed."""

from collections.abc import Sequence

from rich.segment import Segment

from grokview.render.lines import Line
from grokview.render.palette import Palette
from grokview.render.safe import safe_line
from grokview.screens.base import Context, Handlers
from grokview.screens.keymap import Action, Where
from grokview.screens.movement import pane_hint
from grokview.screens.preview.remarks import Remarks
from grokview.screens.preview.screen import Applied, ForkInstead, PreviewScreen
from grokview.store import UndoPlan
from grokview.widgets.bars import Hint

_RESTORES = {
    "all": "the conversation and the files",
    "conversation": "the conversation",
    "files": "the files",
}


class UndoScreen(PreviewScreen):
    WHERE = Where.UNDO
    UNDOING = True

    def __init__(self, context: Context, plan: UndoPlan) -> None:
        super().__init__(context)
        self.plan = plan
        self._keep_changed = False

    def handlers(self) -> Handlers:
        return {
            **super().handlers(),
            Action.CONFIRM: self._confirm,
            Action.LEAVE: self._toggle_keep_changed,
            Action.FORK: self._fork_instead,
        }

    def hints(self) -> Sequence[Hint]:
        hint = self.keymap.hint
        hints = [hint("confirm", Action.CONFIRM), hint("cancel", Action.BACK)]
        if self.plan.branch is not None:
            hints.append(hint("fork the old branch", Action.FORK))
        if self.plan.obstacle:
            hints.append(hint("undo the rest", Action.LEAVE))
        return [*hints, pane_hint(self.keymap), hint("help", Action.HELP)]

    def on_mount(self) -> None:
        self._show_plan()

    def _show_plan(self) -> None:
        files = self.plan.files
        self.show_files(files, {file.path: file.choice_for("keep") for file in files})

    def header_line(self, palette: Palette, width: int) -> Line:
        return [
            Segment(f" Undo {self.plan.subject} ", palette.bold),
            Segment(safe_line(self.plan.session.title), palette.muted),
        ]

    def remarks(self) -> Remarks:
        plan = self.plan
        refusal = self._refusal()
        notes = []
        if plan.obstacle and not refusal:
            key = self.keymap.name(Action.CONFIRM)
            notes.append(f"{plan.obstacle} That stays as it is, and {key} brings back the rest.")
        elif not refusal:
            restored = _RESTORES.get(plan.mode, "everything")
            notes.append(f"Brings back {restored} from before that {plan.kind}.")
        return Remarks(
            summary="What comes back",
            refusals=(refusal,) if refusal else (),
            notes=tuple(notes),
            warnings=tuple(plan.warnings),
        )

    def why_no_files(self) -> str:
        return f"That {self.plan.kind} changed no file."

    def _refusal(self) -> str | None:
        """Return why the undo cannot be applied as things stand, or None if it can."""
        plan = self.plan
        if plan.refusal:
            return plan.refusal
        if not plan.obstacle or self._keep_changed:
            return None
        offers = []
        if plan.branch is not None:
            offers.append(f"{self.keymap.name(Action.FORK)} revives the old branch as a fork")
        offers.append(f"{self.keymap.name(Action.LEAVE)} undoes only the rest")
        return f"{plan.obstacle} Nothing newer is overwritten. {'; '.join(offers)}."

    def _toggle_keep_changed(self) -> None:
        if self.plan.obstacle:
            self._keep_changed = not self._keep_changed
            self._show_plan()
        else:
            self.tell("Nothing has changed since, so the undo brings back everything.")

    def _fork_instead(self) -> None:
        if self.plan.branch is None:
            self.tell(f"That {self.plan.kind} abandoned no branch.", "warning")
        elif not self.is_busy:
            self.dismiss(ForkInstead(branch=self.plan.branch))

    def _confirm(self) -> None:
        if refusal := self._refusal():
            self.tell(refusal, "error")
        elif not self.is_busy:
            self.is_busy = True
            self.attempt(self._apply)

    async def _apply(self) -> None:
        plan = self.plan
        keep_changed = self._keep_changed
        notes = await self.write(
            "Undoing",
            lambda progress: self.store.undo(plan, keep_changed=keep_changed, progress=progress),
        )
        if notes is None:
            await self._replan()
            return
        self.context.dropped_prompt = None
        self.tell("\n".join([f"Undid {plan.subject}.", *notes]))
        self.dismiss(Applied())

    async def _replan(self) -> None:
        session = self.plan.session
        self.plan = await self.jobs.in_thread(
            "Planning", lambda progress: self.store.plan_undo(session, progress=progress)
        )
        self._keep_changed = False
        self._show_plan()
