"""What the model would be sent next."""

from collections.abc import Sequence
from typing import ClassVar

from rich.segment import Segment
from textual.app import ComposeResult
from textual.binding import BindingType

from grokview.render import phrases
from grokview.render.lines import Line, Piece, spread
from grokview.render.model_view import fill_bar, sent_pieces
from grokview.render.palette import Palette
from grokview.render.safe import safe_line
from grokview.screens.base import HELP, MOVEMENT, BaseScreen, Context
from grokview.screens.keys import bind
from grokview.store.model.entries import Entry
from grokview.store.model.sent import ModelView
from grokview.store.model.session import Session
from grokview.widgets.bars import Header, Hint, Panel
from grokview.widgets.flow import Anchor
from grokview.widgets.timeline import Timeline


class _Items:
    """One section an item, each made when it is first seen."""

    def __init__(self, view: ModelView) -> None:
        self._view = view
        self._entries: dict[int, list[Entry]] = {}

    def __len__(self) -> int:
        return max(1, len(self._view.items))

    def entries(self, section: int) -> list[Entry]:
        made = [Entry("notice", key=str(section))] if self._view.items else []
        return self._entries.setdefault(section, made)

    def anchor(self, section: int) -> Anchor:
        return section, 0


class ModelViewScreen(BaseScreen[None]):
    CSS_PATH = "model_view.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("enter,space", "fold", "Unfold: a pruned result in full, a summary with its segment"),
        bind("ctrl+y", "copy", "Copy this item"),
        *MOVEMENT,
        bind("v", "back", "Back to the timeline"),
        bind("q", "app.quit", "Quit"),
    ]
    HINTS: ClassVar[Sequence[Hint]] = (
        Hint("j/k", "move"),
        Hint("space", "unfold", "fold"),
        Hint("ctrl+y", "copy", "copy"),
        Hint("esc", "back", "back"),
        HELP,
    )

    def __init__(self, context: Context, session: Session, view: ModelView) -> None:
        super().__init__(context)
        self._session, self._view = session, view
        self._breakdown = view.breakdown()
        self._open: dict[str, str | None] = {}  # with what each stands for
        self.timeline = Timeline(_Items(view), self._paint, lambda e: e.key in self._open, "items")

    def compose(self) -> ComposeResult:
        yield Header(self._paint_header, "header")
        yield Panel(lambda palette, width, _: fill_bar(self._breakdown, palette, width), "fill")
        yield self.timeline
        yield self.key_bar

    def on_mount(self) -> None:
        if self._view.warnings:
            self.tell("\n".join(self._view.warnings[:3]), "warning")

    def _paint_header(self, palette: Palette, width: int, _height: int) -> list[Line]:
        used, window = sum(self._breakdown.values()), self._view.window
        left = [
            Segment(" The model's view ", palette.bold),
            Segment(safe_line(self._session.title), palette.muted),
        ]
        size = f"about {phrases.tokens(used)} of {phrases.tokens(window)} tokens "
        size += f"({used / window:.0%}) "
        return [spread(left, [Segment(size, palette.muted)], width)]

    def _paint(self, entry: Entry, is_open: bool, palette: Palette) -> list[Piece]:
        sent = self._view.items[int(entry.key)]
        return sent_pieces(sent, self._open.get(entry.key), is_open, palette)

    def on_timeline_activated(self) -> None:
        self.action_fold()

    def action_fold(self) -> None:
        cursor, entry = self.timeline.cursor, self.timeline.selected
        if cursor is None or entry is None:
            return
        if entry.key in self._open:
            del self._open[entry.key]
        else:
            self._open[entry.key] = self._view.items[cursor.section].original()
        self.timeline.hold()
        self.timeline.go_to(cursor)

    def action_copy(self) -> None:
        if entry := self.timeline.selected:
            self.copy(
                self._open.get(entry.key) or self._view.items[int(entry.key)].text, "this item"
            )

    def action_move(self, step: int) -> None:
        self.timeline.move(step)

    def action_page(self, pages: int) -> None:
        self.timeline.turn_page(pages)

    def action_first(self) -> None:
        self.timeline.go_to_start()

    def action_last(self) -> None:
        self.timeline.go_to_end()
