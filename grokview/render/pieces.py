"""The parts that entries and dialogs are built from: text, headings, margins and fold marks."""

from collections.abc import Callable
from functools import partial

from rich.segment import Segment
from rich.style import Style

from grokview.render.ansi import terminal_output
from grokview.render.lines import (
    Gutter,
    Line,
    Piece,
    Trim,
    chunks,
    indented,
    plain,
    spread,
    width_of,
    wrap,
)
from grokview.render.palette import Palette
from grokview.render.safe import safe, safe_line, safe_output
from grokview.store.model.entries import byte_size
from grokview.store.model.output_file import OutputFile
from grokview.store.model.reasons import without_outer_tags

BLANK = Trim("", lambda _width: [[]])
INDENT = [Segment("  ")]

_PIECE_SIZE = 3000  # in characters, as is the next
_GLIMPSE_SIZE = 400
_MOST_FILE_PIECES = 24_000  # each takes memory, though its text does not


def text_pieces(text: str, style: Style | None = None) -> list[Piece]:
    """Return untrusted text of any length, wrapped at words."""

    def draw(chunk: str, width: int) -> list[Line]:
        return wrap([Segment(safe(chunk.removesuffix("\n")), style)], width)

    parts = chunks(text.strip("\n"), _PIECE_SIZE, "\n", " ")
    return [Piece(chunk, partial(draw, chunk)) for chunk in parts if chunk]


def marked_pieces(mark: Segment, text: str, style: Style | None = None) -> list[Piece]:
    """Return untrusted text after a mark, with its further lines indented to match."""
    blank = [Segment(" " * len(mark.text))]
    pieces = text_pieces(text, style)
    if not pieces:
        return []
    first = pieces[0]

    def draw(width: int) -> list[Line]:
        return indented(first.draw(width - len(mark.text)), [mark], blank)

    return [Piece(first.text, draw), *inset(pieces[1:], blank)]


def output_pieces(text: str, palette: Palette) -> list[Piece]:
    """Return a command's output in its own colours, wrapped as a terminal would."""
    parts = chunks(text.strip("\n"), _PIECE_SIZE, "\n")
    return [Piece(chunk, partial(_output_lines, chunk, palette)) for chunk in parts if chunk]


def _output_lines(chunk: str, palette: Palette, width: int) -> list[Line]:
    return wrap(terminal_output(chunk.removesuffix("\n"), palette), width, at_words=False)


def file_pieces(file: OutputFile, palette: Palette) -> list[Piece]:
    """Return output that is read as it is drawn. Of a huge file, only the two ends."""

    def draw(read: Callable[[], str], width: int) -> list[Line]:
        return _output_lines(read(), palette, width)

    def piece_at(start: int) -> Piece:
        # The last piece takes the remainder, which alone could be less than a line.
        end = file.size if start == starts[-1] else start + _PIECE_SIZE
        read = partial(file.text, start, end)
        return Piece("", partial(draw, read), read)

    starts = range(0, file.size, _PIECE_SIZE)
    if len(starts) > 1:
        starts = starts[:-1]
    if len(starts) <= _MOST_FILE_PIECES:
        body = [piece_at(start) for start in starts]
    else:
        half = _MOST_FILE_PIECES // 2
        skipped = byte_size(starts[-half] - starts[half])
        body = [piece_at(start) for start in starts[:half]]
        body += text_pieces(f"… {skipped} more, which an export includes …", palette.muted)
        body += [piece_at(start) for start in starts[-half:]]
    return output_pieces(file.before, palette) + body + output_pieces(file.after, palette)


def inset(pieces: list[Piece], margin: Line) -> list[Piece]:
    """Return the pieces with `margin` before every line."""
    margin_width = width_of(margin)
    gutter = [Segment(Gutter(text), style) for text, style, _ in margin]

    def draw(draw_inner: Callable[[int], list[Line]], width: int) -> list[Line]:
        return indented(draw_inner(width - margin_width), gutter)

    return [piece._replace(draw=partial(draw, piece.draw)) for piece in pieces]


def heading(left: Line, right: Line | None = None) -> Piece:
    """Return one line with a part at each end. Finding looks only in the left one."""
    return Piece(plain(left), lambda width: [spread(left, right or [], width)])


def fold_mark(is_open: bool, palette: Palette) -> Segment:
    return Segment(Gutter("▾ " if is_open else "▸ "), palette.muted)


def glimpse(text: str, is_open: bool, palette: Palette) -> Segment:
    """Return the start of a folded text, for its heading. An unfolded one needs none."""
    if is_open:
        return Segment("", palette.muted)
    words = safe_output(without_outer_tags(text) or text[:_GLIMPSE_SIZE])
    return Segment(f"  {safe_line(words, _GLIMPSE_SIZE)}", palette.muted)
