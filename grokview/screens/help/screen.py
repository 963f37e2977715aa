"""Help: the keys of a screen, the legend of the tags, and how to search."""

from collections.abc import Sequence
from functools import partial

from rich.segment import Segment
from textual.app import ComposeResult

from grokview.render.lines import Line
from grokview.render.palette import Palette
from grokview.screens.base import WIDE, AnyScreen, BaseScreen, Handlers
from grokview.screens.help.pages import key_pieces, search_pieces, tag_pieces
from grokview.screens.keymap import Action, Where, actions_in
from grokview.screens.movement import movement_in_focus, pane_hint
from grokview.widgets.bars import Header, Hint
from grokview.widgets.canvas import text_width
from grokview.widgets.pager import Content, Pager
from grokview.widgets.pane import Pane, Panes
from grokview.widgets.pane_layout import FRAME, Board, place, rows_of, stacked

_KEYS_SHARE = 0.62  # of a wide screen
_WEIGHT_OF_THE_FOCUS = 13  # on a small screen, the other panes show little but their titles


class HelpScreen(BaseScreen[None]):
    WHERE = Where.HELP

    def __init__(self, screen: AnyScreen) -> None:
        super().__init__(screen.context)
        described = screen.described_actions()
        described[Action.PALETTE] = actions_in(Where.APP)[Action.PALETTE]
        self._contents: dict[Pane, Content] = {}
        self._add_pane("Keys", "keys-page", partial(key_pieces, described, screen.keymap))
        self._add_pane("Searching in the picker", "search-page", search_pieces)
        self._add_pane("Tags: why an item that you did not type is there", "tags-page", tag_pieces)
        self.panes = Panes(*self._contents, on_change=self._lay_out)
        self._board = Board(*self._contents)

    def _add_pane(self, title: str, id: str, content: Content) -> None:
        self._contents[Pane(Pager(content, id), title, f"{id}-pane")] = content

    def compose(self) -> ComposeResult:
        yield Header(_paint_header, "header")
        yield self._board
        yield self.key_bar

    def handlers(self) -> Handlers:
        return {
            **super().handlers(),
            **movement_in_focus(self.panes),
            Action.QUIT: self.go_back,
            Action.HELP: self.go_back,
        }

    def hints(self) -> Sequence[Hint]:
        hint = self.keymap.hint
        scroll = hint("scroll", Action.DOWN, Action.UP)
        return [scroll, pane_hint(self.keymap), hint("close", Action.BACK)]

    def on_mount(self) -> None:
        self._lay_out()

    def on_resize(self) -> None:
        self._lay_out()

    def _lay_out(self) -> None:
        area = self._board.whole()
        panes = list(self._contents)
        if area.width >= WIDE:
            keys_area, area = area.split_vertical(int(area.width * _KEYS_SHARE))
            place(panes.pop(0), keys_area)
        width = text_width(area.width - FRAME)
        wanted = [rows_of(self._contents[pane](pane.palette), width, area.height) for pane in panes]
        focused = self.panes.focused
        favoured = panes.index(focused) if focused in panes else None
        regions = stacked(area, wanted, favoured, _WEIGHT_OF_THE_FOCUS)
        for pane, region in zip(panes, regions, strict=True):
            place(pane, region)


def _paint_header(palette: Palette, _width: int, _height: int) -> list[Line]:
    return [[Segment(" Help", palette.bold)]]
