"""Highlighted source code."""

from functools import cache
from typing import TYPE_CHECKING, Literal

from rich.segment import Segment
from rich.style import Style

from grokview.render.palette import Hue, Palette

if TYPE_CHECKING:
    from pygments.lexer import Lexer

TokenHue = Hue | Literal["muted"]

_TOKEN_HUES: dict[str, TokenHue] = {
    "Comment": "muted",
    "Keyword": "purple",
    "Operator.Word": "purple",
    "Name.Function": "blue",
    "Name.Class": "yellow",
    "Name.Builtin": "teal",
    "Name.Decorator": "yellow",
    "Name.Tag": "blue",
    "Name.Attribute": "yellow",
    "Literal.String": "green",
    "Literal.Number": "orange",
    "Generic.Inserted": "green",
    "Generic.Deleted": "red",
    "Generic.Subheading": "teal",
}
_LONGEST_LEXED_LINE = 1000  # some lexers take time that grows with the square of a line's length


@cache
def _lexer_named(language: str) -> "Lexer | None":
    from pygments.lexers import get_all_lexers, get_lexer_by_name

    # Guessing a lexer, or even looking among plugins, would take longer than a frame.
    for _, aliases, _, _ in get_all_lexers(plugins=False):
        if language in aliases:
            return get_lexer_by_name(language, stripnl=False, ensurenl=False)
    return None


@cache
def _token_hue(token: str) -> TokenHue | None:
    name = token.removeprefix("Token.")
    for prefix, hue in _TOKEN_HUES.items():
        if name.startswith(prefix):
            return hue
    return None


def coloured_tokens(code: str, language: str) -> list[tuple[str, TokenHue | None]]:
    """Return the code in parts, each with its hue. An unknown language gives one plain part."""
    lexer = None
    if language and max(map(len, code.split("\n"))) <= _LONGEST_LEXED_LINE:
        lexer = _lexer_named(language.lower())
    if lexer is None:
        return [(code, None)]
    return [(text, _token_hue(str(token))) for token, text in lexer.get_tokens(code)]


def highlight(code: str, language: str, palette: Palette) -> list[Segment]:
    if not palette.highlights:
        return [Segment(code)]
    return [Segment(text, hue_style(hue, palette)) for text, hue in coloured_tokens(code, language)]


def hue_style(hue: TokenHue | None, palette: Palette) -> Style | None:
    if hue is None:
        return None
    return palette.muted if hue == "muted" else palette.colour(hue)
