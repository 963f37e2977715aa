"""A todo list, with a sign and a colour for the state of each item."""

from functools import partial

from rich.segment import Segment
from rich.style import Style

from grokview.render.lines import Line, Piece, indented, wrap_text
from grokview.render.palette import Palette
from grokview.render.pieces import text_pieces
from grokview.render.safe import safe

_SIGNS = {"[x] ": "✓", "[>] ": "▶", "[ ] ": "○", "[-] ": "✗"}
_BOX = len("[x] ")
_LONGEST_ITEM = 3000  # characters; a longer one is drawn in parts, as plain text


def todo_progress(text: str) -> str:
    """Return how far the list has come, such as "2 of 3 done"."""
    boxes = [line[:_BOX] for line in text.split("\n") if line[:_BOX] in _SIGNS]
    wanted = len(boxes) - boxes.count("[-] ")
    return f"{boxes.count('[x] ')} of {wanted} done" if wanted else ""


def todo_pieces(text: str, palette: Palette) -> list[Piece]:
    pieces = []
    for line in text.split("\n"):
        sign = _SIGNS.get(line[:_BOX])
        if sign and len(line) <= _LONGEST_ITEM:
            pieces.append(Piece(line, partial(_item_lines, sign, line[_BOX:], palette)))
        else:
            pieces += text_pieces(line)
    return pieces


def _item_lines(sign: str, words: str, palette: Palette, width: int) -> list[Line]:
    tone = {"✓": palette.good, "▶": palette.caution}.get(sign, palette.muted)
    styles = {"✓": palette.muted, "▶": palette.bold, "✗": palette.muted + Style(strike=True)}
    lines = wrap_text(safe(words), width - 2, styles.get(sign))
    return indented(lines, [Segment(f"{sign} ", tone)], [Segment("  ")])
