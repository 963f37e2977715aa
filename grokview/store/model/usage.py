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

    def beyond(self, part: "Usage") -> "Usage":
        """Return what this has spent more than a part of it, as one turn or none."""
        input_tokens = self.input_tokens - part.input_tokens
        if input_tokens <= 0:
            return Usage([])
        cost = (self.cost or 0.0) - (part.cost or 0.0)
        rest = TurnUsage(
            key="",
            time_ms=0,
            input_tokens=input_tokens,
            output_tokens=max(0, self.output_tokens - part.output_tokens),
            cached_tokens=max(0, self.cached_tokens - part.cached_tokens),
            cost_ticks=round(cost * TICKS_PER_DOLLAR) if cost > 0 else None,
            is_partial=self.cost_is_partial,
        )
        return Usage([rest])
