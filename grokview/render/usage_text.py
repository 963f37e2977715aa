"""The words, figures and bars of a usage report."""

import time
from datetime import date

from grokview.render import phrases
from grokview.render.safe import safe_line
from grokview.store.model.spending import Grouping, UsageReport, UsageRow

_EIGHTHS = " ▏▎▍▌▋▊▉"
_BAR_CELLS = 20
_ID_LENGTH = 36


def label(row: UsageRow, by: Grouping) -> str:
    if by == "day":
        day = date.fromisoformat(row.key)
        year = "" if day.year == time.localtime(time.time()).tm_year else f" {day.year}"
        return f"{day:%a} {day.day:>2} {day:%b}{year}"
    return safe_line(phrases.short_path(row.key) if by == "project" else row.title)


def cost_text(row: UsageRow) -> str:
    return phrases.cost(row.cost, row.cost_is_partial)


def tokens_text(number: int | None) -> str:
    return "?" if number is None else phrases.tokens(number)


def figures(row: UsageRow) -> tuple[str, str]:
    """Return the cost and the tokens, in columns. A "+" hangs out, so that the cents line up."""
    cost = cost_text(row)
    cost = cost if cost.endswith("+") else f"{cost} "
    tokens = f"{tokens_text(row.input_tokens):>7} in{tokens_text(row.output_tokens):>6} out"
    return f"{cost:>11}", tokens


class Bars:
    """Each row's bar, to the scale of the longest: by cost, or by tokens if no cost is known."""

    def __init__(self, report: UsageReport) -> None:
        self.show_tokens = report.total.cost_ticks is None
        self._most = max(map(self._amount, report.rows), default=0)

    def _amount(self, row: UsageRow) -> int:
        if self.show_tokens:
            return (row.input_tokens or 0) + (row.output_tokens or 0)
        return row.cost_ticks or 0

    def of(self, row: UsageRow, cells: int) -> str:
        amount = self._amount(row)
        if not amount or cells < 1:
            return ""
        whole, part = divmod(max(1, round(amount / self._most * cells * 8)), 8)
        return ("█" * whole + _EIGHTHS[part]).rstrip()


def caveat(report: UsageReport) -> str:
    """Return what the figures leave out, or ""."""
    if report.total.cost is None:
        return "No cost was recorded, so the bars show tokens."
    if report.total.cost_is_partial:
        return "+ means at least: some turns have no recorded cost, or are still running."
    return ""


def usage_lines(report: UsageReport) -> list[str]:
    """Return the report as a table. The names come last, where any length fits."""
    bars = Bars(report)

    def line(row: UsageRow, bar: str, name: str) -> str:
        cost, tokens = figures(row)
        return f"{cost}{tokens}  {bar:<{_BAR_CELLS}}  {name}"

    rows = [
        line(row, bars.of(row, _BAR_CELLS), _plain_label(row, report.by)) for row in report.rows
    ]
    return [*rows, line(report.total, "", "total")]


def _plain_label(row: UsageRow, by: Grouping) -> str:
    if by == "day":
        return f"{row.key} {date.fromisoformat(row.key):%a}"
    if by == "session":
        return f"{safe_line(row.key):<{_ID_LENGTH}}  {label(row, by)}"
    return label(row, by)
