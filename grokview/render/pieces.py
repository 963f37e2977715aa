"""The parts that entries and dialogs are built from: text, headings, margins and fold marks."""

from collections.abc import Callable
from functools import partial

from rich.segment import Segment
from rich.style import Style

from grokview.render.ansi import terminal_output
from grokview.render.lines import Line, Piece, chunks, indented, plain, spread, width_of, wrap
from grokview.render.palette import Palette
from grokview.render.safe import safe, safe_line, safe_output
from grokview.store.model.reasons import without_outer_tags

BLANK = Piece("", lambda _width: [[]])

_PIECE_SIZE = 3000  # in characters, as is the next
_GLIMPSE_SIZE = 400


def text_pieces(text: str, style: Style | None = None) -> list[Piece]:
    """Return untrusted text of any length, wrapped at words."""

    def draw(chunk: str, width: int) -> list[Line]:
        return wrap([Segment(safe(chunk.removesuffix("\n")), style)], width)

    parts = chunks(text.strip("\n"), _PIECE_SIZE, "\n", " ")
    return [Piece(chunk, partial(draw, chunk)) for chunk in parts if chunk]


def output_pieces(text: str, palette: Palette) -> list[Piece]:
    """Return a command's output in its own colours, wrapped as a terminal would."""

    def draw(chunk: str, width: int) -> list[Line]:
        return wrap(terminal_output(chunk.removesuffix("\n"), palette), width, at_words=False)

    parts = chunks(text.strip("\n"), _PIECE_SIZE, "\n")
    return [Piece(chunk, partial(draw, chunk)) for chunk in parts if chunk]


def inset(pieces: list[Piece], margin: Line) -> list[Piece]:
    """Return the pieces with `margin` before every line."""
    margin_width = width_of(margin)

    def draw(draw_inner: Callable[[int], list[Line]], width: int) -> list[Line]:
        return indented(draw_inner(width - margin_width), margin)

    return [Piece(piece.text, partial(draw, piece.draw)) for piece in pieces]


def heading(left: Line, right: Line | None = None) -> Piece:
    """Return one line with a part at each end. Finding looks only in the left one."""
    return Piece(plain(left), lambda width: [spread(left, right or [], width)])


def fold_mark(is_open: bool, palette: Palette) -> Segment:
    return Segment("▾ " if is_open else "▸ ", palette.muted)


def glimpse(text: str, is_open: bool, palette: Palette) -> Segment:
    """Return the start of a folded text, for its heading. An unfolded one needs none."""
    if is_open:
        return Segment("", palette.muted)
    words = safe_output(without_outer_tags(text) or text[:_GLIMPSE_SIZE])
    return Segment(f"  {safe_line(words, _GLIMPSE_SIZE)}", palette.muted)
