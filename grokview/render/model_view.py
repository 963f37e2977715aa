"""The model's view: what fills the context, as a bar, by ingredient and item by item."""

import math
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style

from grokview.render import phrases
from grokview.render.context_fill import Filling, Ingredient, call_names, fillings, item_name
from grokview.render.lines import Line, Piece, spread
from grokview.render.palette import Hue, Palette
from grokview.render.pieces import fold_mark, glimpse, heading, inset, text_pieces
from grokview.render.safe import safe_line
from grokview.render.wording import SENT_STATES
from grokview.store.model.sent import ModelView, SentItem


class _Look(NamedTuple):
    hue: Hue
    fill: str  # each has its own, so that the bar can be read without colour

    def style(self, palette: Palette) -> Style:
        return palette.colour(self.hue)


_LOOKS: dict[Filling, _Look] = {
    "tool definitions": _Look("purple", "▞"),
    "typed": _Look("blue", "█"),
    "injected": _Look("teal", "▓"),
    "replies": _Look("green", "▒"),
    "tool results": _Look("orange", "░"),
}
_FREE = "·"
_LONGEST_NAME = 300


def fill_bar(view: ModelView, palette: Palette, width: int) -> Line:
    """Return a bar that stands for the window, or for all that is sent if that is more."""
    scale = max(view.window, view.total_tokens)
    bar = []
    tokens_so_far = 0
    start = 0
    for filling, tokens in fillings(view).items():
        tokens_so_far += tokens
        end = round(tokens_so_far / scale * width)  # so that rounding errors do not add up
        if tokens_so_far == view.total_tokens and tokens:
            end = max(end, 1)  # however little is used, it shows
        look = _LOOKS[filling]
        bar.append(Segment(look.fill * (end - start), look.style(palette)))
        start = end
    return [*bar, Segment(_FREE * (width - start), palette.faint)]


def ingredient_line(
    ingredient: Ingredient, total_tokens: int, palette: Palette, width: int
) -> Line:
    """Return an ingredient's row, with its share of all that is sent."""
    left = [Segment(ingredient.name, palette.bold)]
    if ingredient.filling:
        look = _LOOKS[ingredient.filling]
        left = [Segment(f"{look.fill} ", look.style(palette)), Segment(safe_line(ingredient.name))]
    if len(ingredient.items) > 1:
        left.append(Segment(f" ({len(ingredient.items):,})", palette.muted))
    share = ingredient.tokens / (total_tokens or 1)
    percent = "<1%" if 0 < share < 0.01 else f"{math.floor(share * 100 + 0.5)}%"
    right = [Segment(phrases.tokens(ingredient.tokens)), Segment(f" {percent:>4}", palette.muted)]
    return spread(left, right, width)


def sent_pieces(
    sent: SentItem, original: str | None, is_open: bool, palette: Palette
) -> list[Piece]:
    """Return an item's heading and, if it is unfolded, its text and the `original` behind it."""
    style = _LOOKS[sent.category].style(palette)
    name = safe_line(item_name(sent), _LONGEST_NAME)
    number = "" if sent.prompt_index is None else f"#{sent.prompt_index}"
    left = [fold_mark(is_open, palette), Segment(f"{number:<3} ", palette.muted)]
    if sent.synthetic_reason:
        left.append(Segment(f" {name} ", palette.tag(sent.synthetic_reason)))
    else:
        left.append(Segment(name, style + palette.bold))
    if sent.kind == "assistant" and sent.calls:
        left.append(glimpse(f"calls {call_names(sent)}", is_open, palette))
    else:
        left.append(glimpse(sent.text, is_open, palette))
    right = [
        Segment(SENT_STATES[sent.state], palette.caution),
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
