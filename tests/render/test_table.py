import re

import pytest
from rich.segment import Segment

from grokview.render.lines import fit, plain
from grokview.render.markdown import markdown_pieces
from grokview.render.palette import palette_for
from grokview.render.table import table_lines


def drawn(width):
    rows = [["item", "price"], ["green tea pot", "9"]]
    cells = [[[Segment(text)] for text in row] for row in rows]
    palette = palette_for(True, "#e0e0e0", "#121212")
    return [plain(line) for line in table_lines(cells, [False, True], palette, width)]


def test_a_column_is_as_wide_as_its_widest_cell():
    assert drawn(80) == [
        "item          │ price",
        "──────────────┼──────",
        "green tea pot │     9",
    ]


def test_the_widest_column_wraps_when_the_table_does_not_fit():
    assert drawn(18) == [
        "item       │ price",
        "───────────┼──────",
        "green tea  │     9",
        "pot        │      ",
    ]


@pytest.mark.parametrize("width", [12, 40, 76, 200])
def test_no_cell_is_lost_at_any_width_or_length(width):
    rows = [[f"r{row}c{column}" for column in range(12)] for row in range(60)]
    lines = [f"| {' | '.join(row)} |\n" for row in [rows[0], ["---"] * 12, *rows[1:]]]
    pieces = markdown_pieces("".join(lines), palette_for(True, "#e0e0e0", "#121212"))
    shown = "\n".join(plain(fit(line, width)) for piece in pieces for line in piece.draw(width))
    assert len(pieces) > 1
    assert set(re.findall(r"r\d+c\d+", shown)) == {cell for row in rows for cell in row}
    assert "|" not in shown
