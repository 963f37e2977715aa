"""The list of a plan's files, with the choice for each, and the diff that it would write."""

import asyncio
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.segment import Segment

from grokview.render.changes import (
    ChoiceKeys,
    change_diff,
    change_pieces,
    file_line,
    other_line,
    other_pieces,
)
from grokview.render.diffs.files import prepare
from grokview.render.lines import Line, fit, wrap_text
from grokview.render.palette import Palette
from grokview.store.model.changes import Choice, FileChange, OtherChange
from grokview.store.model.diffs import FileDiff
from grokview.widgets.pager import Content
from grokview.widgets.rows import RowList

_LARGEST_TALLIED = 200_000  # bytes; a larger file is compared only when it is selected
_LARGEST_PREPARED = 2_000_000
_MOST_PREPARED = 40  # files


class Heading(NamedTuple):
    text: str


FileRow = FileChange | OtherChange | Heading


class FileList(RowList[FileRow]):
    def __init__(self, why_empty: Callable[[], str]) -> None:
        super().__init__(self._paint_file, "files")
        self.is_heading = lambda row: isinstance(row, Heading)
        self.when_empty = lambda palette, width: wrap_text(f" {why_empty()}", width, palette.muted)
        self.choices: dict[str, Choice] = {}  # by path
        self._diffs: dict[tuple[str, Choice], FileDiff] = {}

    @property
    def selected_file(self) -> FileChange | OtherChange | None:
        row = self.selected
        return None if isinstance(row, Heading) else row

    def show_files(
        self, files: Sequence[FileChange], others: Sequence[OtherChange], choices: dict[str, Choice]
    ) -> None:
        """Replace the rows. The cursor stays on its file, if that is still listed."""
        selected = self.selected_file
        self.choices = choices
        self._diffs = {}
        rows: list[FileRow] = list(files)
        if others:
            rows += [Heading("Also changed since, by a command or by hand"), *others]
        cursor = 0
        for number, row in enumerate(rows):
            if selected and not isinstance(row, Heading) and row.path == selected.path:
                cursor = number
                break
        self.show(rows, cursor)

    def explanation(self, undoing: bool, keys: ChoiceKeys, is_wide: Callable[[], bool]) -> Content:
        """Return what the diff pane shows for the selected file."""
        file = self.selected_file
        if file is None:
            return lambda _palette: []
        choice = self.choices[file.path]
        if isinstance(file, OtherChange):
            return lambda palette: other_pieces(file, choice, keys, palette, is_wide())
        diff = self._diff_of(file)
        return lambda palette: change_pieces(file, choice, diff, undoing, keys, palette, is_wide())

    async def prepare_diffs(self) -> None:
        """Compare the first files and load their lexers, so that moving to one holds no key."""
        for row in self.rows[:_MOST_PREPARED]:
            if isinstance(row, FileChange) and _is_under(row, _LARGEST_PREPARED):
                await asyncio.to_thread(prepare, self._diff_of(row))

    def paint_tally(self, palette: Palette, width: int, _height: int) -> list[Line]:
        """Return the rule above the list, which counts each kind of file."""
        files = [row for row in self.rows if isinstance(row, FileChange)]
        conflicts = [file for file in files if file.reason]
        others = [row for row in self.rows if isinstance(row, OtherChange)]
        warning = palette.caution + palette.bold
        line = [Segment("─ ", palette.faint)] if self.rows else []
        if conflicts:
            line.append(Segment(f"Conflicts ({len(conflicts)}) ", warning))
        if files:
            line.append(Segment(f"Clean ({len(files) - len(conflicts)}) ", palette.good))
        if others:
            line.append(Segment(f"Also changed since ({len(others):,}) ", warning))
        line.append(Segment("─" * width, palette.faint))
        return [Segment.adjust_line_length(line, width)]

    def _diff_of(self, file: FileChange) -> FileDiff:
        choice = self.choices[file.path]
        if (file.path, choice) not in self._diffs:
            self._diffs[file.path, choice] = change_diff(file, choice)
        return self._diffs[file.path, choice]

    def _paint_file(self, row: FileRow, palette: Palette, width: int) -> list[Line]:
        if isinstance(row, Heading):
            return [fit([Segment(row.text, palette.caution + palette.bold)], width)]
        choice = self.choices[row.path]
        if isinstance(row, OtherChange):
            return [other_line(row, choice, palette, width)]
        is_small = _is_under(row, _LARGEST_TALLIED)
        diff = self._diff_of(row) if is_small and not row.reason else None
        return [file_line(row, choice, diff, palette, width)]


def _is_under(file: FileChange, size: int) -> bool:
    return all(len(content or b"") < size for content in file.outcomes.values())
