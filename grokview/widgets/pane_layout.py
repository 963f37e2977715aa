"""Gives panes their places by what each has to show. Their container positions them absolutely."""

from collections.abc import Sequence

from textual.containers import Container
from textual.geometry import Region
from textual.widget import Widget

from grokview.render.lines import Piece

FRAME = 2  # the rows, or the columns, that a pane's frame takes
BARS = 2  # the rows of the header and the key bar


class Board(Container):
    """Fills the screen between its bars, and has its panes wherever `place` puts them."""

    DEFAULT_CSS = "Board { height: 1fr; } Board > Pane { position: absolute; }"

    def whole(self) -> Region:
        """Return its own area, which is known even before it is laid out."""
        width, height = self.app.size
        return Region(0, 0, width, max(0, height - BARS))


def place(pane: Widget, region: Region) -> None:
    pane.styles.offset = region.offset
    pane.styles.width = region.width
    pane.styles.height = region.height


def stacked(
    area: Region, wanted: Sequence[int], favoured: int | None, weight: int = 3
) -> list[Region]:
    """Return places above one another, for panes that want so many rows within their frames.

    The rows go round, `weight` at a time to the favoured pane. The last takes any that are left.
    """
    rows = [1 for _ in wanted]
    spare = max(0, area.height - (1 + FRAME) * len(wanted))
    for _ in range(spare):
        for number, want in enumerate(wanted):
            more = max(0, min(weight if number == favoured else 1, want - rows[number], spare))
            rows[number] += more
            spare -= more
    rows[-1] += spare
    regions = []
    y = area.y
    for count in rows:
        regions.append(Region(area.x, y, area.width, count + FRAME))
        y += count + FRAME
    return regions


def rows_of(pieces: Sequence[Piece], width: int, most: int) -> int:
    """Return the rows that the pieces take, counting no further than `most`."""
    rows = 0
    for piece in pieces:
        rows += len(piece.draw(width))
        if rows >= most:
            return most
    return rows
