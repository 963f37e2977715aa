from rich.segment import Segment

from grokview.render.lines import plain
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
