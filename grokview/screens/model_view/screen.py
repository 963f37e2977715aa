"""The items that the model would be sent next, under a bar of what fills its context."""

from collections.abc import Sequence

from rich.segment import Segment
from textual.app import ComposeResult

from grokview.render import phrases
from grokview.render.lines import Line, Piece, spread
from grokview.render.model_view import fill_bar, sent_pieces, size_note
from grokview.render.palette import Palette
from grokview.render.safe import safe_line
from grokview.screens.actions.copy import copy
from grokview.screens.base import MOST_WARNINGS_TOLD, BaseScreen, Context, Handlers
from grokview.screens.keymap import Action, Where
from grokview.screens.movement import movement
from grokview.store.model.entries import Entry
from grokview.store.model.sent import ModelView
from grokview.store.model.session import Session
from grokview.widgets.bars import Header, Hint, Panel
from grokview.widgets.flow import Anchor
from grokview.widgets.timeline import Timeline


class _Items:
    """The timeline's sections: one for each item, with a stand-in entry keyed by its number."""

    def __init__(self, view: ModelView) -> None:
        self._view = view
        self._entries: dict[int, list[Entry]] = {}

    def __len__(self) -> int:
        return max(1, len(self._view.items))  # a timeline needs a section, even an empty one

    def entries(self, section: int) -> list[Entry]:
        if not self._view.items:
            return []
        if section not in self._entries:
            self._entries[section] = [Entry("notice", key=str(section))]
        return self._entries[section]

    def anchor(self, section: int) -> Anchor:
        return section, 0


class ModelViewScreen(BaseScreen[None]):
    CSS_PATH = "screen.tcss"
    WHERE = Where.MODEL_VIEW

    def __init__(self, context: Context, session: Session, view: ModelView) -> None:
        super().__init__(context)
        self._session = session
        self._view = view
        self._breakdown = view.breakdown()
        # The keys of the unfolded items, each with the longer text that it stands for, if any.
        self._originals: dict[str, str | None] = {}
        self.timeline = Timeline(_Items(view), self._paint_item, self._is_open, "items")

    def compose(self) -> ComposeResult:
        yield Header(self._paint_header, "header")
        if size_note(self._view):
            yield Panel(self._paint_size_note, "size-note")
        yield Panel(self._paint_fill, "fill")
        yield self.timeline
        yield self.key_bar

    def handlers(self) -> Handlers:
        return {
            **super().handlers(),
            **movement(self.timeline, self.timeline.move),
            Action.OPEN: self._fold,
            Action.FOLD: self._fold,
            Action.COPY: self._copy,
            Action.MODEL_VIEW: self.go_back,
        }

    def hints(self) -> Sequence[Hint]:
        hint = self.keymap.hint
        return [
            hint("move", Action.DOWN, Action.UP),
            hint("unfold", Action.FOLD),
            hint("copy", Action.COPY),
            hint("back", Action.BACK),
            hint("help", Action.HELP),
        ]

    def on_mount(self) -> None:
        if self._view.warnings:
            self.tell("\n".join(self._view.warnings[:MOST_WARNINGS_TOLD]), "warning")

    def on_timeline_activated(self) -> None:
        self._fold()

    def _paint_header(self, palette: Palette, width: int, _height: int) -> list[Line]:
        used = sum(self._breakdown.values())
        window = self._view.window
        left = [
            Segment(" The model's view ", palette.bold),
            Segment(safe_line(self._session.title), palette.muted),
        ]
        size = f"about {phrases.tokens(used)} of {phrases.tokens(window)} tokens "
        size += f"({used / window:.0%}) "
        return [spread(left, [Segment(size, palette.muted)], width)]

    def _paint_size_note(self, palette: Palette, _width: int, _height: int) -> list[Line]:
        return [[Segment(f" {size_note(self._view)}", palette.muted)]]

    def _paint_fill(self, palette: Palette, width: int, _height: int) -> list[Line]:
        return fill_bar(self._breakdown, palette, width)

    def _paint_item(self, entry: Entry, is_open: bool, palette: Palette) -> list[Piece]:
        item = self._view.items[int(entry.key)]
        return sent_pieces(item, self._originals.get(entry.key), is_open, palette)

    def _is_open(self, entry: Entry) -> bool:
        return entry.key in self._originals

    def _fold(self) -> None:
        cursor = self.timeline.cursor
        entry = self.timeline.selected
        if cursor is None or entry is None:
            return
        if self._is_open(entry):
            del self._originals[entry.key]
        else:
            self._originals[entry.key] = self._view.items[cursor.section].original()
        self.timeline.hold()
        self.timeline.go_to(cursor)

    def _copy(self) -> None:
        if entry := self.timeline.selected:
            item = self._view.items[int(entry.key)]
            copy(self, self._originals.get(entry.key) or item.text, "this item")
