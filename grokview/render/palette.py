"""Every colour that grokview draws with, for a dark or a light background."""

from functools import cache

from rich.color import Color, blend_rgb
from rich.style import Style

from grokview.store.model.reasons import family_of

HUES = {  # on dark, on light
    "blue": ("#7aa7f7", "#1f56c4"),
    "teal": ("#56c7c2", "#0a6f6c"),
    "green": ("#86cf7e", "#1d7029"),
    "yellow": ("#e5c069", "#7d5c00"),
    "orange": ("#f2a065", "#a34a00"),
    "red": ("#f27a85", "#bd2030"),
    "purple": ("#bb9af7", "#7239c9"),
    "pink": ("#f08fc6", "#ad2177"),
}
FAMILY_HUES = {
    "context": "teal",
    "recovery": "purple",
    "wake-up": "yellow",
    "goals": "orange",
    "own words": "green",
    "unknown": "pink",
}


def hue(name: str, dark: bool) -> str:
    return HUES[name][not dark]


class Palette:
    def __init__(self, dark: bool, foreground: str, background: str, highlights: bool) -> None:
        self.highlights = highlights  # whether source code is coloured
        self._dark, self._background = dark, background
        self.text = Style(color=foreground)
        self.base = Style(color=foreground, bgcolor=background)
        self.bold = Style(bold=True)
        self.italic = Style(italic=True)
        self.muted = Style(color=self._over_background(foreground, 0.66))
        self.faint = Style(color=self._over_background(foreground, 0.3))
        self.panel = Style(bgcolor=self._over_background(foreground, 0.06))
        self.selected = Style(bgcolor=self._over_background(hue("blue", dark), 0.2))
        self.match = Style(color="#1b1b1b", bgcolor="#f0cd66", bold=True, underline=True)
        self._colours = {name: Style(color=hue(name, dark)) for name in HUES}
        self._tints = {
            name: Style(bgcolor=self._over_background(hue(name, dark), 0.15)) for name in HUES
        }
        self.accent, self.good = self._colours["blue"], self._colours["green"]
        self.caution, self.bad = self._colours["yellow"], self._colours["red"]

    def _over_background(self, colour: str, strength: float) -> Color:
        under, over = (Color.parse(name).get_truecolor() for name in (self._background, colour))
        return Color.from_triplet(blend_rgb(under, over, strength))

    def colour(self, name: str) -> Style:
        return self._colours[name]

    def tint(self, name: str) -> Style:
        return self._tints[name]

    def reason(self, reason: str) -> Style:
        return self._colours[FAMILY_HUES[family_of(reason)]]

    def tag(self, reason: str) -> Style:
        return self.reason(reason) + self._tints[FAMILY_HUES[family_of(reason)]]


@cache
def palette_for(dark: bool, foreground: str, background: str, highlights: bool = True) -> Palette:
    return Palette(dark, foreground, background, highlights)
