"""A call's edits in the timeline."""

from grokview.render.diffs.drawing import Look, heading_line
from grokview.render.diffs.edits import edit_comparisons
from grokview.render.diffs.files import diffstat, inert_path
from grokview.render.diffs.rows import GAP, Comparison
from grokview.render.diffs.view import DiffView
from grokview.render.lines import Line, Piece
from grokview.render.palette import Palette
from grokview.render.pieces import text_pieces
from grokview.store.model.entries import Diff


def call_stat(diffs: list[Diff], palette: Palette) -> Line:
    comparisons = _comparisons(diffs)
    added = sum(comparison.added for comparison in comparisons)
    return diffstat(added, sum(comparison.removed for comparison in comparisons), palette)


def changed_lines(diffs: list[Diff]) -> int:
    return sum(comparison.added + comparison.removed for comparison in _comparisons(diffs))


def _comparisons(diffs: list[Diff]) -> list[Comparison]:
    return [comparison for diff in diffs for comparison in edit_comparisons(diff)]


def call_pieces(diffs: list[Diff], palette: Palette, side_by_side: bool) -> list[Piece]:
    digits = max((comparison.digits for comparison in _comparisons(diffs)), default=0)
    look = Look(palette, digits, has_both_numbers=True)
    gap = Piece("", lambda width: [heading_line(GAP, look, width)])
    pieces = []
    for diff in diffs:
        pieces += text_pieces(edit_title(diff, diffs), palette.bold)
        for number, comparison in enumerate(edit_comparisons(diff)):
            if number:
                pieces.append(gap)
            pieces += DiffView(comparison, palette, side_by_side, digits=digits).pieces
    return pieces


def edit_title(diff: Diff, among: list[Diff]) -> str:
    """Return what the call's heading does not tell: which file this is, and if it moved or went."""
    path = inert_path(diff.path)
    if diff.moved_from:
        return f"{inert_path(diff.moved_from)} → {path}"
    if diff.deletes:
        return f"{path}, deleted"
    return path if len(among) > 1 else ""
