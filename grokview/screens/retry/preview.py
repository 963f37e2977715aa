"""The preview of the rewind that comes before a prompt is tried again."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from rich.segment import Segment

from grokview.render import phrases
from grokview.render.lines import Line
from grokview.render.palette import Palette
from grokview.render.safe import safe_line
from grokview.screens.base import Context, Handlers
from grokview.screens.keymap import Action
from grokview.screens.movement import pane_hint
from grokview.screens.preview.remarks import Remarks
from grokview.screens.preview.rewind import RewindScreen
from grokview.store.model.errors import StoreError
from grokview.store.model.launch import with_prompt
from grokview.widgets.bars import Hint

if TYPE_CHECKING:
    from grokview.store import RewindPlan
    from grokview.store.api import Retry

_WAYS_ON = (Action.CONFIRM, Action.FORK, Action.WORKTREE)
_NOT_FOR_A_RETRY = (Action.PREVIOUS_PROMPT, Action.NEXT_PROMPT, Action.MODE_FILES)


def images_left_out(retry: Retry) -> list[str]:
    """Return the warning that names the prompt's images, if it has any."""
    if not retry.images:
        return []
    names = "; ".join(f"#{number} {image}" for number, image in enumerate(retry.images, 1))
    images = phrases.count(len(retry.images), "image")
    return [f"{images} cannot be sent again: {safe_line(names)}."]


class RetryPreview(RewindScreen):
    MODES = ("all", "conversation")

    def __init__(self, context: Context, plan: RewindPlan, retry: Retry, text: str) -> None:
        super().__init__(context, plan)
        self._retry = retry
        self._text = text
        self._obstacle = self._why_grok_cannot_start()

    def _why_grok_cannot_start(self) -> str:
        try:
            self.store.program(with_prompt(self.store.hand_over(self.plan.session), self._text))
        except StoreError as error:
            return str(error)
        return ""

    def handlers(self) -> Handlers:
        handlers = super().handlers()
        handlers |= dict.fromkeys(_NOT_FOR_A_RETRY, self._explain_target)
        if self._obstacle:  # nothing is rewound or forked for a prompt that cannot be sent
            handlers |= dict.fromkeys(_WAYS_ON, lambda: self.tell(self._obstacle, "error"))
        return handlers

    def described_actions(self) -> dict[Action, str]:
        described = super().described_actions() | {
            Action.CONFIRM: "Rewind, and start grok with the prompt",
            Action.FORK: "Try the prompt in a fork, with the files as they are now",
            Action.WORKTREE: "Try the prompt in a worktree, with the files as they were then",
            Action.BACK: "Back to editing the prompt",
        }
        return {key: text for key, text in described.items() if key not in _NOT_FOR_A_RETRY}

    def hints(self) -> Sequence[Hint]:
        hint = self.keymap.hint
        hints = [
            hint("in a fork", Action.FORK),
            hint("in a worktree", Action.WORKTREE),
            hint("edit", Action.BACK),
        ]
        if not self.plan.refusal:
            hints = [hint("rewind and send", Action.CONFIRM), *hints]
        return [
            *hints,
            pane_hint(self.keymap),
            hint("in full", Action.DETAILS),
            hint("help", Action.HELP),
        ]

    def heading(self) -> str:
        return f"Retry #{self.plan.before}"

    def remarks(self) -> Remarks:
        remarks = super().remarks()
        refusals = remarks.refusals
        notes = remarks.notes
        if self._obstacle:
            refusals += (self._obstacle,)
        if self.plan.refusal:
            name = self.keymap.name
            ways = (
                f"{name(Action.FORK)} tries it in a fork, with the files as they are now. "
                f"{name(Action.WORKTREE)} tries it in a worktree, with the files as they were."
            )
            notes = (ways, *notes)
        warnings = (*images_left_out(self._retry), *remarks.warnings)
        return replace(remarks, sends=self._text, refusals=refusals, notes=notes, warnings=warnings)

    def remarks_footnote(self) -> str:
        return ""

    def files_footnote(self, palette: Palette) -> Line:
        """Name the keys for the files here, since the key bar is full of the ways to send."""
        keys = "  ".join(f"{hint.key} {hint.text}" for hint in self.choice_hints())
        position = super().files_footnote(palette)
        return [Segment(f"{keys}  " if position else keys, palette.muted), *position]

    def _explain_target(self) -> None:
        self.tell(f"A retry takes the conversation back to just before #{self.plan.before}.")
