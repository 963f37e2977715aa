"""The keys of a screen, and the legend of the tags."""

from rich.segment import Segment

from grokview.render.details import fact, section
from grokview.render.lines import Line, Piece, indented, wrap
from grokview.render.palette import Palette
from grokview.screens.base import Context
from grokview.screens.dialog import Dialog
from grokview.screens.keys import keys_of
from grokview.store.model.reasons import FAMILIES

_KEY_WIDTH = 13
_SEARCH = {
    "cart tot": "every word, or the start of one",
    '"cart total"': "these words, in this order",
    "project:shop": "also file:cart.py, tool:grep, source:claude, since:7d or since:2026-01-31",
}


def help_dialog(context: Context, screen: type[object]) -> Dialog:
    def content(palette: Palette) -> list[Piece]:
        keys = [(" ".join(key.keys), key.description) for key in keys_of(screen)]
        keys.append(("ctrl+p", "Command palette, with the themes"))
        return [
            *(fact(name, text, palette, _KEY_WIDTH) for name, text in keys),
            *section("Tags: why an item that you did not type is there", palette),
            *(_family(name, reasons, palette) for name, reasons in FAMILIES.items()),
            _family("unknown", ("any other reason, under its own name",), palette),
            *section("Searching in the picker", palette),
            *(fact(example, text, palette, _KEY_WIDTH) for example, text in _SEARCH.items()),
        ]

    return Dialog(context, "Help", content)


def _family(name: str, reasons: tuple[str, ...], palette: Palette) -> Piece:
    tags = [part for r in reasons for part in (Segment(r, palette.tag(r)), Segment("  "))]

    def draw(width: int) -> list[Line]:
        named = [Segment(name.ljust(_KEY_WIDTH), palette.reason(reasons[0]))]
        return indented(wrap(tags, width - _KEY_WIDTH), named, [Segment(" " * _KEY_WIDTH)])

    return Piece(name, draw)
