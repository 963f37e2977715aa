"""Shares a preview's space among its remarks, its files and its diff."""

from typing import Literal, NamedTuple

from textual.geometry import Region, Size

from grokview.widgets.pane_layout import FRAME

Part = Literal["remarks", "files", "diff"]

_NARROWEST_DIFF = 62  # beside the files
_FEWEST_DIFF_ROWS = 4  # for what the choice does, and the first change
_FEWEST_FILE_ROWS = 3


class Needs(NamedTuple):
    """What each part would take to show all that it has, less its frame."""

    urgent_rows: int  # of the remarks: the warnings, which come before all else
    remark_rows: int
    file_rows: int
    file_columns: int
    command_columns: int  # that the files' rows could use beyond those
    diff_rows: int  # 0 if there is no file


def arrange(size: Size, needs: Needs, focus: Part) -> dict[Part, Region]:
    """Return each part's place.

    The files lie beside the diff only if no path is cut for that, nor a command without need.
    """
    width, height = size
    if needs.diff_rows == 0:
        remarks = max(1 + FRAME, height - 1 - FRAME)
        remarks = min(remarks, needs.remark_rows + FRAME)
        return {
            "remarks": Region(0, 0, width, remarks),
            "files": Region(0, remarks, width, max(0, height - remarks)),
        }
    files_width = needs.file_columns + FRAME
    roomy_width = files_width + needs.command_columns
    most_beside_diff = width - _NARROWEST_DIFF
    all_rows = needs.remark_rows + needs.file_rows + needs.diff_rows + 3 * FRAME
    if files_width > most_beside_diff or (roomy_width > most_beside_diff and all_rows <= height):
        wanted: dict[Part, int] = {
            "remarks": needs.remark_rows,
            "files": needs.file_rows,
            "diff": needs.diff_rows,
        }
        rows = _shared(height, wanted, needs.urgent_rows, focus)
        return {
            "remarks": Region(0, 0, width, rows["remarks"]),
            "files": Region(0, rows["remarks"], width, rows["files"]),
            "diff": Region(0, rows["remarks"] + rows["files"], width, rows["diff"]),
        }
    files_width = min(roomy_width, most_beside_diff)
    wanted = {"remarks": needs.remark_rows, "diff": max(needs.diff_rows, needs.file_rows)}
    rows = _shared(height, wanted, needs.urgent_rows, focus)
    return {
        "remarks": Region(0, 0, width, rows["remarks"]),
        "files": Region(0, rows["remarks"], files_width, rows["diff"]),
        "diff": Region(files_width, rows["remarks"], width - files_width, rows["diff"]),
    }


def _shared(height: int, wanted: dict[Part, int], urgent_rows: int, focus: Part) -> dict[Part, int]:
    """Return the height of each of the parts that lie above one another, frames included."""
    rows = dict.fromkeys(wanted, 1)

    def spare() -> int:
        return max(0, height - sum(rows.values()) - FRAME * len(rows))

    def grow(part: Part, up_to: int) -> None:
        if part in rows:
            lacking = max(0, min(up_to, wanted[part]) - rows[part])
            rows[part] += min(lacking, spare())

    if focus == "remarks":
        grow("remarks", height)
    grow("diff", _FEWEST_DIFF_ROWS)
    grow("files", _FEWEST_FILE_ROWS)
    grow("remarks", urgent_rows)
    if focus == "diff":
        grow("diff", height)
    for level in range(height):  # the smallest part first, and the diff twice as fast
        grow("diff", 2 * level)
        grow("files", level)
        grow("remarks", level)
    rows["diff"] += spare()
    return {part: count + FRAME for part, count in rows.items()}
