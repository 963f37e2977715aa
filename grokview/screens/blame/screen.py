"""A file with the writer of each line, above the prompt that wrote the cursor's."""

import os
from collections.abc import Sequence
from functools import partial

from rich.segment import Segment
from textual.app import ComposeResult

from grokview.render import phrases
from grokview.render.blame import BlameView
from grokview.render.blame_text import number_label
from grokview.render.lines import Line, Piece, chunks, wrap_text
from grokview.render.palette import Palette
from grokview.render.safe import safe, safe_line
from grokview.screens.base import AnyScreen, BaseScreen, Context, Handlers
from grokview.screens.blame.prompts import PromptTexts
from grokview.screens.keymap import Action, Where
from grokview.screens.movement import movement, pane_movement
from grokview.screens.places import Spot
from grokview.screens.terminal import edit_file
from grokview.store.model.blame import BlamedLine, Writer
from grokview.store.model.progress import Progress
from grokview.widgets.bars import Hint, Panel
from grokview.widgets.pager import Pager
from grokview.widgets.pane import Pane, Panes
from grokview.widgets.rows import RowList

_PIECE_CHARACTERS = 2000
_NO_WRITER = (
    "No record shows that an agent wrote this line. It may be yours, be older than the sessions, "
    "or come from a command that ran without checkpoints."
)


async def read_view(screen: AnyScreen, path: str, line: int) -> BlameView:
    def read(progress: Progress) -> BlameView:
        view = BlameView(screen.store.blame_with_warnings(path, progress=progress))
        view.prepare(line - 1)
        return view

    return await screen.jobs.in_thread("Reading sessions", read)


