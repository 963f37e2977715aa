"""`grokview usage`: print cost and tokens by day, project, model or session."""

from __future__ import annotations

import argparse
import time
from typing import TYPE_CHECKING

from grokview.cli.arguments import Parser
from grokview.cli.output import Json, progress_line, say, say_json, tell, warn
from grokview.store.api import Store
from grokview.store.model.periods import parse_period

if TYPE_CHECKING:
    from grokview.store.model.spending import UsageRow

EXAMPLE = "--by project --since 7d"


def add_arguments(parser: Parser) -> None:
    groupings = ("day", "project", "model", "session")
    parser.choice("--by", groupings, "what a row is (default: day)", default="day")
    text = "only turns since then: 12h, 7d, today, week (from Monday) or 2026-01-31"
    parser.value("--since", "AGE", text, type=_moment)
    parser.json_flag()


def _moment(text: str) -> float:
    period = parse_period(text, time.time())
    if period is None:
        raise argparse.ArgumentTypeError(
            f"{text!r} is neither an age, like 12h, 7d or 2w, nor a day, like today or 2026-01-31"
        )
    return period.start


def run(options: argparse.Namespace, store: Store) -> None:
    from grokview.render.usage_text import caveat, usage_lines

    with progress_line("Reading sessions") as progress:
        report = store.usage(options.by, options.since, progress=progress)
    warn(report.warnings)
    if options.json:
        rows = [{"key": row.key, "title": row.title, **_figures(row)} for row in report.rows]
        say_json({"total": _figures(report.total), "rows": rows})
    elif report.rows:
        say("\n".join(usage_lines(report)))
        if note := caveat(report):
            say(f"\n{note}")
    elif options.since is not None:
        tell("Nothing was spent in that time. Without --since, all time counts.")
    else:
        tell(f"No turns in {store.sessions_folder}. Run grok first, or give --home.")


def _figures(row: UsageRow) -> Json:
    return {
        "cost": row.cost,
        "cost_ticks": row.cost_ticks,
        "cost_is_partial": row.cost_is_partial,
        "input_tokens": row.input_tokens,
        "output_tokens": row.output_tokens,
        "cached_tokens": row.cached_tokens,
        "tokens_are_partial": row.tokens_are_partial,
        "turns": row.turns,
    }
