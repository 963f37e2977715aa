"""The model's view: each item with its size, and a bar of what fills the context."""

from rich.segment import Segment

from grokview.render import phrases
from grokview.render.lines import Line, Piece
from grokview.render.palette import Hue, Palette
from grokview.render.pieces import fold_mark, glimpse, heading, inset, text_pieces
from grokview.render.safe import safe_line
from grokview.store.model.sent import Category, ModelView, SentItem, SentState

_CATEGORY_HUES: dict[Category, Hue] = {
    "typed": "blue",
    "injected": "teal",
    "replies": "green",
    "tool results": "orange",
}
# Each has its own fill, so that the bar can be read without colour.
_FILLS: dict[Category, str] = {"typed": "█", "injected": "▓", "replies": "▒", "tool results": "░"}
_STATE_NOTES: dict[SentState, str] = {
    "whole": "",
    "pruned": "pruned",
    "trimmed": "would be trimmed",
    "filler": "would be filled in",
}
_LONGEST_TAG = 60


def fill_bar(breakdown: dict[Category, int], palette: Palette, width: int) -> list[Line]:
    """Return a bar of each category's share of the tokens, and its legend."""
    total = sum(breakdown.values()) or 1
    bar_width = width - 2  # a cell of margin on each side
    bar = [Segment(" ")]
    legend = [Segment(" ")]
    tokens_so_far = 0
    start = 0
    for category, tokens in breakdown.items():
        style = palette.colour(_CATEGORY_HUES[category])
        fill = _FILLS[category]
        tokens_so_far += tokens
        end = round(tokens_so_far / total * bar_width)  # so that rounding errors do not add up
        bar.append(Segment(fill * (end - start), style))
        start = end
        legend.append(Segment(f"{fill} {category} ", style))
        legend.append(Segment(f"{phrases.tokens(tokens)}   "))
    return [bar, legend]


def size_note(view: ModelView) -> str:
    """Return why the items add up to another size than the header's, if they do."""
    if not view.reported_tokens:
        return ""
    reported = phrases.tokens(view.reported_tokens)
    if reported == phrases.tokens(view.tokens):
        return ""
    tools = f"{phrases.tokens(view.tool_tokens)} of " if view.tool_tokens else ""
    return f"grok last counted {reported}. These estimates leave out {tools}tool definitions."


def sent_pieces(
    sent: SentItem, original: str | None, is_open: bool, palette: Palette
) -> list[Piece]:
    """Return an item's heading and, if it is unfolded, its text and the `original` behind it."""
    style = palette.colour(_CATEGORY_HUES[sent.category])
    reason = sent.synthetic_reason
    if reason:
        name = Segment(f" {safe_line(reason, _LONGEST_TAG)} ", palette.tag(reason))
    else:
        kind = "result" if sent.kind == "tool" else sent.kind
        name = Segment(safe_line(kind), style + palette.bold)
    left = [fold_mark(is_open, palette), name, glimpse(sent.text, is_open, palette)]
    right = [
        Segment(_STATE_NOTES[sent.state], palette.caution),
        Segment(f" {sent.tokens:>6,}", palette.muted),
    ]
    pieces = [heading(left, right)]
    if is_open:
        pieces += inset(_body(sent, original, palette), [Segment("▏ ", style)])
    return pieces


def _body(sent: SentItem, original: str | None, palette: Palette) -> list[Piece]:
    if original is None:
        return text_pieces(sent.text)
    if sent.is_summary:
        return [
            *text_pieces(sent.text),
            *text_pieces("Its segment, which the model may read but is not sent:", palette.caution),
            *text_pieces(original, palette.muted),
        ]
    return text_pieces("At full length, from the log:", palette.caution) + text_pieces(original)
