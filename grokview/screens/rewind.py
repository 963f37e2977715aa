"""The preview of a rewind. Only `y` writes anything."""

from collections.abc import Sequence
from typing import ClassVar, get_args

from rich.segment import Segment
from textual import events
from textual.binding import BindingType

from grokview.render import phrases
from grokview.render.entries import heading, text_pieces
from grokview.render.lines import Line, Piece, spread, width_of
from grokview.render.palette import Palette
from grokview.render.safe import safe_line
from grokview.screens.base import HELP, Context
from grokview.screens.keys import bind
from grokview.screens.preview import Outcome, PreviewScreen
from grokview.store import RewindPlan
from grokview.store.model.changes import REASONS, Choice, Mode, OtherChange
from grokview.store.model.errors import StalePlanError
from grokview.widgets.bars import Hint

_MOST_REMARKS = 20
_MODES: tuple[Mode, ...] = get_args(Mode)


class RewindScreen(PreviewScreen):
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("y", "confirm", "Apply the rewind"),
        bind("1", "mode('all')", "Rewind the conversation and the files"),
        bind("2", "mode('conversation')", "Rewind the conversation only"),
        bind("3", "mode('files')", "Rewind the files only"),
        bind("left_square_bracket", "target(-1)", "Go one prompt further back"),
        bind("right_square_bracket", "target(1)", "Go one prompt less far"),
        bind("space,enter", "leave", "Leave the file as it is, or take it back in"),
        bind("m", "choose('merge')", "Merge: take out grok's edits and keep the other changes"),
        bind("o", "choose('overwrite')", "Overwrite the file, or put back one that also changed"),
        bind("M", "choose_for_all('merge')", "Merge every conflict that allows it"),
        bind("O", "choose_for_all('overwrite')", "Overwrite every conflict that allows it"),
        bind("f", "fork", "Fork before this prompt instead"),
    ]
    HINTS: ClassVar[Sequence[Hint]] = (
        Hint("y", "confirm", "confirm"),
        Hint("esc", "cancel", "back"),
        Hint("[/]", "target", "target(-1)"),
        Hint("space", "leave", "leave"),
        Hint("m", "merge", "choose('merge')"),
        Hint("o", "overwrite", "choose('overwrite')"),
        Hint("M/O", "all", "choose_for_all('merge')"),
        Hint("f", "fork instead", "fork"),
        Hint("i", "in full", "remarks"),
        HELP,
    )

    def __init__(self, context: Context, plan: RewindPlan) -> None:
        super().__init__(context)
        self.plan = plan
        self._wanted = plan.before, plan.mode

    def on_mount(self) -> None:
        self._show_plan({})

    def _show_plan(self, chosen: dict[str, Choice]) -> None:
        choices = self.plan.choices("merge")
        choices |= {other.path: "keep" for other in self.plan.others}
        self.show_files(self.plan.files, choices | chosen, self.plan.others)

    def hints(self) -> Sequence[Hint]:
        plan = self.plan
        idle = set()
        if plan.refusal:
            idle |= {"y", "space", "m", "o", "M/O"}
        if not plan.files and not plan.others:
            idle |= {"space", "o"}
        conflicts = sum(file.reason is not None for file in plan.files)
        if not conflicts:
            idle.add("m")
        if conflicts < 2:
            idle.add("M/O")
        return [hint for hint in self.HINTS if hint.key not in idle]

    def _mode_labels(self, palette: Palette) -> Line:
        return [
            Segment(f" {key} (•) {mode} ", palette.selected + palette.bold)
            if mode == self.plan.mode
            else Segment(f" {key} ( ) {mode} ", palette.muted)
            for key, mode in enumerate(_MODES, 1)
        ]

    def header_line(self, palette: Palette, width: int) -> Line:
        left = [
            Segment(f" Rewind to before #{self.plan.before} ", palette.bold),
            Segment(safe_line(self.plan.session.title), palette.muted),
        ]
        return spread(left, self._mode_labels(palette), width)

    def on_click(self, event: events.Click) -> None:
        labels = self._mode_labels(self.files.palette)
        start = self.size.width - width_of(labels)
        for mode, label in zip(_MODES, labels, strict=True):
            if event.screen_y == 0 and start <= event.screen_x < start + len(label.text):
                self.action_mode(mode)
            start += len(label.text)

    def remarks(self, palette: Palette, in_full: bool) -> list[Piece]:
        plan = self.plan
        pieces = text_pieces(plan.refusal or "", palette.bad + palette.bold)
        prompts = phrases.count(len(plan.prompts), "prompt")
        verb = (
            f"Keeps the conversation, and takes back the edits of {prompts}"
            if plan.mode == "files"
            else f"Drops {prompts}"
        )
        listed = [
            (f"#{n} ", safe_line(text))
            for n, text in enumerate(
                plan.prompts[: None if in_full else max(3, self.app.size.height // 6)], plan.before
            )
        ]
        rest = f", from #{plan.before} to #{plan.before + len(plan.prompts) - 1}" * (
            len(listed) < len(plan.prompts)
        )
        pieces += text_pieces(f"{verb}{rest}:")
        pieces += [
            heading([Segment(f"  {number}", palette.accent), Segment(text)])
            for number, text in listed
        ]
        warnings = plan.warnings if in_full else plan.warnings[:_MOST_REMARKS]
        pieces += text_pieces("\n".join(f"! {text}" for text in warnings), palette.caution)
        return pieces + self._commands(palette, in_full)

    def _commands(self, palette: Palette, in_full: bool) -> list[Piece]:
        commands = self.plan.commands
        if not commands:
            return []
        ran = f"Ran {phrases.count(len(commands), 'command')}, whose effects stay:"
        pieces = text_pieces(ran, palette.caution)
        if in_full:
            return pieces + text_pieces("\n".join(f"  $ {command}" for command in commands))
        for command in commands[: self.app.size.height]:
            pieces.append(heading([Segment("  $ ", palette.muted), Segment(safe_line(command))]))
        return pieces

    def no_files(self) -> str:
        return (
            "Every file stays as it is."
            if self.plan.mode == "conversation"
            else "No file goes back."
        )

    def action_mode(self, mode: Mode) -> None:
        self._replan(self._wanted[0], mode)

    def action_target(self, step: int) -> None:
        before = self._wanted[0] + step
        if 0 <= before < self.plan.before + len(self.plan.prompts):
            self._replan(before, self._wanted[1])
        else:
            self.tell(f"That is the {'last' if step > 0 else 'first'} prompt.")

    def _replan(self, before: int, mode: Mode) -> None:
        async def replan() -> None:
            old, wanted = self.plan, self._wanted
            try:
                self.plan = await self.jobs.in_thread(
                    "Planning",
                    lambda progress: self.store.plan_rewind(
                        old.session, before, mode, progress=progress
                    ),
                )
            finally:
                if wanted is self._wanted:
                    self.busy, self._wanted = False, (self.plan.before, self.plan.mode)
            # A choice holds only for a file that is just as it was when the user made it.
            unchanged = {file.path for file in self.plan.files if file in old.files}
            old_others = set(old.others)
            unchanged |= {other.path for other in self.plan.others if other in old_others}
            kept = {path: self.choices[path] for path in unchanged}
            if self.plan.before != old.before:
                self.files.show((), 0)  # start again at the conflicts
            self._show_plan(kept)

        if not self.has_class("writing"):
            self.busy, self._wanted = True, (before, mode)
            self.attempt(replan, "plan")

    def on_row_list_activated(self) -> None:
        self.action_leave()

    def action_leave(self) -> None:
        file = self.selected
        if file and self.choices[file.path] != "keep":
            self.action_choose("keep")
        else:
            self.action_choose("merge")

    def action_choose(self, choice: Choice) -> None:
        file = self.selected
        if file is None:
            self.tell("There is no file to choose for.")
        elif isinstance(file, OtherChange):
            self._choose_for_other(file, choice)
        elif choice == "merge" and not file.reason:
            self._choose(file.path, "overwrite")
        elif choice in file.states:
            self._choose(file.path, choice)
        elif "overwrite" in file.states:
            self.tell(
                "grok's edits and the other changes cannot be told apart, so it cannot be merged. "
                "o overwrites it, those changes included.",
                "warning",
            )
        else:
            self.tell(
                f"It has to stay as it is: {REASONS[file.reason or 'not_a_regular_file']}.",
                "warning",
            )

    def _choose_for_other(self, other: OtherChange, choice: Choice) -> None:
        if not other.restorable:
            self.tell("Neither a snapshot nor git has an earlier version of it.", "warning")
        elif choice == "merge":
            self.tell("It has no edit of grok's to take out. o puts the earlier version back.")
        else:
            self._choose(other.path, choice)

    def _choose(self, path: str, choice: Choice) -> None:
        self.choices[path] = choice
        self.show_choice()

    def action_choose_for_all(self, choice: Choice) -> None:
        conflicts = [file for file in self.plan.files if file.reason]
        able = [file for file in conflicts if file.choice_for(choice) == choice]
        self.choices |= {file.path: choice for file in able}
        self.show_choice()
        if not conflicts:
            self.tell("There is no conflict to choose for.")
        elif len(able) < len(conflicts):
            unable = phrases.count(len(conflicts) - len(able), "conflict")
            verb = "merged" if choice == "merge" else "overwritten"
            self.tell(f"{unable} of {len(conflicts)} cannot be {verb}.", "warning")

    def action_fork(self) -> None:
        if not self.busy:
            self.dismiss(Outcome(fork=True, before=self.plan.before))

    def action_confirm(self) -> None:
        if self.busy:
            self.tell("The preview is not ready. Press y when you have seen it.", "warning")
        elif self.plan.refusal:
            self.tell(f"{self.plan.refusal} (f forks.)", "error")
            self._replan(*self._wanted)  # the cause may have gone
        else:
            self.busy = True
            self.attempt(self._apply)

    async def _apply(self) -> None:
        plan = self.plan
        choices = {file.path: self.choices[file.path] for file in plan.files}
        also = [other.path for other in plan.others if self.choices[other.path] != "keep"]
        try:
            notes = await self.write(
                "Rewinding",
                lambda progress: self.store.rewind(plan, choices, also=also, progress=progress),
            )
        except StalePlanError as error:
            self.tell(f"{error} This is the new preview.", "warning")
            self._replan(plan.before, plan.mode)
            return
        left = [path for path, choice in self.choices.items() if choice == "keep"]
        done = f"Rewound {'the files ' * (plan.mode == 'files')}to before #{plan.before}."
        notes = [f"{done} u undoes it.", *notes]
        notes += [f"Left as they are: {safe_line(', '.join(left), 200)}."] * bool(left)
        if plan.mode != "files":
            notes.append(f"ctrl+y copies the dropped prompt: {safe_line(plan.prompt, 120)}")
            self.context.dropped_prompt = plan.prompt
        self.tell("\n".join(notes), seconds=12)
        self.dismiss(Outcome())
