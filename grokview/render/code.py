"""Highlighted source code, and command output in its own colours."""

import re
from functools import cache
from typing import TYPE_CHECKING

from rich.color import Color
from rich.segment import Segment
from rich.style import Style

from grokview.render.palette import Palette
from grokview.render.safe import ESCAPE_SEQUENCE, safe_output

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_TOKEN_HUES = {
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
_ANSI_HUES = {1: "red", 2: "green", 3: "yellow", 4: "blue", 5: "purple", 6: "teal"}
_LONGEST_LEXED_LINE = 1000  # some lexers take time that grows with its square


@cache
def lexer_for(language: str) -> "Lexer | None":
    """By name only: guessing, and even looking among plugins, would take longer than a frame."""
    from pygments.lexers import get_all_lexers, get_lexer_by_name

    known = any(language in aliases for _, aliases, _, _ in get_all_lexers(plugins=False))
    return get_lexer_by_name(language, stripnl=False, ensurenl=False) if known else None


@cache
def token_hue(token: str) -> str | None:
    name = token.removeprefix("Token.")
    if name.startswith("Comment"):
        return "muted"
    return next((hue for prefix, hue in _TOKEN_HUES.items() if name.startswith(prefix)), None)


def coloured_tokens(code: str, language: str) -> list[tuple[str, str | None]]:
    lexable = language and max(map(len, code.split("\n"))) <= _LONGEST_LEXED_LINE
    lexer = lexer_for(language.lower()) if lexable else None
    if lexer is None:
        return [(code, None)]
    return [(text, token_hue(str(token))) for token, text in lexer.get_tokens(code)]


def highlight(code: str, language: str, palette: Palette) -> list[Segment]:
    return [
        Segment(text, palette.muted if hue == "muted" else palette.colour(hue) if hue else None)
        for text, hue in coloured_tokens(code, language * palette.highlights)
    ]


def terminal_output(text: str, palette: Palette) -> list[Segment]:
    """Text colours and bold are honoured. Nothing else is, so no text can hide."""
    segments, style, at = [], Style.null(), 0
    for escape in re.finditer(ESCAPE_SEQUENCE, text):
        segments.append(Segment(safe_output(text[at : escape.start()]), style))
        at = escape.end()
        if escape[0][1] == "[" and escape[0][-1] == "m":
            style = _restyled(style, escape[0][2:-1], palette)
    return [*segments, Segment(safe_output(text[at:]), style)]


def _restyled(style: Style, parameters: str, palette: Palette) -> Style:
    codes = iter(int(code) if code.isdecimal() else 0 for code in parameters.split(";"))
    for code in codes:
        if code in (38, 48):
            colour = [next(codes, 0) % 256 for _ in range(3 if next(codes, 0) == 2 else 1)]
            if code == 38 and len(colour) == 1 and 16 < colour[0] < 231:
                style += Style(color=Color.from_ansi(colour[0]))
        elif code in (0, 39):
            style = Style.null()
        elif code in (1, 22):
            style += Style(bold=code == 1)
        elif code // 10 in (3, 9) and code % 10 in _ANSI_HUES:
            style += palette.colour(_ANSI_HUES[code % 10])
    return style
