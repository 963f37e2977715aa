"""The preview of a revert. Nothing is written until it is confirmed."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.segment import Segment

from grokview.render.lines import Line
from grokview.render.palette import Palette
from grokview.render.safe import safe_line
from grokview.screens.base import Context, Handlers
from grokview.screens.keymap import Action, Where
from grokview.screens.movement import pane_hint
from grokview.screens.preview.choosing import choice_handlers, hints_for_choices, toggle_leaving
from grokview.screens.preview.remarks import Remarks, revert_remarks
from grokview.screens.preview.screen import Applied, PreviewScreen
from grokview.store import RevertPlan
from grokview.store.model.changes import Choice
from grokview.store.model.progress import Progress
from grokview.widgets.bars import Hint


class Reverted(NamedTuple):
    subject: str
    sentence: str  # for the agent
    notes: list[str]


class RevertScreen(PreviewScreen):
    WHERE = Where.REVERT

    def __init__(
        self,
        context: Context,
        plan: RevertPlan,
        make_plan: Callable[[Progress], RevertPlan],
        report: Callable[[Reverted], None],
    ) -> None:
        super().__init__(context)
        self.plan = plan
        self._make_plan = make_plan
        self._report = report

    def handlers(self) -> Handlers:
        return {
            **super().handlers(),
            **choice_handlers(self, self.plan.files),
            Action.CONFIRM: self._confirm,
        }

    def hints(self) -> Sequence[Hint]:
        hint = self.keymap.hint
        hints = [hint("cancel", Action.BACK)]
        if self.plan.refusal:
            hints.append(hint("try again", Action.CONFIRM))
        elif self.plan.files or self.plan.folders:
            choices = hints_for_choices(self, self.plan.files)
            hints = [hint("confirm", Action.CONFIRM), *hints, *choices]
        return [
            *hints,
            pane_hint(self.keymap),
            hint("in full", Action.DETAILS),
            hint("help", Action.HELP),
        ]

    def on_mount(self) -> None:
        self._show_plan({})

    def on_row_list_activated(self) -> None:
        toggle_leaving(self)

    def _show_plan(self, chosen: dict[str, Choice]) -> None:
        self.show_files(self.plan.files, self.plan.choices("merge") | chosen)

    def header_line(self, palette: Palette, width: int) -> Line:
        return [
            Segment(f" Revert {safe_line(self.plan.subject)} ", palette.bold),
            Segment(safe_line(self.plan.session.title), palette.muted),
        ]

    def remarks(self) -> Remarks:
        return revert_remarks(self.plan, self.files.choices)

    def remarks_footnote(self) -> str:
        return "The conversation and later work stay"

    def why_no_files(self) -> str:
        return "No file changes." if self.plan.folders else "There is nothing to revert."

    def _confirm(self) -> None:
        if self.is_busy:
            key = self.keymap.name(Action.CONFIRM)
            self.tell(f"The preview is not ready. Press {key} when you have seen it.", "warning")
        elif self.plan.refusal:
            self.is_busy = True
            self.attempt(self._try_again)
        elif not self.plan.files and not self.plan.folders:
            self.tell(self.why_no_files())
        elif self.plan.sentence(self.files.choices) is None:
            self.tell("Every file is left as it is, so there is nothing to write.", "warning")
        else:
            self.is_busy = True
            self.attempt(self._apply)

    async def _try_again(self) -> None:
        await self._replan()
        if self.plan.refusal:
            self.tell(self.plan.refusal, "error")
        else:
            self.tell("It can be reverted now. This is the new preview.")

    async def _replan(self) -> None:
        old = self.plan
        self.is_busy = True
        try:
            self.plan = await self.jobs.in_thread("Planning", self._make_plan)
        finally:
            self.is_busy = False
        # A choice holds only for a file that is just as it was when the user made it.
        same = {file.path for file in self.plan.files if file in old.files}
        kept = [f.path for f in self.plan.files if same >= {f.path, f.goes_with or f.path}]
        self._show_plan({path: self.files.choices[path] for path in kept})

    async def _apply(self) -> None:
        plan = self.plan
        choices = dict(self.files.choices)
        notes = await self.write(
            "Reverting", lambda progress: self.store.revert(plan, choices, progress=progress)
        )
        if notes is None:
            await self._replan()
            return
        if left := [path for path, choice in choices.items() if choice == "keep"]:
            notes.append(f"Left as they are: {', '.join(left)}.")
        self.dismiss(Applied())
        self._report(Reverted(plan.subject, plan.sentence(choices) or "", notes))
