"""`usage.json`: the tokens and the cost of each turn."""

from collections.abc import Iterable
from pathlib import Path

from grokview.store.disk import writing
from grokview.store.disk.values import Json, as_dict, as_dicts, as_int, encode_document, read_object
from grokview.store.model.clock import parse_time, rfc3339
from grokview.store.model.session import Session
from grokview.store.model.usage import TurnUsage, Usage
from grokview.store.sources.grok.layout import USAGE
from grokview.store.sources.grok.log.outline import Outline


def session_usage(directory: Path, outline: Outline) -> Usage:
    """From `usage.json`, as `grok usage` has it, unless the log knows of more turns."""
    logged = [turn for span in outline.spans for turn in span.usage]
    stored = as_dicts((read_object(directory / USAGE) or {}).get("turns"))
    turns = [_stored_turn(turn) for turn in stored]
    if turns and Usage(turns).input_tokens >= Usage(logged).input_tokens:
        return Usage(turns, includes_background=True)
    return Usage(logged)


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
    return int((parse_time(stored_turn.get("endedAt")) or 0) * 1000)


def usage_document(session_id: str, turns: list[Json]) -> Json:
    """A `usage.json` with these turns and their totals."""
    numbered = [{**turn, "turnNumber": number} for number, turn in enumerate(turns, 1)]
    totals = _summed(turns)
    return {"sessionId": session_id, "updatedAt": rfc3339(), "session": totals, "turns": numbered}


def add_turn(session: Session, turn: Json) -> None:
    path = session.directory / USAGE
    turns = [
        known
        for known in as_dicts((read_object(path) or {}).get("turns"))
        if ended_ms(known) != ended_ms(turn)
    ]
    writing.replace(path, encode_document(usage_document(session.id, [*turns, turn])))


def _summed(rows: Iterable[Json]) -> Json:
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
