"""What help says."""

from functools import partial

from rich.segment import Segment

from grokview.render.details import fact, labelled
from grokview.render.lines import Line, Piece, spread, width_of, wrap, wrap_text
from grokview.render.palette import Palette
from grokview.render.phrases import short_path
from grokview.render.pieces import BLANK, text_pieces
from grokview.screens.keymap import Action, Keymap
from grokview.store.api import config_path
from grokview.store.model.reasons import FAMILIES

_NAME_WIDTH = 13
_SEARCH_EXAMPLES = {
    "cart tot": "every word, or the start of one",
    '"cart total"': "these words, in this order",
    "project:shop": "also file:cart.py, tool:grep, source:claude, since:7d, until:2026-01-31",
}


def key_pieces(described: dict[Action, str], keymap: Keymap, palette: Palette) -> list[Piece]:
    keys = {action: " ".join(keymap.keys(action)) for action in described}
    key_width = max(_NAME_WIDTH, *(len(text) + 1 for text in keys.values()))
    pieces = []
    for action, description in described.items():
        label = Segment(keys[action].ljust(key_width), palette.accent)
        name = Segment(action.setting, palette.muted)
        row = Piece(description, partial(_described, description, name))
        pieces.append(labelled(label, key_width, row))
    path = short_path(str(config_path()))
    rebinding = f'To change a key, put the name on its right under [keys] in {path}: fork = "B"'
    return [*pieces, BLANK, *text_pieces(rebinding, palette.muted)]


def _described(description: str, name: Segment, width: int) -> list[Line]:
    """Return the description, with the action's name at the right of its first line."""
    first, *rest = wrap_text(description, width - width_of([name]) - 2)
    return [spread(first, [name], width), *rest]


def search_pieces(palette: Palette) -> list[Piece]:
    return [fact(typed, finds, palette, _NAME_WIDTH) for typed, finds in _SEARCH_EXAMPLES.items()]


def tag_pieces(palette: Palette) -> list[Piece]:
    pieces = [_tags(family, reasons, palette) for family, reasons in FAMILIES.items()]
    return [*pieces, _tags("unknown", ("any other reason, under its own name",), palette)]


def _tags(family: str, reasons: tuple[str, ...], palette: Palette) -> Piece:
    tags: Line = []
    for reason in reasons:
        tags += [Segment(reason, palette.tag(reason)), Segment(" ")]
    label = Segment(family.ljust(_NAME_WIDTH), palette.reason(reasons[0]))
    return labelled(label, _NAME_WIDTH, Piece(family, partial(wrap, tags)))
