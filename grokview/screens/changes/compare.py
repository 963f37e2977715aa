"""The compare screen: what two attempts did since they parted, and how their files differ."""

from collections.abc import Sequence
from functools import partial

from rich.segment import Segment
from textual.app import ComposeResult
from textual.containers import Horizontal

from grokview.render import attempts
from grokview.render.lines import Line, Piece
from grokview.render.palette import Palette
from grokview.render.safe import safe_line
from grokview.screens.actions.compare import read_comparison
from grokview.screens.actions.continue_ import continue_session
from grokview.screens.base import Context, Handlers
from grokview.screens.changes.diff_screen import DiffScreen
from grokview.screens.keymap import Action, Where
from grokview.screens.places import Spot
from grokview.store.model.comparison import Attempt, Comparison
from grokview.store.model.session import Session
from grokview.widgets.bars import Header, Hint
from grokview.widgets.canvas import text_width
from grokview.widgets.pager import Pager
from grokview.widgets.pane import Pane, Panes

_FRAME = 2  # rows, and columns
_SHARE_OF_ATTEMPTS = 0.36  # of the screen's rows, at most


class CompareScreen(DiffScreen):
    WHERE = Where.COMPARE

    def __init__(self, context: Context, comparison: Comparison) -> None:
        super().__init__(context)
        self._comparison = comparison
        self._sides = [self._side_pane(side) for side in attempts.SIDES]
        self._attempts = Horizontal(*self._sides, id="attempts")
        self.panes = Panes(self.files_pane, self.diff_pane, *self._sides, on_change=self.redraw)

    def _side_pane(self, side: attempts.Side) -> Pane:
        return Pane(
            Pager(partial(self._paint_attempt, side), f"{side}-text"),
            lambda palette: attempts.title_line(self._attempt(side), side, palette),
            side,
            footnote=lambda palette: attempts.figures_line(self._attempt(side), palette),
        )

    def compose(self) -> ComposeResult:
        yield Header(self._paint_header, "header")
        yield self._attempts
        yield Horizontal(self.files_pane, self.diff_pane, id="body")
        yield self.key_bar

    def handlers(self) -> Handlers:
        return {
            **super().handlers(),
            Action.OPEN: self._open_attempt,
            Action.SWAP: self._swap,
            Action.CONTINUE: partial(continue_session, self),
        }

    def hints(self) -> Sequence[Hint]:
        hint = self.keymap.hint
        side = self._side_in_focus()
        return [
            Hint(self.keymap.keys(Action.NEXT_PANE)[0], "pane", Action.NEXT_PANE.command),
            hint(f"open the {side}", Action.OPEN),
            hint("swap", Action.SWAP),
            hint("back", Action.BACK),
            hint("side by side", Action.SIDE_BY_SIDE),
            hint(f"continue the {side}", Action.CONTINUE),
            hint("hunk", Action.NEXT_HUNK, Action.PREVIOUS_HUNK),
            hint("edit", Action.EDIT),
            hint("help", Action.HELP),
        ]

    def on_mount(self) -> None:
        self._show(self._comparison)

    def on_resize(self) -> None:
        """Make the attempts' panes as tall as their text, within their share of the screen."""
        width, height = self.app.size
        most = int(height * _SHARE_OF_ATTEMPTS)
        room = text_width(width // 2 - _FRAME)
        rows = 1
        for side in attempts.SIDES:
            pieces = self._paint_attempt(side, self.files.palette)[:most]
            rows = max(rows, sum(len(piece.draw(room)) for piece in pieces))
        self._attempts.styles.height = min(most, rows + _FRAME)

    def _show(self, comparison: Comparison) -> None:
        self._comparison = comparison
        for side, pane in zip(attempts.SIDES, self._sides, strict=True):
            assert isinstance(pane.content, Pager)
            pane.content.show(partial(self._paint_attempt, side))
        if comparison.changes.warnings:
            when_empty = "No difference between their files is recorded."
        else:
            when_empty = "Both attempts left the same files."
        self.show_changes(comparison.changes, when_empty)

    def _attempt(self, side: attempts.Side) -> Attempt:
        return self._comparison.first if side == "first" else self._comparison.second

    def _side_in_focus(self) -> attempts.Side:
        """The files and the diff count as the second's, since they show what it left."""
        return "first" if self._sides[0].is_in_focus else "second"

    def subject(self) -> Session:
        return self._attempt(self._side_in_focus()).session

    def directory(self) -> str:
        return self._comparison.second.session.cwd

    def scope_name(self) -> str:
        return "first → second"

    def _paint_attempt(self, side: attempts.Side, palette: Palette) -> list[Piece]:
        return attempts.attempt_pieces(self._attempt(side), palette)

    def _paint_header(self, palette: Palette, _width: int, _height: int) -> list[Line]:
        parting = safe_line(attempts.parting(self._comparison))
        return [[Segment(" Compare  ", palette.accent + palette.bold), Segment(parting)]]

    def _open_attempt(self) -> None:
        attempt = self._attempt(self._side_in_focus())
        prompt_index = attempt.prompts[0].prompt_index if attempt.prompts else None
        self.context.navigator.open_timeline(Spot(attempt.session, prompt_index))

    def _swap(self) -> None:
        first = self._comparison.first.session
        second = self._comparison.second.session

        async def read_and_show() -> None:
            self._show(await read_comparison(self, second, first))

        self.attempt(read_and_show, "reading")
