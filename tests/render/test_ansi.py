import pytest
from rich.style import Style

from grokview.render.ansi import terminal_output
from grokview.render.palette import palette_for

PALETTE = palette_for(True, "#e0e0e0", "#121212")


@pytest.mark.parametrize(
    ("codes", "style"),
    [
        ("31", PALETTE.bad),
        ("1;92", PALETTE.good + PALETTE.bold),
        ("38;5;100", Style(color="color(100)")),
        ("31;0", Style.null()),
        ("38;2;31;31;31;32", PALETTE.good),
    ],
)
def test_colours_and_bold_are_kept(codes, style):
    segment = terminal_output(f"\x1b[{codes}mtext", PALETTE)[-1]
    assert (segment.text, segment.style) == ("text", style)


@pytest.mark.parametrize("codes", ["8", "30", "41", "38;5;16", "38;5;255", "48;5;31"])
def test_a_style_that_could_hide_text_is_dropped(codes):
    assert not terminal_output(f"\x1b[{codes}mtext", PALETTE)[-1].style
