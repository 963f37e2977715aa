"""What the previews of a rewind and of an undo share: remarks, the files, and a diff."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar, NamedTuple

from rich.segment import Segment
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container

from grokview.render.changes import change_pieces, change_rows, file_line, other_line, other_pieces
from grokview.render.diff import Row
from grokview.render.lines import Line, Piece, fit, indented, wrap_text
from grokview.render.palette import Palette
from grokview.screens.base import WIDE, BaseScreen, Context
from grokview.screens.keys import bind
from grokview.store.model.changes import Choice, FileChange, OtherChange
from grokview.store.model.progress import Progress
from grokview.widgets.bars import Header, Panel
from grokview.widgets.pager import Pager
from grokview.widgets.rows import RowList

_LARGEST_TALLIED = 200_000  # bytes; a larger file is compared only when it is selected


class Heading(NamedTuple):
    text: str


FileRow = FileChange | OtherChange | Heading


class Outcome(NamedTuple):
    """The plan was applied, or the user wants a fork instead."""

    fork: bool = False
    before: int | None = None
    branch: int | None = None


class PreviewScreen(BaseScreen[Outcome | None]):
    CSS_PATH = "preview.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("down,j", "move(1)", "Next file"),
        bind("up,k", "move(-1)", "Previous file"),
        bind("g,home", "jump(0)", "First file"),
        bind("G,end", "jump(1)", "Last file"),
        bind("pagedown", "page(1)", "Scroll the diff down"),
        bind("pageup", "page(-1)", "Scroll the diff up"),
        bind("i", "remarks", "Every prompt, command and warning in full"),
        bind("q", "back", "Cancel"),
    ]
    UNDOING: ClassVar[bool] = False

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.choices: dict[str, Choice] = {}
        self.busy = False  # writing, or making a new plan; keys wait for neither
        self.files: RowList[FileRow] = RowList(self._paint_file, "files")
        self.files.is_heading = lambda row: isinstance(row, Heading)
        self.files.when_empty = self._paint_no_files
        self._diff = Pager(lambda _palette: [], "diff")
        self._remarks = Panel(self._paint_remarks, "remarks")
        self._rows: dict[tuple[str, Choice], list[Row]] = {}

    def header_line(self, palette: Palette, width: int) -> Line:
        raise NotImplementedError

    def remarks(self, palette: Palette, in_full: bool) -> list[Piece]:
        raise NotImplementedError

    def no_files(self) -> str:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield Header(lambda palette, width, _: [self.header_line(palette, width)], "header")
        yield self._remarks
        with Container(id="body"):
            yield Panel(self._paint_tally, "tally")
            yield self.files
            yield self._diff
        yield self.key_bar

    @property
    def selected(self) -> FileChange | OtherChange | None:
        row = self.files.selected
        return None if isinstance(row, Heading) else row

    def show_files(
        self,
        files: Sequence[FileChange],
        choices: dict[str, Choice],
        others: Sequence[OtherChange] = (),
    ) -> None:
        selected_path = self.selected.path if self.selected else None
        self.choices = choices
        self._rows = {}
        rows: list[FileRow] = list(files)
        if others:
            rows += [Heading("Also changed since, by a command or by hand"), *others]
        same = (
            number
            for number, row in enumerate(rows)
            if not isinstance(row, Heading) and row.path == selected_path
        )
        self.files.show(rows, next(same, 0))
        self.on_resize()
        self.show_choice()

    def on_resize(self) -> None:
        width, height = self.app.size
        wanted = len(self._remark_lines(self._remarks.palette, width))
        self._remarks.styles.height = min(wanted, max(4, height // (3 if width < WIDE else 2)))
        self.files.styles.height = (
            max(1, min(len(self.files.rows), height // 4)) if width < WIDE else "1fr"
        )

    def show_choice(self) -> None:
        file = self.selected
        if file is None:
            self._diff.show(lambda _palette: [])
        elif isinstance(file, OtherChange):
            self._diff.show(partial(other_pieces, file, self.choices[file.path]))
        else:
            choice = self.choices[file.path]
            self._diff.show(
                partial(change_pieces, file, choice, self._diff_rows(file), self.UNDOING)
            )
        self.redraw()

    def _diff_rows(self, file: FileChange) -> list[Row]:
        key = file.path, self.choices[file.path]
        if key not in self._rows:
            self._rows[key] = change_rows(file, key[1])
        return self._rows[key]

    def _remark_lines(self, palette: Palette, width: int) -> list[Line]:
        lines = [line for piece in self.remarks(palette, False) for line in piece.draw(width - 2)]
        return indented(lines, [Segment(" ")])

    def _paint_remarks(self, palette: Palette, width: int, height: int) -> list[Line]:
        lines = self._remark_lines(palette, width)
        more = [Segment(" … i shows the rest", palette.caution)]
        return lines if len(lines) <= height else [*lines[: height - 1], more]

    def _paint_tally(self, palette: Palette, width: int, _height: int) -> list[Line]:
        files = [row for row in self.files.rows if isinstance(row, FileChange)]
        conflicts = sum(file.reason is not None for file in files)
        others = sum(isinstance(row, OtherChange) for row in self.files.rows)
        warning = palette.caution + palette.bold
        line = [Segment("─ ", palette.faint)] if self.files.rows else []
        if conflicts:
            line.append(Segment(f"Conflicts ({conflicts}) ", warning))
        if files:
            line.append(Segment(f"Clean ({len(files) - conflicts}) ", palette.good))
        if others:
            line.append(Segment(f"Also changed since ({others:,}) ", warning))
        return [Segment.adjust_line_length([*line, Segment("─" * width, palette.faint)], width)]

    def _paint_file(self, file: FileRow, palette: Palette, width: int) -> list[Line]:
        if isinstance(file, Heading):
            return [fit([Segment(file.text, palette.caution + palette.bold)], width)]
        if isinstance(file, OtherChange):
            return [other_line(file, self.choices[file.path], palette, width)]
        small = all(len(content or b"") < _LARGEST_TALLIED for content in file.outcomes.values())
        rows = self._diff_rows(file) if small and not file.reason else []
        return [file_line(file, self.choices[file.path], rows, palette, width)]

    def _paint_no_files(self, palette: Palette, width: int) -> list[Line]:
        return wrap_text(f" {self.no_files()}", width, palette.muted)

    def on_row_list_moved(self) -> None:
        self.show_choice()

    def action_move(self, rows: int) -> None:
        self.files.move(rows)

    def action_jump(self, share: float) -> None:
        self.files.jump_to_share(share)

    def action_page(self, pages: int) -> None:
        self._diff.turn_page(pages)

    def action_remarks(self) -> None:
        from grokview.screens.dialog import Dialog

        self.app.push_screen(Dialog(self.context, "In full", partial(self.remarks, in_full=True)))

    async def write(self, label: str, work: Callable[[Progress], list[str]]) -> list[str]:
        """It can be cancelled until the first file is replaced, but never left half-way."""
        self.add_class("writing")
        try:
            return await self.jobs.in_thread(label, work)
        finally:
            self.remove_class("writing")
            self.busy = False

    def action_back(self) -> None:
        if not self.has_class("writing"):
            self.dismiss(None)
