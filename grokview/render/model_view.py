"""The model's view: each item with its size, and a bar of what fills the context."""

from rich.segment import Segment

from grokview.render import phrases
from grokview.render.entries import fold_mark, glimpse, heading, inset, text_pieces
from grokview.render.lines import Line, Piece
from grokview.render.palette import Palette
from grokview.render.safe import safe_line
from grokview.store.model.sent import Category, SentItem

_CATEGORY_HUES = {"typed": "blue", "injected": "teal", "replies": "green", "tool results": "orange"}
_FILLS = dict(zip(_CATEGORY_HUES, "█▓▒░", strict=True))  # so that it reads without colour
_STATES = {"pruned": "pruned", "trimmed": "would be trimmed", "filler": "would be filled in"}


def fill_bar(breakdown: dict[Category, int], palette: Palette, width: int) -> list[Line]:
    total, drawn, counted = sum(breakdown.values()) or 1, 0, 0
    bar, legend = [Segment(" ")], [Segment(" ")]
    for name, tokens in breakdown.items():
        style, counted = palette.colour(_CATEGORY_HUES[name]), counted + tokens
        cells = round(counted / total * (width - 2)) - drawn
        drawn += cells
        bar.append(Segment(_FILLS[name] * cells, style))
        legend += [
            Segment(f"{_FILLS[name]} {name} ", style),
            Segment(f"{phrases.tokens(tokens)}   "),
        ]
    return [bar, legend]


def sent_pieces(
    sent: SentItem, original: str | None, is_open: bool, palette: Palette
) -> list[Piece]:
    style = palette.colour(_CATEGORY_HUES[sent.category])
    name = Segment(safe_line("result" if sent.kind == "tool" else sent.kind), style + palette.bold)
    if reason := sent.synthetic_reason:
        name = Segment(f" {safe_line(reason, 60)} ", palette.tag(reason))
    right = [
        Segment(_STATES.get(sent.state, ""), palette.caution),
        Segment(f" {sent.tokens:>6,}", palette.muted),
    ]
    pieces = [
        heading([fold_mark(is_open, palette), name, glimpse(sent.text, is_open, palette)], right)
    ]
    if not is_open:
        return pieces
    body = text_pieces(sent.text)
    if original is not None and sent.is_summary:
        body += text_pieces(
            "Its segment, which the model may read but is not sent:", palette.caution
        )
        body += text_pieces(original, palette.muted)
    elif original is not None:
        body = text_pieces("At full length, from the log:", palette.caution) + text_pieces(original)
    return pieces + inset(body, [Segment("▏ ", style)])
