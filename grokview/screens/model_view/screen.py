"""What fills the model's context: a bar of the window, the largest ingredients, and every item."""

from collections.abc import Sequence

from rich.segment import Segment
from textual.app import ComposeResult

from grokview.render import phrases
from grokview.render.context_fill import Ingredient, fullness, ingredients, size_note
from grokview.render.lines import Line, Piece, wrap_text
from grokview.render.model_view import fill_bar, ingredient_line, sent_pieces
from grokview.render.palette import Palette
from grokview.render.pieces import text_pieces
from grokview.render.safe import safe, safe_line
from grokview.screens.actions.copy import copy
from grokview.screens.base import MOST_WARNINGS_TOLD, WIDE, BaseScreen, Context, Handlers
from grokview.screens.keymap import Action, Where
from grokview.screens.model_view.items import NO_ITEM, ListedItems
from grokview.screens.movement import movement, pane_hint, pane_movement
from grokview.store.model.entries import Entry
from grokview.store.model.sent import ModelView
from grokview.store.model.session import Session
from grokview.widgets.bars import Header, Hint, Panel
from grokview.widgets.pane import Pane, Panes
from grokview.widgets.pane_layout import FRAME, Board, place, stacked
from grokview.widgets.rows import RowList
from grokview.widgets.timeline import Timeline

_INGREDIENTS_WIDTH = 42
_MARGINS = 2  # cells beside the bar


