"""`usage.json`: the tokens and the cost of each turn."""

from collections.abc import Iterable
from pathlib import Path

from grokview.store.disk import writing
from grokview.store.disk.values import Json, as_dict, as_dicts, as_int, encode_document, read_object
from grokview.store.model.clock import rfc3339
from grokview.store.model.session import Session
from grokview.store.model.usage import TurnUsage
from grokview.store.sources.grok.layout import USAGE
from grokview.store.sources.grok.times import stored_time_ms
from grokview.store.sources.grok.usage_fields import turn_usage

STORED = "stored:"  # begins the key of a turn of this file


def stored_turns(directory: Path) -> list[TurnUsage]:
    """Return the file's turns, but for those that failed before they spent anything."""
    turns = [
        turn_usage(
            turn, f"{STORED}{turn.get('endedAt')}/{turn.get('inputTokens')}", ended_ms(turn), ""
        )
        for turn in _read_turns(directory / USAGE)
    ]
    return [turn for turn in turns if turn.input_tokens or turn.output_tokens or turn.cost_ticks]


def _read_turns(path: Path) -> list[Json]:
    document = read_object(path) or {}
    return as_dicts(document.get("turns"))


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
