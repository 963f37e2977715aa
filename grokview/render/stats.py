"""A diffstat, on its own so that the picker's first paint needs nothing else of diffs."""

from rich.segment import Segment

from grokview.render.lines import Line
from grokview.render.palette import Palette


def diffstat(added: int, removed: int, palette: Palette) -> Line:
    """Return the counts of lines, such as "+3 -1"."""
    return [Segment(f"+{added}", palette.good), Segment(f" -{removed}", palette.bad)]
