"""A chart of what was spent, above the sessions that make up the cursor's row."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, get_args

from rich.segment import Segment
from textual.app import ComposeResult

from grokview.render.lines import Line
from grokview.render.palette import Palette
from grokview.render.safe import safe_line
from grokview.render.usage_text import caveat, label
from grokview.screens.base import AnyScreen, BaseScreen, Context, Handlers
from grokview.screens.keymap import Action, Where
from grokview.screens.movement import movement, pane_hint, pane_movement
from grokview.screens.places import Spot
from grokview.screens.usage.chart import Chart
from grokview.store.model.periods import day_start, week_start
from grokview.store.model.progress import Progress
from grokview.store.model.spending import Grouping, UsageReport, UsageRow
from grokview.widgets.bars import Hint, Panel
from grokview.widgets.pane import Panes

if TYPE_CHECKING:
    from grokview.store.api import Spending


class _Period(NamedTuple):
    name: str
    start: Callable[[], float | None]


_PERIODS = (
    _Period("all time", lambda: None),
    _Period("last 30 days", partial(day_start, 29)),
    _Period("this week, from Monday", week_start),
    _Period("today", partial(day_start, 0)),
)
_FRAME_ROWS = 2
_GROUPINGS: tuple[Grouping, ...] = get_args(Grouping)


def _after(current: int, choices: Sequence[object]) -> int:
    return (current + 1) % len(choices)


class UsageScreen(BaseScreen[None]):
    CSS_PATH = "screen.tcss"
    WHERE = Where.USAGE

    def __init__(self, context: Context, spending: Spending) -> None:
        super().__init__(context)
        self._spending = spending
        self._grouping = 0
        self._period = 0
        self._has_left = False  # for a screen from which more can be spent
        report = self._report()
        self.chart = Chart(report, self._chart_title, "chart")
        self.parts = Chart(report, self._parts_title, "parts")
        self.chart.rows.report_move = self._show_parts
        self.chart.rows.when_empty = self._paint_empty
        self._caveat = Panel(self._paint_caveat, "caveat")
        self._panes = Panes(self.chart.pane, self.parts.pane, on_change=self.redraw)

    def compose(self) -> ComposeResult:
        yield self.chart.pane
        yield self.parts.pane
        yield self._caveat
        yield self.key_bar

    def on_mount(self) -> None:
        self._show()

    def _report(self) -> UsageReport:
        return self._spending.report(_GROUPINGS[self._grouping], _PERIODS[self._period].start())

    def _show(self) -> None:
        selected = self.chart.rows.selected
        self.chart.show(self._report(), selected.key if selected else None)
        self.chart.pane.styles.height = max(1, len(self.chart.report.rows)) + _FRAME_ROWS
        self._caveat.display = bool(self._caveat_text())
        self._show_parts()
        self.redraw()

    def _show_parts(self) -> None:
        """Show the cursor's row by session, or a session by day."""
        by = self.chart.report.by
        row = self.chart.rows.selected
        within = (by, row.key if row else "")
        since = _PERIODS[self._period].start()
        selected = self.parts.rows.selected if self._focused is self.parts else None
        report = self._spending.report("day" if by == "session" else "session", since, within)
        self.parts.show(report, selected.key if selected else None)

    # Keys

    @property
    def _focused(self) -> Chart:
        return self.chart if self._panes.focused is self.chart.pane else self.parts

    def handlers(self) -> Handlers:
        rows = self._focused.rows
        return {
            **super().handlers(),
            **movement(rows, rows.move),
            **pane_movement(self._panes, rows),
            Action.OPEN: self._open,
            Action.GROUPING: self._next_grouping,
            Action.PERIOD: self._next_period,
        }

    def hints(self) -> Sequence[Hint]:
        hint = self.keymap.hint
        return [
            hint("open" if self._session_row() else "sessions", Action.OPEN),
            hint(f"by {_GROUPINGS[_after(self._grouping, _GROUPINGS)]}", Action.GROUPING),
            hint("period", Action.PERIOD),
            pane_hint(self.keymap),
            hint("back", Action.BACK),
            hint("help", Action.HELP),
        ]

    def _next_grouping(self) -> None:
        self._grouping = _after(self._grouping, _GROUPINGS)
        self._panes.focus(self.chart.pane)
        self._show()

    def _next_period(self) -> None:
        self._period = _after(self._period, _PERIODS)
        self._show()

    def _session_row(self) -> UsageRow | None:
        """Return the row of the session that the cursor is on, or whose days it is in."""
        if self.chart.report.by == "session":
            return self.chart.rows.selected
        return self.parts.rows.selected if self._focused is self.parts else None

    def on_row_list_activated(self) -> None:
        self._open()

    def _open(self) -> None:
        row = self._session_row()
        if self.chart.rows.selected is None:
            self.tell("There is nothing to open.", "warning")
        elif row is None:
            self._panes.focus(self.parts.pane)
        elif row.session is None or not os.path.exists(row.session.path):
            self.tell("The session has been deleted.", "warning")
        else:
            self._has_left = True
            self.context.navigator.open_timeline(Spot(row.session))

    def on_screen_resume(self) -> None:
        if self._has_left:
            self._has_left = False
            self.attempt(self._read_again, "usage")

    async def _read_again(self) -> None:
        self._spending = await read_spending(self)
        self._show()

    # Painting

    def _chart_title(self, _palette: Palette) -> Line:
        return [Segment(f"Usage by {self.chart.report.by} · {_PERIODS[self._period].name}")]

    def _parts_title(self, _palette: Palette) -> Line:
        row = self.chart.rows.selected
        parts = "Days" if self.parts.report.by == "day" else "Sessions"
        name = " ".join(label(row, self.chart.report.by).split()) if row else ""
        return [Segment(f"{parts} · {name}" if row else parts)]

    def _paint_empty(self, palette: Palette, _width: int) -> list[Line]:
        text = " Nothing has been spent yet."
        if self._period:
            text = f" Nothing was spent then. {self.keymap.name(Action.PERIOD)} changes the period."
        return [[Segment(text, palette.muted)]]

    def _caveat_text(self) -> str:
        report = self.chart.report
        return " ".join([*report.warnings, caveat(report)]).strip()

    def _paint_caveat(self, palette: Palette, _width: int, _height: int) -> list[Line]:
        return [[Segment(f" {safe_line(self._caveat_text())}", palette.caution)]]


async def read_spending(screen: AnyScreen) -> Spending:
    def read(progress: Progress) -> Spending:
        spending = screen.store.spending(progress=progress)
        for grouping in _GROUPINGS:  # so that no key has to wait for one
            spending.report(grouping)
        return spending

    return await screen.jobs.in_thread("Reading sessions", read)
