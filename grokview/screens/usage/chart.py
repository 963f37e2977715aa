"""A pane with the rows of a usage report, each with its bar."""

from rich.cells import cell_len
from rich.segment import Segment

from grokview.render import phrases
from grokview.render.lines import Line, fit
from grokview.render.palette import Palette
from grokview.render.safe import safe_line
from grokview.render.usage_text import Bars, cost_text, figures, label, tokens_text
from grokview.store.model.spending import UsageReport, UsageRow
from grokview.widgets.pane import Caption, Pane
from grokview.widgets.rows import RowList

_LABEL_SHARE = 0.62  # the most that names take of the room beside the figures
_LEAST_ROOM = 12  # cells for names and bars, below which the tokens are left out


class Chart:
    def __init__(self, report: UsageReport, title: Caption, id: str) -> None:
        self.rows: RowList[UsageRow] = RowList(self._paint_row, f"{id}-rows")
        self.pane = Pane(self.rows, title, id, remark=self._total, footnote=self._footnote)
        self._take(report)

    def _take(self, report: UsageReport) -> None:
        self.report = report
        self._bars = Bars(report)
        self._label_cells = max((cell_len(self._label(row)) for row in report.rows), default=0)

    def show(self, report: UsageReport, key: str | None = None) -> None:
        """Show a report, with the cursor on the row with that key if there is one."""
        self._take(report)
        rows = report.rows[::-1] if report.by == "day" else report.rows  # today at the top
        keys = [row.key for row in rows]
        self.rows.show(rows, keys.index(key) if key in keys else 0)
        self.pane.redraw()

    def _label(self, row: UsageRow) -> str:
        name = label(row, self.report.by)
        return f"fork: {name}" if row.session and row.session.is_copy else name

    def _paint_row(self, row: UsageRow, palette: Palette, width: int) -> list[Line]:
        cost, tokens = figures(row)
        if width - len(cost + tokens) < _LEAST_ROOM:
            tokens = ""
        room = max(0, width - len(cost + tokens) - 1)
        label_cells = min(self._label_cells, int(room * _LABEL_SHARE))
        bar_cells = max(0, room - label_cells - 2)
        name = self._label(row)
        if self.report.by == "project" and cell_len(name) > label_cells:
            name = f"…/{safe_line(phrases.project_name(row.key))}"
        bar = self._bars.of(row, bar_cells)
        return [
            [
                Segment(" "),
                *fit([Segment(name)], label_cells),
                Segment(f"  {bar:<{bar_cells}}", palette.accent),
                Segment(cost, palette.muted if row.cost is None else palette.bold),
                Segment(tokens, palette.muted),
            ]
        ]

    def _total(self, palette: Palette) -> Line:
        total = self.report.total
        if not self.report.rows:
            return []
        tokens = f" · {tokens_text(total.input_tokens)} in · {tokens_text(total.output_tokens)} out"
        cost = "cost unknown" if total.cost is None else cost_text(total)
        return [Segment(cost, palette.bold), Segment(tokens, palette.muted)]

    def _footnote(self, palette: Palette) -> Line:
        rows = phrases.count(len(self.report.rows), self.report.by)
        turns = phrases.count(self.report.total.turns, "turn")
        return [Segment(f"{rows} · {turns}", palette.muted)] if self.report.rows else []
