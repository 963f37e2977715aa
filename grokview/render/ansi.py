"""A command's output in its own colours."""

import re
from collections.abc import Iterator

from rich.color import Color
from rich.segment import Segment
from rich.style import Style

from grokview.render.palette import Hue, Palette
from grokview.render.safe import ESCAPE_SEQUENCE, safe_output

# The codes of a "select graphic rendition" sequence, ESC [ code ; code … m.
_RESET = 0
_BOLD = 1
_NOT_BOLD = 22
_EXTENDED_FOREGROUND = 38
_DEFAULT_FOREGROUND = 39
_EXTENDED_BACKGROUND = 48
_RGB_FOLLOWS = 2  # after an extended code; otherwise one of 256 numbered colours follows
_NORMAL_HUES: dict[int, Hue] = {
    31: "red",
    32: "green",
    33: "yellow",
    34: "blue",
    35: "purple",
    36: "teal",
}
_BRIGHT_OFFSET = 60
_HUES = _NORMAL_HUES | {code + _BRIGHT_OFFSET: hue for code, hue in _NORMAL_HUES.items()}
_READABLE_COLOURS = range(17, 231)  # of the 256: no black, white or grey ramp


def terminal_output(text: str, palette: Palette) -> list[Segment]:
    """Return the text with its colours and bold. Other styles are dropped, so no text can hide."""
    segments = []
    style = Style.null()
    done = 0
    for escape in re.finditer(ESCAPE_SEQUENCE, text):
        segments.append(Segment(safe_output(text[done : escape.start()]), style))
        done = escape.end()
        sequence = escape.group()
        if sequence.startswith("\x1b[") and sequence.endswith("m"):
            style = _restyled(style, sequence.removeprefix("\x1b[").removesuffix("m"), palette)
    segments.append(Segment(safe_output(text[done:]), style))
    return segments


def _restyled(style: Style, parameters: str, palette: Palette) -> Style:
    codes = (int(code) if code.isdecimal() else _RESET for code in parameters.split(";"))
    for code in codes:
        if code in (_EXTENDED_FOREGROUND, _EXTENDED_BACKGROUND):
            number = _take_colour_number(codes)
            if code == _EXTENDED_FOREGROUND and number is not None and number in _READABLE_COLOURS:
                style += Style(color=Color.from_ansi(number))
        elif code in (_RESET, _DEFAULT_FOREGROUND):
            style = Style.null()
        elif code in (_BOLD, _NOT_BOLD):
            style += Style(bold=code == _BOLD)
        elif code in _HUES:
            style += palette.colour(_HUES[code])
    return style


def _take_colour_number(codes: Iterator[int]) -> int | None:
    """Consume an extended colour's codes. Return its number, or None if it is given as RGB."""
    if next(codes, 0) == _RGB_FOLLOWS:
        for _channel in "rgb":
            next(codes, 0)
        return None
    return next(codes, 0) % 256
