"""The pane of a preview's remarks, which says so when some are out of view."""

from collections.abc import Callable
from typing import NamedTuple

from rich.segment import Segment

from grokview.render import phrases
from grokview.render.lines import Line
from grokview.render.palette import Palette
from grokview.render.safe import safe_line
from grokview.screens.preview.remarks import Remarks, sections
from grokview.widgets.pager import Pager
from grokview.widgets.pane import Pane
from grokview.widgets.pane_layout import rows_of

_URGENT_COMMAND_ROWS = 4


class Heights(NamedTuple):
    """The rows that the remarks take, each counted only as far as a screen's height."""

    urgent: int
    packed: int
    roomy: int


class RemarksPane(Pane):
    def __init__(self, way_to_the_rest: Callable[[], str], usual_footnote: str) -> None:
        self.pager = Pager(lambda _palette: [], "remarks")
        super().__init__(
            self.pager, self._paint_title, "remarks-pane", self._paint_count, self._paint_footnote
        )
        self.remarks = Remarks(summary="")
        self._way_to_the_rest = way_to_the_rest
        self._usual_footnote = usual_footnote
        self._shown: tuple[Remarks, bool] | None = None
        self._is_cut = False

    def measure(self, width: int, most: int) -> Heights:
        packed = sections(self.remarks, self.palette, is_packed=True)
        roomy = sections(self.remarks, self.palette, is_packed=False)
        urgent = rows_of(packed.urgent, width, most)
        urgent += rows_of(packed.commands, width, _URGENT_COMMAND_ROWS)
        return Heights(
            urgent, rows_of(packed.pieces(), width, most), rows_of(roomy.pieces(), width, most)
        )

    def fill(self, heights: Heights, rows: int) -> None:
        """Show the remarks in the form that suits so many rows."""
        remarks = self.remarks
        is_packed = heights.roomy > rows
        self._is_cut = is_packed and heights.packed > rows
        if self._shown != (remarks, is_packed):
            self._shown = (remarks, is_packed)
            self.pager.show(lambda palette: sections(remarks, palette, is_packed).pieces())

    def _paint_title(self, palette: Palette) -> Line:
        style = None if self.is_in_focus else palette.bold
        return [Segment(safe_line(self.remarks.summary), style)]

    def _paint_count(self, palette: Palette) -> Line:
        count = len(self.remarks.warnings)
        return [Segment(phrases.count(count, "warning"), palette.caution)] if count else []

    def _paint_footnote(self, palette: Palette) -> Line:
        if self._is_cut and not self.is_in_focus:
            return [Segment(f"↓ more: {self._way_to_the_rest()}", palette.caution)]
        return [Segment(self._usual_footnote, palette.muted)]
