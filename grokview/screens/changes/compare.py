"""The compare screen: what two attempts did since they parted, and how their files differ."""

from collections.abc import Sequence
from functools import partial

from rich.segment import Segment
from textual.app import ComposeResult

from grokview.render import attempts
from grokview.render.diffs.files import file_view
from grokview.render.lines import Line, Piece
from grokview.render.palette import Palette
from grokview.render.safe import safe_line
from grokview.screens.actions.compare import read_comparison
from grokview.screens.actions.continue_ import continue_session
from grokview.screens.base import Context, Handlers
from grokview.screens.changes.compare_following import follow
from grokview.screens.changes.compare_layout import Needs, arrange
from grokview.screens.changes.diff_screen import DiffScreen, is_quick
from grokview.screens.keymap import Action, Where
from grokview.screens.places import Spot
from grokview.store.model.comparison import Attempt, Comparison
from grokview.store.model.session import Session
from grokview.widgets.bars import Header, Hint
from grokview.widgets.canvas import palette_of, text_width
from grokview.widgets.diff_pager import ROWS_PER_FOOTER_ROW
from grokview.widgets.pager import Pager
from grokview.widgets.pane import Pane, Panes
from grokview.widgets.pane_layout import FRAME, Board, place, rows_of

_MOST_MEASURED_FILES = 12
_ROWS_OF_A_MESSAGE = 2


class CompareScreen(DiffScreen):
    WHERE = Where.COMPARE

    def __init__(self, context: Context, comparison: Comparison) -> None:
        super().__init__(context)
        self._comparison = comparison
        self._sides = [self._side_pane(side) for side in attempts.SIDES]
        self._board = Board(*self._sides, self.files_pane, self.diff_pane)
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
        yield self._board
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
        self._show_and_follow(self._comparison)

    def on_resize(self) -> None:
        self._lay_out()

    def _lay_out(self) -> None:
        area = self._board.whole()
        palette = self.files.palette
        room = text_width(area.width // 2 - FRAME)
        texts = (self._paint_attempt(side, palette) for side in attempts.SIDES)
        needs = Needs(
            attempt_rows=max(rows_of(pieces, room, area.height) for pieces in texts),
            file_rows=max(1, len(self.files.rows)),
            file_columns=self.files.columns_needed(),
            diff_rows=area.height,
        )
        width = text_width(arrange(area, needs).diff.width - FRAME)
        regions = arrange(area, needs._replace(diff_rows=self._diff_rows(width, area.height)))
        panes = (*self._sides, self.files_pane, self.diff_pane)
        for pane, region in zip(panes, regions, strict=True):
            place(pane, region)

    def _diff_rows(self, width: int, most: int) -> int:
        """Return the rows of the tallest diff, so that the panes stay put from file to file."""
        files = self.changes.files
        if len(files) > _MOST_MEASURED_FILES or not all(map(is_quick, files)):
            return most
        palette = palette_of(self.app, False)
        heights = (rows_of(file_view(file, palette).pieces, width, most) for file in files)
        footer_rows = len(self._paint_footer(palette, width, most))
        rows = max(heights, default=_ROWS_OF_A_MESSAGE) + footer_rows
        return max(rows, (footer_rows - 1) * ROWS_PER_FOOTER_ROW)

    def _show_and_follow(self, comparison: Comparison) -> None:
        self._show(comparison)
        show_newer = partial(self._show, keeps_place=True)
        self.attempt(partial(follow, self, comparison, show_newer), "following")

    def _show(self, comparison: Comparison, keeps_place: bool = False) -> None:
        old_attempts = [self._attempt(side) for side in attempts.SIDES]
        self._comparison = comparison
        for side, pane, old in zip(attempts.SIDES, self._sides, old_attempts, strict=True):
            assert isinstance(pane.content, Pager)
            new = self._attempt(side)
            if (old.prompts, old.last_reply) != (new.prompts, new.last_reply):
                pane.content.show(partial(self._paint_attempt, side))
        if comparison.changes.warnings:
            when_empty = "No difference between their files is recorded."
        else:
            when_empty = "Both attempts left the same files."
        self.show_changes(comparison.changes, when_empty, keeps_place)
        self._lay_out()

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
            self._show_and_follow(await read_comparison(self, second, first))

        self.attempt(read_and_show, "reading")
