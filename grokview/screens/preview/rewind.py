"""The preview of a rewind. Nothing is written until it is confirmed."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar, NamedTuple

from rich.segment import Segment
from textual import events

from grokview.render.lines import Line, spread, width_of
from grokview.render.palette import Palette
from grokview.render.safe import safe_line
from grokview.screens.base import Context, Handlers
from grokview.screens.checkpoints import turn_on
from grokview.screens.keymap import Action, Where
from grokview.screens.movement import pane_hint
from grokview.screens.preview.choosing import choice_handlers, hints_for_choices, toggle_leaving
from grokview.screens.preview.remarks import Remarks, rewind_remarks
from grokview.screens.preview.screen import Applied, ForkInstead, PreviewScreen
from grokview.store import RewindPlan
from grokview.store.model.changes import Choice, Mode
from grokview.widgets.bars import Hint

_MODES: dict[Mode, Action] = {
    "all": Action.MODE_ALL,
    "conversation": Action.MODE_CONVERSATION,
    "files": Action.MODE_FILES,
}
_LONGEST_PATHS_TOLD = 200  # characters
_LONGEST_PROMPT_TOLD = 120
_REPORT_SECONDS = 12


class _Target(NamedTuple):
    before: int
    mode: Mode


class RewindScreen(PreviewScreen):
    WHERE = Where.REWIND
    MODES: ClassVar[tuple[Mode, ...]] = tuple(_MODES)

    def __init__(self, context: Context, plan: RewindPlan) -> None:
        super().__init__(context)
        self.plan = plan
        self._wanted = _Target(plan.before, plan.mode)  # ahead of the plan, while that is remade

    def handlers(self) -> Handlers:
        return {
            **super().handlers(),
            **{action: partial(self._set_mode, mode) for mode, action in _MODES.items()},
            Action.CONFIRM: self._confirm,
            Action.PREVIOUS_PROMPT: partial(self._move_target, -1),
            Action.NEXT_PROMPT: partial(self._move_target, 1),
            **choice_handlers(self, self.plan.files),
            Action.CHECKPOINTS: partial(turn_on, self),
            Action.FORK: self._fork_instead,
            Action.WORKTREE: partial(self._fork_instead, worktree=True),
        }

    def hints(self) -> Sequence[Hint]:
        hint = self.keymap.hint
        hints = [hint("cancel", Action.BACK)]
        if not self.plan.refusal:
            hints = [hint("confirm", Action.CONFIRM), *hints, *self.choice_hints()]
        return [
            *hints,
            pane_hint(self.keymap),
            hint("fork instead", Action.FORK),
            hint("in full", Action.DETAILS),
            hint("help", Action.HELP),
        ]

    def choice_hints(self) -> list[Hint]:
        if not self.plan.files and not self.plan.others:
            return []
        return hints_for_choices(self, self.plan.files)

    def on_mount(self) -> None:
        self._show_plan({})

    def on_row_list_activated(self) -> None:
        toggle_leaving(self)

    def on_click(self, event: events.Click) -> None:
        """Switch to the mode whose label in the header was clicked."""
        if event.screen_y != 0:
            return
        labels = self._mode_labels(self.files.palette)
        start = self.size.width - width_of(labels)
        for mode, label in zip(self.MODES, labels, strict=True):
            end = start + len(label.text)
            if start <= event.screen_x < end:
                self._set_mode(mode)
            start = end

    def _show_plan(self, chosen: dict[str, Choice]) -> None:
        """Show the plan, with the default choice for each file that is not in `chosen`."""
        choices = self.plan.choices("merge")
        for other in self.plan.others:
            choices[other.path] = "keep"
        choices.update(chosen)
        self.show_files(self.plan.files, choices, self.plan.others)

    def heading(self) -> str:
        return f"Rewind to before #{self.plan.before}"

    def header_line(self, palette: Palette, width: int) -> Line:
        left = [
            Segment(f" {self.heading()} ", palette.bold),
            Segment(safe_line(self.plan.session.title), palette.muted),
        ]
        return spread(left, self._mode_labels(palette), width)

    def _mode_labels(self, palette: Palette) -> Line:
        labels = []
        for mode in self.MODES:
            key = self.keymap.name(_MODES[mode])
            if mode == self.plan.mode:
                labels.append(Segment(f" {key} (•) {mode} ", palette.selected + palette.bold))
            else:
                labels.append(Segment(f" {key} ( ) {mode} ", palette.muted))
        return labels

    def remarks(self) -> Remarks:
        offer = ""
        if self.plan.uncovered_commands and not self.store.has_checkpoints_on():
            key = self.keymap.name(Action.CHECKPOINTS)
            offer = f"{key} turns on checkpoints, so that later rewinds take back what commands do."
        return rewind_remarks(self.plan, self.files.choices, offer)

    def remarks_footnote(self) -> str:
        name = self.keymap.name
        return f"{name(Action.PREVIOUS_PROMPT)} further back  {name(Action.NEXT_PROMPT)} less far"

    def why_no_files(self) -> str:
        if self.plan.mode == "conversation":
            return "Every file stays as it is."
        return "No file goes back."

    def _set_mode(self, mode: Mode) -> None:
        self._aim_at(_Target(self._wanted.before, mode))

    def _move_target(self, direction: int) -> None:
        before = self._wanted.before + direction
        prompt_count = self.plan.before + len(self.plan.prompts)
        if 0 <= before < prompt_count:
            self._aim_at(_Target(before, self._wanted.mode))
        elif direction > 0:
            self.tell("That is the last prompt.")
        else:
            self.tell("That is the first prompt.")

    def _aim_at(self, target: _Target) -> None:
        """Start making a new plan, in place of any that is still being made."""
        if not self.is_writing:
            self.is_busy = True
            self._wanted = target
            self.attempt(partial(self._replan, target), "plan")

    async def _replan(self, target: _Target) -> None:
        old = self.plan
        try:
            self.plan = await self.jobs.in_thread(
                "Planning",
                lambda progress: self.store.plan_rewind(
                    old.session, target.before, target.mode, progress=progress
                ),
            )
        finally:
            if target is self._wanted:  # else a newer request has replaced this one
                self.is_busy = False
                self._wanted = _Target(self.plan.before, self.plan.mode)
        # A choice holds only for a file that is just as it was when the user made it.
        kept = {path: self.files.choices[path] for path in _unchanged_paths(old, self.plan)}
        if self.plan.before != old.before:
            self.files.show((), 0)  # start again at the conflicts
        self._show_plan(kept)

    def _fork_instead(self, worktree: bool = False) -> None:
        if not self.is_busy:
            self.dismiss(ForkInstead(before=self.plan.before, worktree=worktree))

    def _confirm(self) -> None:
        if self.is_busy:
            key = self.keymap.name(Action.CONFIRM)
            self.tell(f"The preview is not ready. Press {key} when you have seen it.", "warning")
        elif self.plan.refusal:
            self.tell(f"{self.plan.refusal} ({self.keymap.name(Action.FORK)} forks.)", "error")
            self._aim_at(_Target(self.plan.before, self.plan.mode))  # the cause may have gone
        else:
            self.is_busy = True
            self.attempt(self._apply)

    async def _apply(self) -> None:
        plan = self.plan
        chosen = self.files.choices
        choices = {file.path: chosen[file.path] for file in plan.files}
        also = [other.path for other in plan.others if chosen[other.path] != "keep"]
        notes = await self.write(
            "Rewinding",
            lambda progress: self.store.rewind(plan, choices, also=also, progress=progress),
        )
        if notes is None:
            self._aim_at(_Target(plan.before, plan.mode))
            return
        if plan.mode != "files":
            self.context.dropped_prompt = plan.prompt
        self.tell(self._report(plan, notes), seconds=_REPORT_SECONDS)
        self.dismiss(Applied())

    def _report(self, plan: RewindPlan, notes: list[str]) -> str:
        """Return what to tell the user once the plan has been applied."""
        name = self.keymap.name
        what = "the files " if plan.mode == "files" else ""
        lines = [f"Rewound {what}to before #{plan.before}. {name(Action.UNDO)} undoes it.", *notes]
        left = [path for path, choice in self.files.choices.items() if choice == "keep"]
        if left:
            lines.append(f"Left as they are: {safe_line(', '.join(left), _LONGEST_PATHS_TOLD)}.")
        if plan.mode != "files":
            prompt = safe_line(plan.prompt, _LONGEST_PROMPT_TOLD)
            lines.append(f"{name(Action.COPY)} copies the dropped prompt: {prompt}")
        return "\n".join(lines)


def _unchanged_paths(old: RewindPlan, new: RewindPlan) -> list[str]:
    old_others = set(old.others)
    files = [file.path for file in new.files if file in old.files]
    others = [other.path for other in new.others if other in old_others]
    return files + others
