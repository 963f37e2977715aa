"""The box in which a prompt is edited before it is tried again."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Static

from grokview.render.safe import safe
from grokview.screens.base import BaseScreen, Context, Handlers
from grokview.screens.keymap import Action, Where
from grokview.screens.preview.screen import Applied, ForkInstead
from grokview.screens.retry.preview import RetryPreview, images_left_out
from grokview.screens.terminal import edit_file
from grokview.store.model.errors import describe
from grokview.store.model.session import Session
from grokview.widgets.bars import Hint
from grokview.widgets.prompt_area import PromptArea

if TYPE_CHECKING:
    from grokview.store.api import Retry

_SAVING_SECONDS = 1  # the most typing that a kill can lose


class Sending(NamedTuple):
    """A prompt that is ready for grok: in the session as it now is, or in a fork to be made."""

    retry: Retry
    text: str
    fork: ForkInstead | None = None


class PromptEditor(BaseScreen[Sending | None], ModalScreen[Sending | None]):
    """It opens before the prompt has been read, so that no typed key falls on another screen."""

    CSS_PATH = "screen.tcss"
    AUTO_FOCUS = "PromptArea"
    WHERE = Where.PROMPT

    def __init__(self, context: Context, session: Session, prompt_index: int | None) -> None:
        super().__init__(context)
        self._session = session
        self._prompt_index = prompt_index
        self._retry: Retry | None = None  # until it has been read
        self._saved = ""  # the text when it was last read or saved
        self._is_wanted_at_once = False  # the preview was asked for before the prompt was read
        self._area = PromptArea()
        self._notes = Static(id="notes", markup=False)
        self._box = Vertical(self._area, self._notes, self.key_bar, id="box")
        self._box.border_title = "Retry"

    def compose(self) -> ComposeResult:
        yield self._box

    def handlers(self) -> Handlers:
        return {
            **super().handlers(),
            Action.PREVIEW: self._ask_for_preview,
            Action.NEW_LINE: partial(self._area.type_text, "\n", is_pasted=False),
            Action.EDIT: partial(self.attempt, self._edit_outside, "editor"),
            Action.RESTORE_PROMPT: self._restore_original,
        }

    def hints(self) -> Sequence[Hint]:
        hint = self.keymap.hint
        is_rewound = self._retry is not None and self._retry.original is None
        return [
            hint("start grok" if is_rewound else "preview", Action.PREVIEW),
            hint("new line", Action.NEW_LINE),
            hint("$EDITOR", Action.EDIT),
            hint("original", Action.RESTORE_PROMPT),
            hint("cancel", Action.BACK),
        ]

    def on_mount(self) -> None:
        self.set_focus(self._area)
        self.attempt(self._read_prompt)
        self.set_interval(_SAVING_SECONDS, self._save)

    def on_unmount(self) -> None:
        self._save()

    async def _read_prompt(self) -> None:
        with self.closing_on_failure():
            retry = await self.jobs.in_thread(
                "Reading",
                lambda progress: self.store.begin_retry(
                    self._session, self._prompt_index, progress=progress
                ),
            )
            draft = retry.draft.read()
        self._retry = retry
        self._saved = safe(draft or retry.original or "")
        self._area.put_first(self._saved)
        self._box.border_title = f"Retry #{retry.prompt_index}"
        self._notes.update("\n".join(self._opening_notes(retry, draft)))
        self.key_bar.redraw()
        if self._is_wanted_at_once:
            self._ask_for_preview()

    def _opening_notes(self, retry: Retry, draft: str | None) -> list[str]:
        notes = images_left_out(retry)
        if retry.original is None:
            notes.append("The session is rewound already, but grok never got this prompt.")
        elif draft and draft != retry.original:
            key = self.keymap.name(Action.RESTORE_PROMPT)
            notes.append(f"This is your earlier edit. {key} brings the original back.")
        return notes

    def _save(self) -> None:
        text = self._area.text
        if self._retry is None or text == self._saved:
            return
        self._saved = text
        if not text.strip() or text == self._retry.original:
            self._retry.draft.discard()
            return
        try:
            self._retry.draft.save(text)
        except OSError as error:
            self.context.dropped_prompt = text
            key = self.keymap.name(Action.COPY)
            self._notes.update(
                f"Your edit cannot be saved: {safe(describe(error))}. "
                f"If you cancel, {key} copies it."
            )

    def _restore_original(self) -> None:
        if self._retry and self._retry.original is not None:
            self._area.replace_all(self._retry.original)
        else:
            self.tell("There is no original to bring back.")

    async def _edit_outside(self) -> None:
        if self._retry is None:
            return
        draft = self._retry.draft
        draft.save(self._area.text)
        exit_code = edit_file(self, str(draft.path))
        edited = draft.read()
        if edited is not None:
            self._area.replace_all(edited)
        self._saved = ""  # so that a text which is the original again leaves no draft
        self._save()
        if exit_code != 0:
            self.tell(f"The editor ended with exit code {exit_code}.", "warning")

    def _ask_for_preview(self) -> None:
        if self._retry is None:
            self._is_wanted_at_once = True
        elif not self._area.text.strip():
            self.tell("The prompt is empty. Type one first.", "warning")
        elif self._retry.original is None:
            self.dismiss(Sending(self._retry, self._area.text))
        else:
            self.attempt(partial(self._preview, self._retry), "preview")

    async def _preview(self, retry: Retry) -> None:
        plan = await self.jobs.in_thread(
            "Planning",
            lambda progress: self.store.plan_rewind(
                retry.session, retry.prompt_index, progress=progress
            ),
        )
        self._save()
        self.app.clear_notifications()
        text = self._area.text
        outcome = await self.app.push_screen_wait(RetryPreview(self.context, plan, retry, text))
        if isinstance(outcome, Applied):
            self.dismiss(Sending(retry, text))
        elif isinstance(outcome, ForkInstead):
            self.dismiss(Sending(retry, text, outcome))

    def go_back(self) -> None:
        self._save()
        if self._retry and self._retry.draft.path.exists():
            self.tell(f"Your edit is kept. {self.keymap.name(Action.RETRY)} brings it back.")
        self.dismiss(None)