class ModelViewScreen(BaseScreen[None]):
    WHERE = Where.MODEL_VIEW

    def __init__(self, context: Context, session: Session, view: ModelView) -> None:
        super().__init__(context)
        self._session = session
        self._view = view
        self._is_by_size = False
        # The keys of the unfolded items, each with the longer text that it stands for, if any.
        self._originals: dict[str, str | None] = {}
        self._ingredients = RowList(self._paint_ingredient, "ingredients")
        self._ingredients.rows = ingredients(view)
        self._ingredients.report_move = self._list_items
        self._listed = ListedItems(self._ingredient.items)
        self.timeline = Timeline(self._listed, self._paint_item, self._is_open, "items")
        self._bar = Panel(self._paint_bar, "fill")
        self._bar_pane = Pane(self._bar, "Context", "fill-pane", self._paint_use, self._paint_note)
        self._ingredients_pane = Pane(self._ingredients, "What fills it", "ingredients-pane")
        self._items_pane = Pane(self.timeline, self._paint_title, "items-pane", self._paint_order)
        self.panes = Panes(self._items_pane, self._ingredients_pane, on_change=self._lay_out)
        self._board = Board(self._bar_pane, self._ingredients_pane, self._items_pane)

    @property
    def _ingredient(self) -> Ingredient:
        return self._ingredients.rows[self._ingredients.cursor]

    def compose(self) -> ComposeResult:
        yield Header(self._paint_header, "header")
        yield self._board
        yield self.key_bar

    def handlers(self) -> Handlers:
        focused = self.timeline if self._items_pane.is_in_focus else self._ingredients
        return {
            **super().handlers(),
            **movement(focused, focused.move),
            **pane_movement(self.panes, focused),
            Action.OPEN: self._open,
            Action.FOLD: self._open,
            Action.SORT: self._change_order,
            Action.COPY: self._copy,
            Action.MODEL_VIEW: self.go_back,
        }

    def hints(self) -> Sequence[Hint]:
        hint = self.keymap.hint
        return [
            hint("in order" if self._is_by_size else "by size", Action.SORT),
            hint("unfold", Action.FOLD),
            pane_hint(self.keymap),
            hint("back", Action.BACK),
            hint("copy", Action.COPY),
            hint("help", Action.HELP),
        ]

    def on_mount(self) -> None:
        self._lay_out()

    def on_resize(self) -> None:
        self._lay_out()

    def on_timeline_activated(self) -> None:
        self._fold()

    def _lay_out(self) -> None:
        area = self._board.whole()
        bar_rows = len(self._paint_bar(self._bar.palette, area.width - FRAME, area.height))
        bar_area, area = area.split_horizontal(min(bar_rows + FRAME, area.height // 2))
        place(self._bar_pane, bar_area)
        if area.width >= WIDE:
            ingredients_area, items_area = area.split_vertical(_INGREDIENTS_WIDTH)
        else:
            wanted = [len(self._ingredients.rows), area.height]
            favoured = 0 if self._ingredients_pane.is_in_focus else 1
            ingredients_area, items_area = stacked(area, wanted, favoured)
        place(self._ingredients_pane, ingredients_area)
        place(self._items_pane, items_area)

    # Painting

    def _paint_header(self, palette: Palette, _width: int, _height: int) -> list[Line]:
        title = Segment(safe_line(self._session.title), palette.muted)
        return [[Segment(" The model's view ", palette.bold), title]]

    def _paint_use(self, palette: Palette) -> Line:
        is_in_doubt = not self._view.is_window_known
        return [Segment(fullness(self._view), palette.caution if is_in_doubt else None)]

    def _paint_note(self, palette: Palette) -> Line:
        return [Segment(size_note(self._view), palette.muted)]

    def _paint_bar(self, palette: Palette, width: int, _height: int) -> list[Line]:
        width = max(1, width - _MARGINS)
        lines = [fill_bar(self._view, palette, width)]
        for warning in self._view.warnings[:MOST_WARNINGS_TOLD]:
            lines += wrap_text(f"! {safe(warning)}", width, palette.caution)
        return [[Segment(" "), *line] for line in lines]

    def _paint_ingredient(self, ingredient: Ingredient, palette: Palette, width: int) -> list[Line]:
        return [ingredient_line(ingredient, self._view.total_tokens, palette, width)]

    def _paint_title(self, _palette: Palette) -> Line:
        ingredient = self._ingredient
        return [Segment(f"Items: {safe_line(ingredient.name)}" if ingredient.filling else "Items")]

    def _paint_order(self, palette: Palette) -> Line:
        order = "the largest first" if self._is_by_size else "in the order sent"
        items = phrases.count(len(self._listed.numbers), "item")
        return [Segment(f"{items}, {order} · tokens", palette.muted)]

    def _paint_item(self, entry: Entry, is_open: bool, palette: Palette) -> list[Piece]:
        if entry.key != NO_ITEM:
            item = self._view.items[int(entry.key)]
            return sent_pieces(item, self._originals.get(entry.key), is_open, palette)
        if self._ingredient.filling:
            return text_pieces("They go with every request, beside the items.", palette.muted)
        return text_pieces("There is nothing to send.", palette.muted)

    # Acting

    def _change_order(self) -> None:
        self._is_by_size = not self._is_by_size
        self._list_items()

    def _list_items(self) -> None:
        numbers = self._ingredient.items
        if self._is_by_size:
            numbers = sorted(numbers, key=lambda number: -self._view.items[number].tokens)
        self._listed.numbers = numbers
        self.timeline.following = True  # which lets go of its place in the old list
        if self._is_by_size:
            self.timeline.go_to_start()
        self.redraw()

    def _is_open(self, entry: Entry) -> bool:
        return entry.key in self._originals

    def _open(self) -> None:
        if self._ingredients_pane.is_in_focus:
            self.panes.focus(self._items_pane)
        else:
            self._fold()

    def _fold(self) -> None:
        cursor = self.timeline.cursor
        entry = self.timeline.selected
        if cursor is None or entry is None or entry.key == NO_ITEM:
            return
        if self._is_open(entry):
            del self._originals[entry.key]
        else:
            self._originals[entry.key] = self._view.items[int(entry.key)].original()
        self.timeline.hold()
        self.timeline.go_to(cursor)

    def _copy(self) -> None:
        entry = self.timeline.selected
        if text := self.timeline.selected_text():
            copy(self, text, "the selection")
        elif entry and entry.key != NO_ITEM:
            item = self._view.items[int(entry.key)]
            copy(self, self._originals.get(entry.key) or item.text, "this item")
        else:
            self.tell("There is no item here to copy.")
