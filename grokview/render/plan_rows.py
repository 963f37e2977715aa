"""A file of a plan, as a row in a preview."""

from typing import NamedTuple

from rich.segment import Segment

from grokview.render.diffs.files import file_stat, path_within
from grokview.render.lines import Line, fit, spread, width_of
from grokview.render.palette import Palette
from grokview.render.safe import safe_line, safe_path
from grokview.render.wording import BRIEF_REASONS, what_happened
from grokview.store.model.changes import Choice, FileChange, OtherChange
from grokview.store.model.diffs import FileDiff

_ROW_WORDS: dict[Choice, str] = {"keep": "leave as is", "earlier": "put back"}
_ACTION_WIDTH = 11
_SHORTEST_PATH = 8
_GAP = 2  # cells
_SHORTEST_COMMAND = 8  # cells; with fewer, only the diff names it
_LONGEST_COMMAND = 300


class FileRow(NamedTuple):
    """The parts of a file's row. The path is the last to give way, and the command the first."""

    mark: Segment
    path: str
    command: str
    detail: Line
    action: Segment

    @property
    def width(self) -> int:
        """The cells that it needs, without its command."""
        cells = width_of([self.mark, Segment(self.path)]) + _GAP + _ACTION_WIDTH
        return cells + width_of(self.detail) + _GAP if self.detail else cells

    def line(self, palette: Palette, width: int) -> Line:
        right = [Segment(" "), Segment(self.action.text.ljust(_ACTION_WIDTH), self.action.style)]
        if self.detail and self.width <= width:
            right = [Segment(" "), *self.detail, Segment(" "), *right]
        room = max(_SHORTEST_PATH, width - width_of([self.mark, *right]) - 1)
        left = [self.mark, Segment(path_within(self.path, room))]
        spare = width - self.width - _GAP
        if self.command and spare >= _SHORTEST_COMMAND:
            left += [Segment("  "), *fit([Segment(f"$ {self.command}", palette.muted)], spare)]
        return spread(left, right, width)


def file_row(file: FileChange, choice: Choice, diff: FileDiff | None, palette: Palette) -> FileRow:
    action = _ROW_WORDS.get(choice, file.action(choice))
    tone = {"leave as is": palette.muted, "overwrite": palette.bad}.get(action, palette.good)
    detail = file_stat(diff, palette) if diff and choice != "keep" else []
    mark = Segment("✓ ", palette.caution if file.changed_earlier else palette.good)
    if file.reason:
        detail = [Segment(BRIEF_REASONS[file.reason], palette.caution)]
        mark = Segment("! ", palette.caution)
    elif file.changed_earlier:
        detail = [Segment("a command ran first", palette.caution)]
    command = safe_line(file.commands[-1], _LONGEST_COMMAND) if file.commands else ""
    return FileRow(mark, safe_path(file.path), command, detail, Segment(action, tone))


def other_row(other: OtherChange, choice: Choice, palette: Palette) -> FileRow:
    action = Segment("leave as is", palette.muted)
    if choice != "keep":
        action = Segment("put back", palette.good)
    detail = [Segment(what_happened(other), palette.caution)]
    return FileRow(Segment("? ", palette.caution), safe_path(other.path), "", detail, action)
