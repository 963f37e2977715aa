"""Every colour that grokview draws with, for a dark or a light background."""

from functools import cache
from typing import Literal, NamedTuple

from rich.color import Color, blend_rgb
from rich.style import Style

from grokview.store.model.reasons import TagFamily, family_of

Hue = Literal["blue", "teal", "green", "yellow", "orange", "red", "purple", "pink"]
Depth = Literal["full", "256", "few"]  # how many colours the terminal has; "few" is 16 or none


class Shades(NamedTuple):
    on_dark: str
    on_light: str

    def on(self, dark: bool) -> str:
        return self.on_dark if dark else self.on_light


class RowStyles(NamedTuple):
    """The styles of one kind of row in a diff."""

    line: Style
    margin: Style
    word: Style  # a changed one


HUES: dict[str, Shades] = {
    "blue": Shades("#7aa7f7", "#1f56c4"),
    "teal": Shades("#56c7c2", "#0a6f6c"),
    "green": Shades("#86cf7e", "#1d7029"),
    "yellow": Shades("#e5c069", "#7d5c00"),
    "orange": Shades("#f2a065", "#a34a00"),
    "red": Shades("#f27a85", "#bd2030"),
    "purple": Shades("#bb9af7", "#7239c9"),
    "pink": Shades("#f08fc6", "#ad2177"),
}
FAMILY_HUES: dict[TagFamily, Hue] = {
    "context": "teal",
    "recovery": "purple",
    "wake-up": "yellow",
    "goals": "orange",
    "own words": "green",
    "unknown": "pink",
}

# Blends would all be rounded to greys among 256 colours. These are a line's, then a word's.
_BACKGROUNDS_OF_256 = {
    "red": (Shades("color(52)", "color(224)"), Shades("color(124)", "color(217)")),
    "green": (Shades("color(22)", "color(194)"), Shades("color(28)", "color(120)")),
}
_DIFF_HUES = {"red": Shades("#f8404a", "#ff4050"), "green": Shades("#2eb04a", "#20c050")}


class Palette:
    """The styles of one theme."""

    def __init__(
        self, dark: bool, foreground: str, background: str, highlights: bool, depth: Depth
    ) -> None:
        self.highlights = highlights  # whether source code is coloured
        self.depth = depth
        hues = {name: shades.on(dark) for name, shades in HUES.items()}
        self._colours = {name: Style(color=colour) for name, colour in hues.items()}
        self._tints = {
            name: Style(bgcolor=_blend(colour, background, opacity=0.15))
            for name, colour in hues.items()
        }
        self.base = Style(color=foreground, bgcolor=background)
        self.bold = Style(bold=True)
        self.italic = Style(italic=True)
        self.muted = Style(color=_blend(foreground, background, opacity=0.66))
        self.faint = Style(color=_blend(foreground, background, opacity=0.3))
        self.panel = Style(bgcolor=_blend(foreground, background, opacity=0.06))
        self.selected = Style(bgcolor=_blend(hues["blue"], background, opacity=0.2))
        self.match = Style(color="#1b1b1b", bgcolor="#f0cd66", bold=True, underline=True)
        self.current_match = self.match + Style(bgcolor="#ff9632", italic=True)
        self.selection = Style(color=background, bgcolor=hues["blue"])
        band = _blend(foreground, background, opacity=0.12)
        self.band = Style() if depth == "few" else Style(bgcolor=band)
        self.band_edge = self.muted if depth == "few" else Style(color=band)
        self.accent = self._colours["blue"]
        self.good = self._colours["green"]
        self.caution = self._colours["yellow"]
        self.bad = self._colours["red"]
        self.unchanged = RowStyles(Style(), self.muted, Style())
        self.removed = self._row_styles("red", dark, background, depth)
        self.added = self._row_styles("green", dark, background, depth)

    def _row_styles(self, hue: Hue, dark: bool, background: str, depth: Depth) -> RowStyles:
        colour = self._colours[hue]
        if depth == "few":
            return RowStyles(Style(), colour + self.bold, colour + Style(reverse=True))
        if depth == "256":
            line, word = (Style(bgcolor=shades.on(dark)) for shades in _BACKGROUNDS_OF_256[hue])
        else:
            line = Style(bgcolor=_blend(_DIFF_HUES[hue].on(dark), background, opacity=0.14))
            word = Style(bgcolor=_blend(_DIFF_HUES[hue].on(dark), background, opacity=0.42))
        return RowStyles(line, line + colour, word)

    def colour(self, name: str) -> Style:
        return self._colours[name]

    def tint(self, name: str) -> Style:
        """Return a faint background in that hue."""
        return self._tints[name]

    def reason(self, reason: str) -> Style:
        """Return the text colour for an item with that synthetic reason."""
        return self._colours[FAMILY_HUES[family_of(reason)]]

    def tag(self, reason: str) -> Style:
        """Return the colour of a synthetic reason, on a tint of the same hue."""
        return self.reason(reason) + self._tints[FAMILY_HUES[family_of(reason)]]


def _blend(colour: str, background: str, opacity: float) -> Color:
    under = Color.parse(background).get_truecolor()
    over = Color.parse(colour).get_truecolor()
    return Color.from_triplet(blend_rgb(under, over, opacity))


@cache
def palette_for(
    dark: bool, foreground: str, background: str, highlights: bool = True, depth: Depth = "full"
) -> Palette:
    return Palette(dark, foreground, background, highlights, depth)
