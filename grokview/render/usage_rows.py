"""What each prompt of a session spent, as a table."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from rich.segment import Segment

from grokview.render import phrases
from grokview.render.lines import Line, spread
from grokview.render.outline import prompt_label
from grokview.render.palette import Palette
from grokview.store.model.details import Details, PromptUsage
from grokview.store.model.usage import Usage

_BARS = "▁▂▃▄▅▆▇█"


class OtherUsage(NamedTuple):
    """What the total has beyond the prompts."""

    name: str
    usage: Usage


UsageRow = PromptUsage | OtherUsage


def usage_rows(details: Details) -> list[UsageRow]:
    rest = [
        OtherUsage("abandoned turns", details.abandoned_usage),
        OtherUsage("outside any prompt", details.other_usage),
    ]
    return [*details.by_prompt, *(other for other in rest if other.usage.turns)]


def column_names(palette: Palette) -> Line:
    return [Segment(_columns("input", "output", "cost"), palette.muted)]


def usage_line(row: UsageRow, palette: Palette, width: int) -> Line:
    if isinstance(row, OtherUsage):
        left = [Segment(row.name, palette.muted)]
    else:
        number = Segment(f"#{row.prompt_index} ", palette.accent)
        left = [number, prompt_label(row.preview, row.reason, palette)]
    usage = row.usage
    if not any(turn.is_recorded for turn in usage.turns):
        return spread(left, [Segment("usage not recorded", palette.muted)], width)
    cost = phrases.cost(usage.cost, usage.cost_is_partial)
    figures = _columns(f"{usage.input_tokens:,}", f"{usage.output_tokens:,}", cost)
    return spread(left, [Segment(figures)], width)


def _columns(input_tokens: str, output_tokens: str, cost: str) -> str:
    return f"{input_tokens:>9} {output_tokens:>8} {cost:>8}"


def trend(details: Details, palette: Palette, width: int) -> Line:
    """Return a bar for each prompt. The bars are of tokens unless every cost is known."""
    spent = [prompt.usage for prompt in details.by_prompt]
    if any(turn.is_bill for turn in details.usage.turns) or _lacks_costs(details.usage):
        label = "tokens by prompt "
        values = [float(usage.input_tokens) for usage in spent]
    else:
        label = "cost by prompt "
        values = [usage.cost or 0.0 for usage in spent]
    if len(values) < 2 or not any(values):
        return []
    bars = sparkline(values, width - len(label))
    return [Segment(label, palette.muted), Segment(bars, palette.accent)]


def _lacks_costs(usage: Usage) -> bool:
    return usage.cost is None or usage.cost_is_partial


def sparkline(values: Sequence[float], width: int) -> str:
    """Return a bar for each value. With more values than cells, a bar is the mean of several."""
    if not values:
        return ""
    cells = min(len(values), max(1, width))
    cuts = [len(values) * cell // cells for cell in range(cells + 1)]
    means = [sum(values[start:end]) / (end - start) for start, end in pairwise(cuts)]
    highest = max(means) or 1
    tallest_bar = len(_BARS) - 1
    return "".join(_BARS[round(max(0, mean) / highest * tallest_bar)] for mean in means)
