"""`usage.json`: the tokens and the cost of each turn."""

from collections.abc import Iterable
from pathlib import Path

from grokview.store.disk import writing
from grokview.store.disk.values import Json, as_dict, as_dicts, as_int, encode_document, read_object
from grokview.store.model.clock import rfc3339
from grokview.store.model.session import Session
from grokview.store.model.usage import TurnUsage, Usage
from grokview.store.sources.grok.layout import USAGE
from grokview.store.sources.grok.log.outline import Outline
from grokview.store.sources.grok.times import stored_time_ms


def session_usage(directory: Path, outline: Outline) -> Usage:
    """Return the usage in `usage.json`, as `grok usage` does, unless the log has more turns."""
    logged = [turn for span in outline.spans for turn in span.usage]
    stored = [_stored_turn(turn) for turn in _read_turns(directory / USAGE)]
    if stored and Usage(stored).input_tokens >= Usage(logged).input_tokens:
        return Usage(stored, includes_background=True)
    return Usage(logged)


def _read_turns(path: Path) -> list[Json]:
    document = read_object(path) or {}
    return as_dicts(document.get("turns"))


def _stored_turn(turn: Json) -> TurnUsage:
    return TurnUsage(
        key=f"{turn.get('endedAt')}/{turn.get('inputTokens')}",
        time_ms=ended_ms(turn),
        input_tokens=as_int(turn.get("inputTokens")) or 0,
        output_tokens=as_int(turn.get("outputTokens")) or 0,
        cached_tokens=as_int(turn.get("cachedReadTokens")) or 0,
        cost_ticks=as_int(turn.get("costUsdTicks")),
        is_partial=turn.get("costIsPartial") is True,
    )


def ended_ms(stored_turn: Json) -> int:
    return stored_time_ms(stored_turn.get("endedAt"))


def usage_document(session_id: str, turns: list[Json]) -> Json:
    """Return a `usage.json` with these turns and their totals."""
    numbered = [{**turn, "turnNumber": number} for number, turn in enumerate(turns, 1)]
    totals = _summed(turns)
    return {"sessionId": session_id, "updatedAt": rfc3339(), "session": totals, "turns": numbered}


def add_turn(session: Session, turn: Json) -> None:
    """Add a turn to `usage.json`, in place of any that ended at the same time."""
    path = session.directory / USAGE
    turns = [known for known in _read_turns(path) if ended_ms(known) != ended_ms(turn)]
    writing.replace(path, encode_document(usage_document(session.id, [*turns, turn])))


def _summed(rows: Iterable[Json]) -> Json:
    """Return the rows' totals: numbers add up, a flag is set if any is, and else the last wins."""
    total: Json = {}
    for row in rows:
        for name, value in row.items():
            if name in ("turnNumber", "endedAt"):
                continue
            if isinstance(value, dict):
                total[name] = _summed([as_dict(total.get(name)), value])
            elif isinstance(value, bool):
                total[name] = value or total.get(name, False)
            elif isinstance(value, int):
                total[name] = (as_int(total.get(name)) or 0) + value
            else:
                total[name] = value
    return total
