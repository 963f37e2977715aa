"""Help: the keys of a screen, the legend of the tags, and how to search."""

from functools import partial

from rich.segment import Segment

from grokview.render.details import fact, labelled, section
from grokview.render.lines import Line, Piece, wrap
from grokview.render.palette import Palette
from grokview.screens.base import AnyScreen
from grokview.screens.dialog.screen import Dialog
from grokview.screens.keymap import Action, Where, actions_in
from grokview.store.model.reasons import FAMILIES

_NAME_WIDTH = 13
_SEARCH_EXAMPLES = {
    "cart tot": "every word, or the start of one",
    '"cart total"': "these words, in this order",
    "project:shop": "also file:cart.py, tool:grep, source:claude, since:7d or since:2026-01-31",
}


def show_help(screen: AnyScreen) -> None:
    screen.app.push_screen(Dialog(screen.context, "Help", partial(_help_pieces, screen)))


def _help_pieces(screen: AnyScreen, palette: Palette) -> list[Piece]:
    described = screen.described_actions()
    described[Action.PALETTE] = actions_in(Where.APP)[Action.PALETTE]
    pieces = []
    for action, description in described.items():
        keys = " ".join(screen.keymap.keys(action))
        pieces.append(fact(keys, description, palette, _NAME_WIDTH))

    pieces += section("Tags: why an item that you did not type is there", palette)
    for family, reasons in FAMILIES.items():
        pieces.append(_tags(family, reasons, palette))
    pieces.append(_tags("unknown", ("any other reason, under its own name",), palette))

    pieces += section("Searching in the picker", palette)
    for example, meaning in _SEARCH_EXAMPLES.items():
        pieces.append(fact(example, meaning, palette, _NAME_WIDTH))
    return pieces


def _tags(family: str, reasons: tuple[str, ...], palette: Palette) -> Piece:
    tags: Line = []
    for reason in reasons:
        tags += [Segment(reason, palette.tag(reason)), Segment("  ")]
    label = Segment(family.ljust(_NAME_WIDTH), palette.reason(reasons[0]))
    return labelled(label, _NAME_WIDTH, Piece(family, partial(wrap, tags)))