class BlameScreen(BaseScreen[None]):
    CSS_PATH = "screen.tcss"
    WHERE = Where.BLAME

    def __init__(self, context: Context, view: BlameView, line: int) -> None:
        super().__init__(context)
        self._view = view
        self._first_line = line
        self._prompts = PromptTexts(self.store)
        self._shown_text: str | None = None
        self._has_left = False  # for a screen on which the file or the sessions can be changed
        self.lines: RowList[BlamedLine] = RowList(self._paint_line, "lines")
        self.lines.when_empty = lambda palette, _: [[Segment(" The file is empty.", palette.muted)]]
        self._prompt = Pager(lambda _palette: _pieces(""), "text")
        self._caveat = Panel(self._paint_caveat, "caveat")
        self._file_pane = Pane(self.lines, self._file_title, "file", remark=self._file_remark)
        self._prompt_pane = Pane(self._prompt, self._prompt_title, "prompt", remark=self._when)
        self._panes = Panes(self._file_pane, self._prompt_pane, on_change=self.redraw)

    def compose(self) -> ComposeResult:
        yield self._file_pane
        yield self._prompt_pane
        yield self._caveat
        yield self.key_bar

    def on_mount(self) -> None:
        self._show(self._view, self._first_line)
        self.call_after_refresh(self._centre)

    def _show(self, view: BlameView, line: int) -> None:
        self._view = view
        self._caveat.display = bool(view.blame.warnings)
        self.lines.show(view.blame.lines, line - 1)
        self._show_prompt()
        self.redraw()

    def _centre(self) -> None:
        cursor = self.lines.cursor
        self.lines.select(0)
        self.lines.select(cursor + self.lines.page // 2)
        self.lines.select(cursor)

    # Keys

    def handlers(self) -> Handlers:
        if self._panes.focused is self._file_pane:
            moves = movement(self.lines, self.lines.move) | pane_movement(self._panes, self.lines)
        else:
            moves = movement(self._prompt, self._prompt.scroll_rows)
            moves |= pane_movement(self._panes, self._prompt)
        return {
            **super().handlers(),
            **moves,
            Action.OPEN: self._open_turn,
            Action.CHANGES: self._open_changes,
            Action.PREVIOUS_PROMPT: partial(self._go_to_run, -1),
            Action.NEXT_PROMPT: partial(self._go_to_run, 1),
            Action.EDIT: partial(self.attempt, self._edit),
        }

    def hints(self) -> Sequence[Hint]:
        hint = self.keymap.hint
        return [
            hint("prompt", Action.PREVIOUS_PROMPT, Action.NEXT_PROMPT),
            hint("go to turn", Action.OPEN),
            hint("changes", Action.CHANGES),
            hint("edit", Action.EDIT),
            hint("back", Action.BACK),
            hint("help", Action.HELP),
        ]

    @property
    def _writer(self) -> Writer | None:
        return self.lines.selected.writer if self.lines.selected else None

    def on_row_list_moved(self) -> None:
        self._show_prompt()

    def on_row_list_activated(self) -> None:
        self._open_turn()

    def _go_to_run(self, direction: int) -> None:
        place = self._view.run_from(self.lines.cursor, direction)
        if place is None:
            self.tell(f"No other prompt wrote a line {'below' if direction > 0 else 'above'}.")
        else:
            self.lines.move(place - self.lines.cursor)

    def _writer_to_open(self) -> Writer | None:
        """Return the writer of the cursor's line if its turn can be opened; else say why not."""
        writer = self._writer
        if writer is None:
            problem = "No agent is known to have written this line, so it has no turn."
        elif writer.prompt_index is None and writer.position is None:
            problem = "The turn was abandoned in a session that has since been deleted."
        elif not os.path.exists(writer.session.path):
            problem = "The session has been deleted."
        else:
            return writer
        self.tell(problem, "warning")
        return None

    def _open_turn(self) -> None:
        if writer := self._writer_to_open():
            self._has_left = True
            spot = Spot(
                writer.session, writer.prompt_index, writer.call_id, position=writer.position
            )
            self.context.navigator.open_timeline(spot)

    def _open_changes(self) -> None:
        writer = self._writer_to_open()
        if writer is None:
            return
        if writer.abandoned:
            key = self.keymap.name(Action.OPEN)
            self.tell(f"The turn was abandoned. {key} shows it, with its edits.", "warning")
            return
        self._has_left = True
        name = os.path.relpath(self._view.blame.path, os.path.realpath(writer.session.cwd))
        spot = Spot(writer.session, writer.prompt_index, writer.call_id, path=name)
        self.context.navigator.open_changes(spot)

    async def _edit(self) -> None:
        edit_file(self, self._view.blame.path, self.lines.cursor + 1)
        await self._read_again()

    def on_screen_resume(self) -> None:
        if self._has_left:
            self._has_left = False
            self.attempt(self._read_again, "blame")

    async def _read_again(self) -> None:
        view = await read_view(self, self._view.blame.path, self.lines.cursor + 1)
        if view.blame != self._view.blame:
            self._prompts = PromptTexts(self.store)
            self._show(view, self.lines.cursor + 1)

    # Painting

    def _show_prompt(self) -> None:
        writer = self._writer
        without_writer = _NO_WRITER if self.lines.selected else ""
        text = self._prompts.known(writer) if writer else without_writer
        if writer and text is None:
            self.attempt(partial(self._read_prompt, writer), "prompt")
        if text != self._shown_text:
            self._shown_text = text
            self._prompt.show(lambda _palette: _pieces(text or ""))
        self._prompt_pane.redraw()

    async def _read_prompt(self, writer: Writer) -> None:
        await self.jobs.in_thread("Reading the prompt", partial(self._prompts.read, writer))
        self._show_prompt()

    def _paint_line(self, line: BlamedLine, palette: Palette, width: int) -> list[Line]:
        is_top = line is self.lines.visible_rows()[0]
        return [self._view.row(line, is_top, palette, width)]

    def _file_title(self, _palette: Palette) -> Line:
        path = self._view.blame.path
        root = os.path.realpath(self.store.project.root)
        return [Segment(f"Blame · {safe_line(phrases.short_path(path.removeprefix(f'{root}/')))}")]

    def _file_remark(self, palette: Palette) -> Line:
        view = self._view
        lines = f"{view.written_count:,} of {phrases.count(len(view.blame.lines), 'line')}"
        prompts = phrases.count(view.prompt_count, "prompt")
        return [Segment(f"{lines} by {prompts}", palette.muted)]

    def _prompt_title(self, _palette: Palette) -> Line:
        if writer := self._writer:
            return [Segment(f"{safe_line(writer.session.title)} · {number_label(writer)}")]
        return [Segment("No prompt")]

    def _when(self, palette: Palette) -> Line:
        writer = self._writer
        return [Segment(phrases.date_time(writer.time), palette.muted)] if writer else []

    def _paint_caveat(self, palette: Palette, _width: int, _height: int) -> list[Line]:
        warnings = self._view.blame.warnings
        count = f"{len(warnings)} warnings: " if len(warnings) > 1 else ""
        return [[Segment(f" {count}{safe_line(' '.join(warnings))}", palette.caution)]]


def _pieces(text: str) -> list[Piece]:
    parts = (safe(part).removesuffix("\n") for part in chunks(text, _PIECE_CHARACTERS, "\n", " "))
    return [Piece(part, partial(wrap_text, part)) for part in parts]
