"""What opens and closes a turn: the prompt's band, and the row of its figures."""

from functools import partial
from typing import NamedTuple

from rich.segment import Segment

from grokview.render import phrases
from grokview.render.lines import (
    CONTINUES,
    Gutter,
    Line,
    Piece,
    Trim,
    fit,
    indented,
    plain,
    spread,
    styled,
    width_of,
    wrap_text,
)
from grokview.render.palette import Palette
from grokview.render.pieces import inset, text_pieces
from grokview.render.safe import safe
from grokview.render.stats import diffstat
from grokview.store.model.diffs import Diffstat

_NARROWEST_PROMPT = 24  # cells; with less room, a prompt begins under its label


class TurnFigures(NamedTuple):
    """None stands for what is not known."""

    position: int  # of the turn
    elapsed_ms: int | None
    cost: float | None
    cost_is_partial: bool
    stat: Diffstat | None = None


def prompt_pieces(label: Line, text: str, clock: str, palette: Palette) -> list[Piece]:
    """Return a prompt that begins beside its label, with the time at the end of that row."""
    pieces = text_pieces(text, palette.bold)
    opening = pieces[0].text if pieces else ""
    label = [*label, Segment("  ")]
    margin = [Segment(Gutter(" " * width_of(label)))]
    right = [Segment(Gutter(clock), palette.muted)]

    def draw(width: int) -> list[Line]:
        words = safe(opening.removesuffix("\n")).replace("\t", "    ")
        room = width - width_of(label)
        if room - len(clock) < _NARROWEST_PROMPT:
            return [spread(label, right, width), *wrap_text(words, width, palette.bold)]
        first_line, _, _ = words.partition("\n")
        first_row = wrap_text(first_line, room - len(clock) - 2, palette.bold)[0]
        rest = words.removeprefix(plain(first_row))
        rows = [[*fit([*label, *first_row], width - len(clock)), *right]]
        if rest.startswith("\n"):
            rows += indented(wrap_text(rest[1:], room, palette.bold), margin)
        elif rest:
            second_row, *others = wrap_text(rest, room, palette.bold)
            rows += indented([[Segment(CONTINUES), *second_row], *others], margin)
        return rows

    return [Piece(opening, draw), *inset(pieces[1:], margin)]


def band(pieces: list[Piece], palette: Palette) -> list[Piece]:
    """Return the pieces on a band that is as wide as the timeline."""
    padding = Segment(Gutter(" "))

    def draw(piece: Piece, width: int) -> list[Line]:
        rows = [[padding, *fit(line, width - 2), padding] for line in piece.draw(width - 2)]
        return [styled(row, palette.band) for row in rows]

    def edge(character: str) -> Piece:
        return Trim("", lambda width: [[Segment(Gutter(character * width), palette.band_edge)]])

    # With few colours or none, a tint may not show, so rules take its place.
    top, bottom = "━━" if palette.depth == "few" else "▄▀"
    rows = [Piece(piece.text, partial(draw, piece), piece.read) for piece in pieces]
    return [edge(top), *rows, edge(bottom)]


def figures_piece(figures: TurnFigures, palette: Palette) -> Piece:
    """Return the row that ends a turn, such as "1m 12s · $0.11 · 3 files +41 -7"."""
    facts = [] if figures.elapsed_ms is None else [elapsed(figures.elapsed_ms)]
    facts.append(phrases.cost(figures.cost, figures.cost_is_partial, "cost unknown"))
    stat = figures.stat
    if stat and stat.files:
        facts.append(phrases.count(stat.files, "file"))
    line = [Segment(Gutter("╰─ "), palette.faint), Segment(" · ".join(facts), palette.muted)]
    if stat and (stat.added or stat.removed):
        line += [Segment(" "), *diffstat(stat.added, stat.removed, palette)]
    return Trim("", lambda width: [fit(line, width)])


def elapsed(milliseconds: int) -> str:
    """Return a length of time such as "0.8s", "42s", "1m 12s" or "2h 05m"."""
    if milliseconds < 50:
        return "<0.1s"
    if milliseconds < 9950:  # more would round to "10.0s"
        return f"{milliseconds / 1000:.1f}s"
    minutes, seconds = divmod(round(milliseconds / 1000), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours}h {minutes:02}m"
    return f"{minutes}m {seconds:02}s" if minutes else f"{seconds}s"
