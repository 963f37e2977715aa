"""What every preview has: remarks, the plan's files, a diff, and a way to apply the plan."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult

from grokview.render.changes import ChoiceKeys
from grokview.render.lines import Line, Piece
from grokview.render.palette import Palette
from grokview.render.pieces import BLANK, text_pieces
from grokview.render.safe import safe_path
from grokview.screens.base import BaseScreen, Context, Handlers
from grokview.screens.dialog.screen import Dialog
from grokview.screens.jobs import start_worker
from grokview.screens.keymap import Action
from grokview.screens.movement import movement, pane_movement
from grokview.screens.preview.choice_pane import ChoicePane
from grokview.screens.preview.files import FileList
from grokview.screens.preview.layout import Needs, Part, arrange
from grokview.screens.preview.remarks import Remarks, sections
from grokview.screens.preview.remarks_pane import RemarksPane
from grokview.store.model.changes import Choice, FileChange, OtherChange
from grokview.store.model.errors import StalePlanError
from grokview.store.model.progress import Progress
from grokview.widgets.bars import Header
from grokview.widgets.canvas import ScrollingCanvas, text_width
from grokview.widgets.pane import Pane, Panes
from grokview.widgets.pane_layout import FRAME, Board, place


class Applied:
    """The result of a preview whose plan was applied."""


class ForkInstead(NamedTuple):
    """The result of a preview in which the user asked for a fork."""

    before: int | None = None
    branch: int | None = None
    worktree: bool = False


class PreviewScreen(BaseScreen[Applied | ForkInstead | None]):
    UNDOING: ClassVar[bool] = False

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.is_busy = False  # writing, or making a new plan
        self.is_writing = False
        self.files = FileList(self.why_no_files)
        name = self.keymap.name
        self._remarks = RemarksPane(self._way_to_remarks, self.remarks_footnote())
        self._files_pane = Pane(
            self.files, "Files", "files-pane", self.files.tally, self.files_footnote
        )
        self._choice = ChoicePane(name(Action.DETAILS))
        self._parts: dict[Part, Pane] = {
            "files": self._files_pane,
            "diff": self._choice,
            "remarks": self._remarks,
        }
        self.panes = Panes(*self._parts.values(), on_change=self._lay_out)
        self._board = Board(*self._parts.values())
        self.files.report_move = self.show_choice

    def header_line(self, palette: Palette, width: int) -> Line:
        raise NotImplementedError

    def remarks(self) -> Remarks:
        """Return what the plan does and what to beware of, to stand above the files."""
        raise NotImplementedError

    def remarks_footnote(self) -> str:
        return ""

    def files_footnote(self, palette: Palette) -> Line:
        return self.files.position(palette)

    def why_no_files(self) -> str:
        raise NotImplementedError

    def _way_to_remarks(self) -> str:
        name = self.keymap.name
        step = Action.NEXT_PANE if self._choice.is_in_focus else Action.PREVIOUS_PANE
        return f"{name(step)} moves here, {name(Action.DETAILS)} shows it all"

    def compose(self) -> ComposeResult:
        yield Header(lambda palette, width, _height: [self.header_line(palette, width)], "header")
        yield self._board
        yield self.key_bar

    def handlers(self) -> Handlers:
        diff = self._choice.diff
        paged: ScrollingCanvas = diff
        if self._remarks.is_in_focus:
            paged = self._remarks.pager
            moving = movement(paged, paged.scroll_rows)
        elif self._choice.is_in_focus:
            moving = movement(diff, diff.move)
        else:
            moving = movement(self.files, self.files.move)
        has_pages_of_files = self._files_pane.is_in_focus and len(self.files.rows) > self.files.page
        return {
            **super().handlers(),
            **moving,
            **pane_movement(self.panes, self.files if has_pages_of_files else paged),
            Action.PAGE_DOWN: partial(paged.turn_page, 1),
            Action.PAGE_UP: partial(paged.turn_page, -1),
            Action.DETAILS: self._show_in_full,
            Action.QUIT: self.go_back,
        }

    def on_resize(self) -> None:
        self._lay_out()

    def show_files(
        self,
        files: Sequence[FileChange],
        choices: dict[str, Choice],
        others: Sequence[OtherChange] = (),
    ) -> None:
        self.files.show_files(files, others, choices)
        if not self.files.rows and self._choice.is_in_focus:
            self.panes.focus(self._files_pane)
        self._remarks.remarks = self.remarks()
        self._lay_out()
        self.show_choice()
        start_worker(self, self.files.prepare_diffs, "diffs", exclusive=True)

    def show_choice(self) -> None:
        """Show what the selected file's choice would write."""
        name = self.keymap.name
        keys = ChoiceKeys(
            merge=name(Action.MERGE), overwrite=name(Action.OVERWRITE), undo=name(Action.UNDO)
        )
        if file := self.files.selected_file:
            explanation = partial(self.files.explanation, self.UNDOING, keys)
            self._choice.show(file.path, explanation, self.files.diff_to_show(file))
        self.redraw()

    def redraw(self) -> None:
        remarks = self.remarks()  # a choice can change them, and so can turning checkpoints on
        if remarks != self._remarks.remarks:
            self._remarks.remarks = remarks
            self._lay_out()
        else:
            super().redraw()

    def _lay_out(self) -> None:
        size = self._board.whole().size
        heights = self._remarks.measure(text_width(size.width - FRAME), size.height)
        needs = Needs(
            urgent_rows=heights.urgent,
            remark_rows=heights.roomy,
            file_rows=len(self.files.rows),
            file_columns=self.files.columns_needed(),
            command_columns=self.files.longest_command(),
            diff_rows=self.files.diff_rows_needed(size.height),
        )
        focus = next(part for part, pane in self._parts.items() if pane.is_in_focus)
        regions = arrange(size, needs, focus)
        if heights.packed <= regions["remarks"].height - FRAME < heights.roomy:
            # They have to be packed, so the other panes may have the rows that this frees.
            regions = arrange(size, needs._replace(remark_rows=heights.packed), focus)
        self._choice.display = "diff" in regions
        for part, region in regions.items():
            place(self._parts[part], region)
        self._remarks.fill(heights, regions["remarks"].height - FRAME)
        if "diff" in regions:
            self._choice.fit_into(regions["diff"].width - FRAME, regions["diff"].height - FRAME)
        super().redraw()

    def _show_in_full(self) -> None:
        self.app.push_screen(Dialog(self.context, self.remarks().summary, self._in_full))

    def _in_full(self, palette: Palette) -> list[Piece]:
        pieces = sections(self.remarks(), palette, is_packed=False).pieces()
        if file := self.files.selected_file:
            pieces += [BLANK, *text_pieces(safe_path(file.path), palette.bold)]
            pieces += self._choice.explanation(palette).pieces(is_packed=False)
        return pieces

    async def write(self, label: str, apply: Callable[[Progress], list[str]]) -> list[str] | None:
        """Apply the plan, and return its notes. Return None if it is stale, and needs remaking.

        It can be cancelled until the first file is replaced, but is never left half-way.
        """
        self.is_writing = True
        try:
            return await self.jobs.in_thread(label, apply)
        except StalePlanError as error:
            self.tell(f"{error} This is the new preview.", "warning")
            return None
        finally:
            self.is_writing = False
            self.is_busy = False

    def go_back(self) -> None:
        if not self.is_writing:
            self.dismiss(None)
