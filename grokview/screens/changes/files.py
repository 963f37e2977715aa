"""The list of changed files: the agent's, then under a heading those that others changed."""

from collections.abc import Callable
from typing import NamedTuple

from rich.segment import Segment

from grokview.render.diffs.files import file_row, row_width
from grokview.render.lines import Line
from grokview.render.palette import Palette
from grokview.store.model.diffs import Changes, FileDiff
from grokview.widgets.rows import RowList

_MOST_MEASURED = 200
_MARGINS = 2  # the cursor's bar and the scrollbar


class FileRow(NamedTuple):
    file: FileDiff | None  # None for the heading
    is_by_others: bool = False


class ChangedFiles(RowList[FileRow]):
    def __init__(self) -> None:
        super().__init__(self._paint_row, "files")
        self.is_reverted: Callable[[FileDiff], bool] = lambda _file: False
        self.is_heading = lambda row: row.file is None

    @property
    def file(self) -> FileDiff | None:
        return self.selected.file if self.selected else None

    @property
    def is_by_others(self) -> bool:
        return self.selected is not None and self.selected.is_by_others

    def columns_needed(self) -> int:
        """Return the width at which no name is cut."""
        files = [row.file for row in self.rows[:_MOST_MEASURED] if row.file]
        return max((row_width(file, self.palette) + _MARGINS for file in files), default=0)

    def show_changes(self, changes: Changes, path: str) -> None:
        """List the files, with the cursor on `path` if it is among them."""
        rows = [FileRow(file) for file in changes.files]
        if changes.by_others:
            rows.append(FileRow(None, is_by_others=True))
            rows += [FileRow(file, is_by_others=True) for file in changes.by_others]
        self.when_empty = lambda palette, _width: [[Segment(" No files", palette.muted)]]
        was_by_others = self.is_by_others
        namesakes = [at for at, row in enumerate(rows) if row.file and row.file.path == path]
        namesakes.sort(key=lambda at: rows[at].is_by_others != was_by_others)
        self.show(rows, namesakes[0] if namesakes else 0)

    def show_nothing(self) -> None:
        """Stay blank, for as long as the files are being read."""
        self.when_empty = lambda _palette, _width: []
        self.show([], 0)

    def _paint_row(self, row: FileRow, palette: Palette, width: int) -> list[Line]:
        if row.file is None:
            return [[Segment("you or others, meanwhile", palette.colour("teal") + palette.italic)]]
        if not self.is_reverted(row.file):
            return [file_row(row.file, palette, width)]
        mark = Segment("↩ ", palette.colour("orange"))
        return [[mark, *file_row(row.file, palette, width - len(mark.text))]]
