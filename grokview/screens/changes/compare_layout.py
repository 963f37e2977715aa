"""Shares the compare screen's space among the two attempts, the files and the diff."""

from typing import NamedTuple

from textual.geometry import Region

from grokview.widgets.pane_layout import FRAME

_SHARE_OF_ATTEMPTS = 0.4  # of the rows, however many the diff could use
_NARROWEST_FILES = 28
_NARROWEST_DIFF = 50  # beside the files
_MOST_STACKED_FILES = 4  # rows, unless the diff leaves more


class Needs(NamedTuple):
    """What each part would take to show all that it has, less its frame."""

    attempt_rows: int
    file_rows: int
    file_columns: int
    diff_rows: int


class Arrangement(NamedTuple):
    first: Region
    second: Region
    files: Region
    diff: Region


def arrange(area: Region, needs: Needs) -> Arrangement:
    """Return each part's place. The files lie above the diff if a name would be cut beside it."""
    files_width = max(_NARROWEST_FILES, needs.file_columns + FRAME)
    is_stacked = files_width > max(_NARROWEST_FILES, area.width - _NARROWEST_DIFF)
    diff_height = needs.diff_rows + FRAME
    files_height = needs.file_rows + FRAME
    body_height = files_height + diff_height if is_stacked else max(files_height, diff_height)
    most = max(int(area.height * _SHARE_OF_ATTEMPTS), area.height - body_height)
    attempts, body = area.split_horizontal(min(needs.attempt_rows + FRAME, most))
    first, second = attempts.split_vertical(area.width // 2)
    if is_stacked:
        most = max(min(_MOST_STACKED_FILES + FRAME, body.height // 2), body.height - diff_height)
        return Arrangement(first, second, *body.split_horizontal(min(files_height, most)))
    return Arrangement(first, second, *body.split_vertical(files_width))
