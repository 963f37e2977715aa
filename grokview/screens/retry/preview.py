"""The preview of the rewind that comes before a prompt is tried again."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.segment import Segment

from grokview.render import phrases
from grokview.render.lines import Piece
from grokview.render.palette import Palette
from grokview.render.pieces import heading, text_pieces
from grokview.render.safe import safe_line
from grokview.screens.base import Context, Handlers
from grokview.screens.keymap import Action
from grokview.screens.preview.remarks import warning_pieces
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
            hints = [hint("rewind and send", Action.CONFIRM), *hints, *self.choice_hints()]
        return [*hints, hint("in full", Action.DETAILS), hint("help", Action.HELP)]

    def heading(self) -> str:
        return f"Retry #{self.plan.before}"

    def remarks(self, palette: Palette, in_full: bool) -> list[Piece]:
        pieces = text_pieces(self._obstacle, palette.bad + palette.bold)
        if in_full:
            pieces += text_pieces(f"Sends:\n{self._text}\n")
        else:
            label = Segment("Sends: ", palette.accent + palette.bold)
            pieces.append(heading([label, Segment(safe_line(self._text), palette.bold)]))
        pieces += warning_pieces(images_left_out(self._retry), palette)
        if self.plan.refusal:
            name = self.keymap.name
            pieces += text_pieces(
                f"{name(Action.FORK)} tries it in a fork, with the files as they are now. "
                f"{name(Action.WORKTREE)} tries it in a worktree, with the files as they were."
            )
        return pieces + super().remarks(palette, in_full)

    def _explain_target(self) -> None:
        self.tell(f"A retry takes the conversation back to just before #{self.plan.before}.")
