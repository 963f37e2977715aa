"""A call's edits in the timeline."""

from grokview.render.diffs.drawing import Look, heading_line
from grokview.render.diffs.edits import edit_comparisons
from grokview.render.diffs.rows import GAP, Comparison
from grokview.render.diffs.view import DiffView
from grokview.render.lines import Piece
from grokview.render.palette import Palette
from grokview.render.pieces import text_pieces
from grokview.render.safe import safe_path
from grokview.store.model.diffs import Diffstat
from grokview.store.model.entries import Diff


def call_stat(diffs: list[Diff]) -> Diffstat:
    comparisons = _comparisons(diffs)
    added = sum(comparison.added for comparison in comparisons)
    return Diffstat(len(diffs), added, sum(comparison.removed for comparison in comparisons))


def _comparisons(diffs: list[Diff]) -> list[Comparison]:
    return [comparison for diff in diffs for comparison in edit_comparisons(diff)]


def call_pieces(diffs: list[Diff], palette: Palette, side_by_side: bool) -> list[Piece]:
    digits = max((comparison.digits for comparison in _comparisons(diffs)), default=0)
    look = Look(palette, digits, has_both_numbers=True)
    gap = Piece("", lambda width: [heading_line(GAP, look, width)])
    pieces = []
    path = None
    for diff in diffs:
        if diff.is_hunk and diff.path == path:
            pieces.append(gap)
        else:
            pieces += text_pieces(edit_title(diff, diffs), palette.bold)
        path = diff.path
        for number, comparison in enumerate(edit_comparisons(diff)):
            if number:
                pieces.append(gap)
            pieces += DiffView(comparison, palette, side_by_side, digits=digits).pieces
    return pieces


def edit_title(diff: Diff, among: list[Diff]) -> str:
    """Return what the call's heading does not tell: which file this is, and if it moved or went."""
    path = safe_path(diff.path)
    if diff.moved_from:
        return f"{safe_path(diff.moved_from)} → {path}"
    if diff.deletes:
        return f"{path}, deleted"
    return path if any(other.path != diff.path for other in among) else ""
