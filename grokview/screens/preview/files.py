"""The list of a plan's files, with the choice for each, and the diff that it would write."""

import asyncio
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.segment import Segment

from grokview.render.changes import (
    ChoiceKeys,
    Explanation,
    change_diff,
    explain_change,
    explain_other,
    other_diff,
)
from grokview.render.diffs.files import prepare
from grokview.render.lines import Line, fit, width_of, wrap_text
from grokview.render.palette import Palette
from grokview.render.plan_rows import FileRow, file_row, other_row
from grokview.store.model.changes import Choice, FileChange, OtherChange
from grokview.store.model.diffs import FileDiff
from grokview.widgets.rows import RowList

_LARGEST_TALLIED = 200_000  # bytes; a larger file is compared only when it is selected
_LARGEST_PREPARED = 2_000_000
_MOST_PREPARED = 40  # files
_MOST_MEASURED = 12
_ROWS_AROUND_A_HUNK = 7
_ROWS_OF_EXPLANATION = 4
_MARGINS = 2  # the cursor's bar and the scrollbar
_STAT_CELLS = 12
_TITLE_CELLS = 12


class Heading(NamedTuple):
    text: str


Row = FileChange | OtherChange | Heading


class FileList(RowList[Row]):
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
        rows: list[Row] = list(files)
        if others:
            rows += [Heading("Also changed since, by a command or by hand"), *others]
        cursor = 0
        for number, row in enumerate(rows):
            if selected and not isinstance(row, Heading) and row.path == selected.path:
                cursor = number
                break
        self.show(rows, cursor)

    def explanation(self, undoing: bool, keys: ChoiceKeys, palette: Palette) -> Explanation:
        """Return what the selected file's choice does, and why."""
        file = self.selected_file
        if file is None:
            return Explanation([])
        choice = self.choices[file.path]
        if isinstance(file, OtherChange):
            return explain_other(file, choice, keys, palette)
        return explain_change(file, choice, undoing, keys, palette)

    def diff_to_show(self, file: FileChange | OtherChange) -> FileDiff | str:
        return other_diff(file) if isinstance(file, OtherChange) else self._diff_of(file)

    def columns_needed(self) -> int:
        """Return the width at which no row and no count in the title is cut."""
        palette = self.palette
        widths = [width_of(self.tally(palette)) + _TITLE_CELLS]
        for row in self.rows:
            if isinstance(row, Heading):
                widths.append(len(row.text) + _MARGINS)
                continue
            parts = self._parts(row, None, palette)
            widths.append(parts.width + _MARGINS + (0 if parts.detail else _STAT_CELLS))
        return max(widths)

    def longest_command(self) -> int:
        files = [row for row in self.rows if isinstance(row, FileChange) and row.commands]
        return max((len(f"  $ {file.commands[-1]}") for file in files), default=0)

    def diff_rows_needed(self, height: int) -> int:
        """Return about how tall the first diff is. Later ones may ask for a quarter of the rows."""
        files = [row for row in self.rows[:_MOST_MEASURED] if not isinstance(row, Heading)]
        if not files:
            return 0
        needs = [self._diff_rows(file, height) for file in files]
        return max(needs[0], min(max(needs), height // 4))

    def _diff_rows(self, file: FileChange | OtherChange, height: int) -> int:
        if isinstance(file, OtherChange) or not _is_under(file, _LARGEST_TALLIED):
            return max(1, height // 2)  # it would take too long to find out
        diff = self._diff_of(file)
        whole = len((diff.before.data or b"").splitlines()) + diff.added
        shown = min(whole, diff.added + diff.removed + _ROWS_AROUND_A_HUNK * len(diff.hunks))
        return _ROWS_OF_EXPLANATION + max(1, shown)

    async def prepare_diffs(self) -> None:
        """Compare the first files and load their lexers, so that moving to one holds no key."""
        for row in self.rows[:_MOST_PREPARED]:
            if isinstance(row, FileChange) and _is_under(row, _LARGEST_PREPARED):
                await asyncio.to_thread(prepare, self._diff_of(row))

    def tally(self, palette: Palette) -> Line:
        """Return the count of each kind of file."""
        files = [row for row in self.rows if isinstance(row, FileChange)]
        conflicts = [file for file in files if file.reason]
        others = [row for row in self.rows if isinstance(row, OtherChange)]
        warning = palette.caution + palette.bold
        counts = [
            ("Conflicts", len(conflicts), warning),
            ("Clean", len(files) - len(conflicts), palette.good),
            ("Also changed since", len(others), warning),
        ]
        line = []
        for name, count, style in counts:
            if count:
                line += [Segment(" "), Segment(f"{name} ({count:,})", style)]
        return line[1:]

    def position(self, palette: Palette) -> Line:
        """Return which file the cursor is on, if they are not all in view."""
        if len(self.rows) <= self.page:
            return []
        is_file = [not isinstance(row, Heading) for row in self.rows]
        number = sum(is_file[: self.cursor + 1])
        return [Segment(f"{number:,} of {sum(is_file):,}", palette.muted)]

    def _diff_of(self, file: FileChange) -> FileDiff:
        choice = self.choices[file.path]
        if (file.path, choice) not in self._diffs:
            self._diffs[file.path, choice] = change_diff(file, choice)
        return self._diffs[file.path, choice]

    def _paint_file(self, row: Row, palette: Palette, width: int) -> list[Line]:
        if isinstance(row, Heading):
            return [fit([Segment(row.text, palette.caution + palette.bold)], width)]
        diff = None
        if isinstance(row, FileChange) and not row.reason and _is_under(row, _LARGEST_TALLIED):
            diff = self._diff_of(row)
        return [self._parts(row, diff, palette).line(palette, width)]

    def _parts(
        self, file: FileChange | OtherChange, diff: FileDiff | None, palette: Palette
    ) -> FileRow:
        choice = self.choices[file.path]
        if isinstance(file, OtherChange):
            return other_row(file, choice, palette)
        return file_row(file, choice, diff, palette)


def _is_under(file: FileChange, size: int) -> bool:
    return all(len(content or b"") < size for content in file.outcomes.values())
