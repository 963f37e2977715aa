"""Tokens and cost. A cost that grok did not record is unknown, never zero."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from grokview.store.clock import parse_time, rfc3339
from grokview.store.disk import writing
from grokview.store.disk.values import Json, as_dict, as_dicts, as_int, encode_document, read_object
from grokview.store.layout import USAGE
from grokview.store.log.outline import Outline
from grokview.store.log.spans import TurnUsage
from grokview.store.session import Session

TICKS_PER_DOLLAR = 10**10


@dataclass(frozen=True)
class Usage:
    turns: list[TurnUsage]
    includes_background: bool = False  # whether background subagents are counted in

    @property
    def input_tokens(self) -> int:
        return sum(turn.input_tokens for turn in self.turns)

    @property
    def output_tokens(self) -> int:
        return sum(turn.output_tokens for turn in self.turns)

    @property
    def cached_tokens(self) -> int:
        return sum(turn.cached_tokens for turn in self.turns)

    @property
    def cost(self) -> float | None:
        known = [turn.cost_ticks for turn in self.turns if turn.cost_ticks is not None]
        return sum(known) / TICKS_PER_DOLLAR if known else None

    @property
    def cost_is_partial(self) -> bool:
        return any(turn.cost_ticks is None or turn.is_partial for turn in self.turns)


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
        f"{turn.get('endedAt')}/{turn.get('inputTokens')}",
        ended_ms(turn),
        as_int(turn.get("inputTokens")) or 0,
        as_int(turn.get("outputTokens")) or 0,
        as_int(turn.get("cachedReadTokens")) or 0,
        as_int(turn.get("costUsdTicks")),
        turn.get("costIsPartial") is True,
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
