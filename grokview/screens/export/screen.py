"""What an export will hold, and the secrets that were found in it."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from functools import partial
from pathlib import Path

from rich.segment import Segment
from textual.app import ComposeResult

from grokview.export.document import ExportFormat, Extent, check_extent, redactor_for
from grokview.export.secrets.redactor import Redactor, Secret
from grokview.render.lines import Line, indented
from grokview.render.palette import Palette
from grokview.render.safe import safe_line
from grokview.screens.base import BaseScreen, Context, Handlers
from grokview.screens.dialog.line import LineDialog
from grokview.screens.export.painting import context_lines, secret_line
from grokview.screens.export.saving import Export, place_dialog, save
from grokview.screens.keymap import Action, Where
from grokview.screens.movement import movement
from grokview.store.model.conversation import Conversation
from grokview.store.model.progress import Progress
from grokview.store.model.ranges import prompt_range
from grokview.store.model.session import Session
from grokview.widgets.bars import Hint, Panel
from grokview.widgets.pane import Pane
from grokview.widgets.rows import RowList

_NO_LIST_IS_COMPLETE = "No list is complete: read the file before you share it."


class ExportScreen(BaseScreen[Path | None]):
    """Its result is where the export went."""

    CSS_PATH = "screen.tcss"
    WHERE = Where.EXPORT

    def __init__(self, context: Context, sessions: list[Session]) -> None:
        super().__init__(context)
        self._sessions = sessions
        self._conversations: list[Conversation] = []
        self._redactor: Redactor | None = None  # until the sessions have been searched
        self._searched = asyncio.Event()
        self._masks = True
        self._extent = Extent()
        self.secrets: RowList[Secret] = RowList(self._paint_secret, "secrets")
        self.secrets.when_empty = self._paint_no_secrets

    def compose(self) -> ComposeResult:
        yield Pane(Panel(self._paint_choices, "options"), self._heading, "choices")
        found = Pane(self.secrets, "Found", "found", remark=self._tally, footnote=self._caveat)
        found.is_in_focus = True
        yield found
        yield Pane(Panel(self._paint_context, "context"), self._place, "where")
        yield self.key_bar

    def handlers(self) -> Handlers:
        return {
            **super().handlers(),
            **movement(self.secrets, self.secrets.move),
            Action.EXPORT_MARKDOWN: partial(self._ask_where, "md"),
            Action.EXPORT_HTML: partial(self._ask_where, "html"),
            Action.LEAVE: self._toggle_secret,
            Action.REDACT: self._toggle_masking,
            Action.BRIEF: self._toggle_brief,
            Action.EXPORT_RANGE: self._ask_for_range,
            Action.QUIT: self.go_back,
        }

    def hints(self) -> Sequence[Hint]:
        hint = self.keymap.hint
        return [
            hint("save as Markdown", Action.EXPORT_MARKDOWN),
            hint("as HTML", Action.EXPORT_HTML),
            hint("mask or not", Action.LEAVE),
            hint("cancel", Action.BACK),
            hint("help", Action.HELP),
        ]

    def on_mount(self) -> None:
        self.attempt(self._search)

    async def _search(self) -> None:
        def read(progress: Progress) -> list[Conversation]:
            return [self.store.conversation(each, progress=progress) for each in self._sessions]

        with self.closing_on_failure():
            self._conversations = await self.jobs.in_thread("Reading", read)
            search = partial(redactor_for, self.store, self._conversations)
            self._redactor = await self.jobs.in_thread("Looking for secrets", search)
        self.secrets.show(self._redactor.secrets, 0)
        self._searched.set()
        self.redraw()

    # Choosing

    def on_row_list_moved(self) -> None:
        self.redraw()

    def on_row_list_activated(self) -> None:
        self._toggle_secret()

    def _toggle_secret(self) -> None:
        if self._redactor is None or self.secrets.selected is None:
            self.tell("There is no secret to choose.")
        elif not self._masks:
            self.tell(f"Masking is off. {self.keymap.name(Action.REDACT)} turns it on.")
        else:
            self._redactor.left_visible ^= {self.secrets.selected}
            self.redraw()

    def _toggle_masking(self) -> None:
        self._masks = not self._masks
        self.redraw()

    def _toggle_brief(self) -> None:
        self._extent = self._extent._replace(brief=not self._extent.brief)
        self.redraw()

    def _ask_for_range(self) -> None:
        note = "A prompt's number, like 3, or a range, like 3..5. Nothing means all."
        dialog = LineDialog(self.context, "Prompts to export", note, "", "choose")
        self._ask(dialog, self._set_range)

    def _ask(
        self,
        dialog: LineDialog,
        then: Callable[[str], Coroutine[None, None, None]],
        group: str = "",
    ) -> None:
        def go_on(typed: str | None) -> None:
            if typed is not None:
                self.attempt(partial(then, typed), group)

        self.app.push_screen(dialog, go_on)

    async def _set_range(self, typed: str) -> None:
        prompts = prompt_range(typed) if typed.strip() else None
        await self._searched.wait()
        for conversation in self._conversations:
            check_extent(conversation, Extent(prompts))
        self._extent = self._extent._replace(prompts=prompts)
        self.redraw()

    # Saving

    def _ask_where(self, file_format: ExportFormat) -> None:
        """Open the dialog at once: a path that is typed ahead must not turn masking off."""
        dialog = place_dialog(self.context, len(self._sessions))
        self._ask(dialog, partial(self._save, file_format=file_format), "save")

    async def _save(self, typed: str, file_format: ExportFormat) -> None:
        await self._searched.wait()
        redactor = self._redactor if self._masks else None
        export = Export(self._conversations, file_format, self._extent, redactor)
        if path := await save(self, export, typed):
            self.dismiss(path)

    # Painting

    def _is_masked(self, secret: Secret) -> bool:
        return self._masks and bool(self._redactor and secret not in self._redactor.left_visible)

    def _heading(self, _palette: Palette) -> Line:
        if len(self._sessions) > 1:
            return [Segment(f"Export {len(self._sessions)} sessions")]
        return [Segment(f"Export · {safe_line(self._sessions[0].title)}")]

    def _paint_choices(self, palette: Palette, _width: int, _height: int) -> list[Line]:
        masking = Segment("masked", palette.good)
        if not self._masks:
            masking = Segment("NOT masked", palette.bad + palette.bold)
        holds = "prompts and replies only" if self._extent.brief else "everything"
        prompts = "all"
        if self._extent.prompts:
            first, last = self._extent.prompts
            prompts = f"#{first}" if first == last else f"#{first} to #{last}"
        choices = [
            (Action.REDACT, "Secrets", masking),
            (Action.BRIEF, "Holds", Segment(holds)),
            (Action.EXPORT_RANGE, "Prompts", Segment(prompts)),
        ]
        return [
            [
                Segment(f" {self.keymap.name(action)} ", palette.accent + palette.bold),
                Segment(f"{label:<9}", palette.muted),
                value,
            ]
            for action, label, value in choices
        ]

    def _tally(self, palette: Palette) -> Line:
        if self._redactor is None:
            return []
        masked = sum(map(self._is_masked, self.secrets.rows))
        return [Segment(f"{masked} of {len(self.secrets.rows)} masked", palette.muted)]

    def _caveat(self, palette: Palette) -> Line:
        return [Segment(_NO_LIST_IS_COMPLETE, palette.caution)]

    def _paint_secret(self, secret: Secret, palette: Palette, width: int) -> list[Line]:
        return [secret_line(secret, self._is_masked(secret), palette, width)]

    def _paint_no_secrets(self, palette: Palette, _width: int) -> list[Line]:
        text = "Looking for secrets…" if self._redactor is None else "No secret was found."
        return [[Segment(f" {text}", palette.muted)]]

    def _place(self, _palette: Palette) -> Line:
        secret = self.secrets.selected
        if secret is None or self._redactor is None or not secret.place:
            return [Segment("In the export")]
        return [Segment(f"First seen in: {safe_line(self._redactor.masked(secret.place))}")]

    def _paint_context(self, palette: Palette, width: int, _height: int) -> list[Line]:
        secret = self.secrets.selected
        if secret is None or self._redactor is None:
            return []
        line = self._redactor.masked(secret.line) if self._masks else secret.line
        return indented(context_lines(secret, line, palette, width - 2), [Segment(" ")])
