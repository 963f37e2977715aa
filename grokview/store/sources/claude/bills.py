"""Dollars, from the running totals that Claude Code writes when it leaves a session.

A total includes subagents, compactions and titles. It runs on across a resume, and also into a
fork that was made with `--fork-session`.
"""

import contextlib
from collections.abc import Generator
from pathlib import Path
from typing import NamedTuple

from grokview.store.disk.lines import parse, read_lines
from grokview.store.disk.values import Json, as_dict, as_index
from grokview.store.model.usage import TICKS_PER_DOLLAR, ModelUsage, TurnUsage
from grokview.store.sources.claude.records import time_ms_of

_MOST_DOLLARS = 10**8
_SLICE_BYTES = 1 << 20


class Total(NamedTuple):
    began_ms: int  # when the counting began
    time_ms: int
    ticks: int
    by_model: dict[str, int]  # ticks
    output_tokens: int
    is_partial: bool  # a model's price was not known


def total_in(record: Json, time_ms: int) -> Total | None:
    ticks = _ticks(record.get("totalCostUSD"))
    if ticks is None:
        return None
    models = {name: as_dict(spent) for name, spent in as_dict(record.get("modelUsage")).items()}
    return Total(
        began_ms=as_index(record.get("startTime")) or 0,
        time_ms=time_ms,
        ticks=ticks,
        by_model={name: _ticks(spent.get("costUSD")) or 0 for name, spent in models.items()},
        output_tokens=sum(as_index(spent.get("outputTokens")) or 0 for spent in models.values()),
        is_partial=record.get("hasUnknownModelCost") is True,
    )


def _ticks(dollars: object) -> int | None:
    if isinstance(dollars, int | float) and 0 <= dollars < _MOST_DOLLARS:
        return round(dollars * TICKS_PER_DOLLAR)
    return None


def total_at(transcript: Path, time_ms: int) -> Generator[float, None, Total | None]:
    """Return the last total that a transcript had at some time, reading it in slices."""
    found = None
    last_node = b""
    pause_at = _SLICE_BYTES
    with contextlib.suppress(OSError):
        for _, end, line in read_lines(transcript):
            if line and b'"parentUuid"' in line:
                last_node = line
            elif line and b'"cost-state"' in line:
                total = total_in(parse(line) or {}, time_ms_of(parse(last_node) or {}))
                if total and total.time_ms > time_ms:
                    break
                found = total or found
            if end >= pause_at:
                pause_at = end + _SLICE_BYTES
                yield 1.0
    return found


def bills(totals: list[Total], inherited: Total | None, turns: list[TurnUsage]) -> list[TurnUsage]:
    """Return what each total adds to the one before it. `turns` are the session's own."""
    found = []
    before = inherited
    counted_tokens = 0
    for total in totals:
        if before and (before.began_ms != total.began_ms or before.ticks > total.ticks):
            before = None
        counted_tokens += total.output_tokens - (before.output_tokens if before else 0)
        if total.ticks > (before.ticks if before else 0):
            # A run that was killed wrote no total, so the later ones lack what it spent.
            spent = sum(turn.output_tokens for turn in turns if turn.time_ms <= total.time_ms)
            found.append(_bill(total, before, total.is_partial or counted_tokens < spent))
        before = total
    return found


def _bill(total: Total, before: Total | None, is_partial: bool) -> TurnUsage:
    ticks = total.ticks - (before.ticks if before else 0)
    earlier = before.by_model if before else {}
    shares = {name: now - earlier.get(name, 0) for name, now in total.by_model.items()}
    dearest = max(shares, key=lambda name: shares[name], default="")
    shares[dearest] = shares.get(dearest, 0) + ticks - sum(shares.values())  # they were rounded
    return TurnUsage(
        key=f"bill {total.began_ms} {total.time_ms} {total.ticks}",
        time_ms=total.time_ms,
        input_tokens=0,
        output_tokens=0,
        cached_tokens=0,
        cost_ticks=ticks,
        is_partial=is_partial,
        is_bill=True,
        models=tuple(ModelUsage(name, 0, 0, 0, cost) for name, cost in shares.items() if cost),
        subagent_calls=0,
    )
