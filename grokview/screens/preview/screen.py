"""What every preview has: remarks, the plan's files, a diff, and a way to apply the plan."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import ClassVar, NamedTuple

from rich.segment import Segment
from textual.app import ComposeResult
from textual.containers import Container

from grokview.render.changes import ChoiceKeys
from grokview.render.lines import Line, Piece, indented
from grokview.render.palette import Palette
from grokview.screens.base import WIDE, BaseScreen, Context, Handlers
from grokview.screens.dialog.screen import Dialog
from grokview.screens.jobs import start_worker
from grokview.screens.keymap import Action
from grokview.screens.movement import movement
from grokview.screens.preview.files import FileList
from grokview.store.model.changes import Choice, FileChange, OtherChange
from grokview.store.model.errors import StalePlanError
from grokview.store.model.progress import Progress
from grokview.widgets.bars import Header, Panel
from grokview.widgets.pager import Pager

_FEWEST_REMARK_ROWS = 4  # that a small screen still has room for
_FEWEST_OTHER_ROWS = 9  # for the bars, some files and the start of a diff
_AFTERWORD_ROWS = 2  # its first line, and the one that says where the rest is
_BAR_ROWS = 3  # the header, the tally and the key bar


class Applied:
    """The result of a preview whose plan was applied."""


class ForkInstead(NamedTuple):
    """The result of a preview in which the user asked for a fork."""

    before: int | None = None
    branch: int | None = None
    worktree: bool = False


class PreviewScreen(BaseScreen[Applied | ForkInstead | None]):
    CSS_PATH = Path(__file__).with_name("screen.tcss")  # for subclasses in other folders too
    UNDOING: ClassVar[bool] = False

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.is_busy = False  # writing, or making a new plan
        self.is_writing = False
        self.files = FileList(self.why_no_files)
        self._diff = Pager(lambda _palette: [], "diff")
        self._remarks = Panel(self._paint_remarks, "remarks")

    def header_line(self, palette: Palette, width: int) -> Line:
        raise NotImplementedError

    def remarks(self, palette: Palette, in_full: bool) -> list[Piece]:
        """Return what the plan does and what to beware of, to stand above the files."""
        raise NotImplementedError

    def afterword(self, palette: Palette, in_full: bool) -> list[Piece]:
        """Return what follows the remarks, as far as there is room."""
        return []

    def why_no_files(self) -> str:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield Header(lambda palette, width, _height: [self.header_line(palette, width)], "header")
        yield self._remarks
        with Container(id="body"):
            yield Panel(self.files.paint_tally, "tally")
            yield self.files
            yield self._diff
        yield self.key_bar

    def handlers(self) -> Handlers:
        return {
            **super().handlers(),
            **movement(self.files, self.files.move),
            Action.PAGE_DOWN: partial(self._diff.turn_page, 1),
            Action.PAGE_UP: partial(self._diff.turn_page, -1),
            Action.DETAILS: self._show_remarks_in_full,
            Action.QUIT: self.go_back,
        }

    def on_resize(self) -> None:
        self._share_out_rows()

    def on_row_list_moved(self) -> None:
        self.show_choice()

    def show_files(
        self,
        files: Sequence[FileChange],
        choices: dict[str, Choice],
        others: Sequence[OtherChange] = (),
    ) -> None:
        self.files.show_files(files, others, choices)
        self._share_out_rows()
        self.show_choice()
        start_worker(self, self.files.prepare_diffs, "diffs", exclusive=True)

    def show_choice(self) -> None:
        """Show what the selected file's choice would write."""
        name = self.keymap.name
        keys = ChoiceKeys(
            merge=name(Action.MERGE), overwrite=name(Action.OVERWRITE), undo=name(Action.UNDO)
        )
        self._diff.show(self.files.explanation(self.UNDOING, keys, self._diff.is_wide))
        self.redraw()

    def _share_out_rows(self) -> None:
        """Give the remarks up to half the rows. When narrow, a third, and the files a quarter.

        Warnings that need more take it from the files and the diff.
        """
        width, height = self.app.size
        palette = self._remarks.palette
        share = height // 2 if width >= WIDE else height // 3
        needed = len(_drawn(self.remarks(palette, in_full=False), width)) + _AFTERWORD_ROWS
        room = max(_FEWEST_REMARK_ROWS, share, min(needed, height - _FEWEST_OTHER_ROWS))
        rows = min(room, len(_drawn(self._all_remarks(palette, in_full=False), width)))
        self._remarks.styles.height = rows
        if width >= WIDE:
            self.files.styles.height = "1fr"
        else:
            most = min(height // 4, (height - rows - _BAR_ROWS) // 2)
            self.files.styles.height = max(1, min(len(self.files.rows), most))

    def _all_remarks(self, palette: Palette, in_full: bool) -> list[Piece]:
        return self.remarks(palette, in_full) + self.afterword(palette, in_full)

    def _paint_remarks(self, palette: Palette, width: int, height: int) -> list[Line]:
        lines = _drawn(self._all_remarks(palette, in_full=False), width)
        if len(lines) <= height:
            return lines
        more = f" … {self.keymap.name(Action.DETAILS)} shows the rest"
        return [*lines[: height - 1], [Segment(more, palette.caution)]]

    def _show_remarks_in_full(self) -> None:
        content = partial(self._all_remarks, in_full=True)
        self.app.push_screen(Dialog(self.context, "In full", content))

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


def _drawn(pieces: list[Piece], width: int) -> list[Line]:
    lines = []
    for piece in pieces:
        lines += piece.draw(width - 2)  # a column of margin on each side
    return indented(lines, [Segment(" ")])
