"""Tokens and cost. A cost that was not recorded is unknown, never zero."""

from dataclasses import dataclass

TICKS_PER_DOLLAR = 10**10


@dataclass(frozen=True, slots=True, kw_only=True)
class TurnUsage:
    key: str  # the same in every fork that inherits the turn
    time_ms: int
    input_tokens: int
    output_tokens: int
    cached_tokens: int
    cost_ticks: int | None
    is_partial: bool = False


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
