"""Adding charges up by day, project, model or session."""

import time
from collections import defaultdict
from functools import cache
from typing import NamedTuple, get_args

from grokview.store.model.errors import UsageError
from grokview.store.model.project import Project
from grokview.store.model.session import Session
from grokview.store.model.spending import Charge, Grouping, UsageReport, UsageRow
from grokview.store.model.usage import ModelUsage

_UNKNOWN = "unknown"


class _Share(NamedTuple):
    """One model's part of a charge."""

    charge: Charge
    usage: ModelUsage


class Spending:
    """What every session has spent, ready to be grouped in any way."""

    def __init__(self, charges: list[Charge], warnings: list[str]) -> None:
        self._shares = [_Share(each, usage) for each in charges for usage in each.turn.by_model()]
        self._warnings = warnings
        self._project_of = cache(_project_of)
        self._grouped = cache(self._group)

    def report(
        self, by: Grouping, since: float | None = None, within: tuple[Grouping, str] | None = None
    ) -> UsageReport:
        """`within` keeps only one row of another grouping, by its key."""
        if by not in get_args(Grouping):
            raise UsageError(f"Usage is by {', '.join(get_args(Grouping))}; not by {by!r}.")
        if within:
            grouping, key = within
            groups = self._by_key(self._grouped(grouping).get(key, []), by)
        else:
            groups = self._grouped(by)
        recent = {key: _since(shares, since) for key, shares in groups.items()}
        rows = [_row(key, shares, by == "session") for key, shares in recent.items() if shares]
        total = _row("total", [share for shares in recent.values() for share in shares])
        rows.sort(key=_in_order if by == "day" else _dearest_first)
        return UsageReport(by=by, total=total, rows=rows, warnings=self._warnings)

    def total(self, since: float) -> UsageRow:
        return _row("total", _since(self._shares, since))

    def _group(self, by: Grouping) -> dict[str, list[_Share]]:
        return self._by_key(self._shares, by)

    def _by_key(self, shares: list[_Share], by: Grouping) -> dict[str, list[_Share]]:
        groups = defaultdict(list)
        for share in shares:
            groups[self._key(share, by)].append(share)
        return groups

    def _key(self, share: _Share, by: Grouping) -> str:
        session = share.charge.session
        match by:
            case "day":
                return time.strftime("%Y-%m-%d", time.localtime(_time(share.charge)))
            case "project":
                return self._project_of(session.source_dir or session.cwd)
            case "model":
                is_only_model = not share.charge.turn.models
                return share.usage.model or (session.model if is_only_model else "") or _UNKNOWN
            case "session":
                return session.id


def _since(shares: list[_Share], since: float | None) -> list[_Share]:
    return shares if since is None else [each for each in shares if _time(each.charge) >= since]


def _time(charge: Charge) -> float:
    return charge.turn.time_ms / 1000 or charge.session.updated_at


def _project_of(cwd: str) -> str:
    return Project(cwd).main_root if cwd.startswith("/") and "\0" not in cwd else cwd or _UNKNOWN


def _row(key: str, shares: list[_Share], is_session: bool = False) -> UsageRow:
    recorded = [share.usage for share in shares if share.charge.turn.is_recorded]
    costs = [usage.cost_ticks for usage in recorded if usage.cost_ticks is not None]
    has_tokens = bool(recorded) or not shares
    is_incomplete = any(share.charge.turn.is_partial for share in shares)
    lacks_costs = any(
        share.usage.cost_ticks is None and not (costs and share.charge.turn.is_billed)
        for share in shares
    )
    session: Session | None = shares[0].charge.session if is_session else None
    return UsageRow(
        key=key,
        title=session.title if session else key,
        cost_ticks=sum(costs) if costs or not shares else None,
        cost_is_partial=is_incomplete or lacks_costs,
        input_tokens=sum(usage.input_tokens for usage in recorded) if has_tokens else None,
        output_tokens=sum(usage.output_tokens for usage in recorded) if has_tokens else None,
        cached_tokens=sum(usage.cached_tokens for usage in recorded) if has_tokens else None,
        tokens_are_partial=len(recorded) < len(shares),
        turns=len({id(share.charge) for share in shares if not share.charge.turn.is_bill}),
        session=None if is_session and shares[0].charge.is_deleted else session,
    )


def _in_order(row: UsageRow) -> tuple[int, int, str]:
    return 0, 0, row.key


def _dearest_first(row: UsageRow) -> tuple[int, int, str]:
    return -(row.cost_ticks or 0), -(row.input_tokens or 0), row.key
