"""Tokens and cost. A cost that was not recorded is unknown, never zero."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from grokview.store.model.session import Session

TICKS_PER_DOLLAR = 10**10


class ModelUsage(NamedTuple):
    model: str
    input_tokens: int
    output_tokens: int
    cached_tokens: int
    cost_ticks: int | None


@dataclass(frozen=True, slots=True, kw_only=True)
class TurnUsage:
    key: str  # the same in every fork that inherits the turn
    time_ms: int
    input_tokens: int
    output_tokens: int
    cached_tokens: int
    cost_ticks: int | None
    is_partial: bool = False
    is_recorded: bool = True  # if not, even its tokens are unknown: it was killed, or still runs
    is_bill: bool = False  # it is no turn, but what earlier ones cost together, subagents' too
    is_billed: bool = False  # its cost is unknown, but a later bill includes it
    other_key: str = ""  # its key in a second record, of which a fork may have only one
    model: str = ""  # set if one model did all of it
    models: tuple[ModelUsage, ...] = ()  # set if several did
    calls: int = 0  # to a model
    subagent_calls: int | None = None  # how many of those were its subagents', if that is known

    @property
    def lacks_cost(self) -> bool:
        return self.cost_ticks is None and not self.is_billed

    def by_model(self) -> tuple[ModelUsage, ...]:
        return self.models or (
            ModelUsage(
                self.model,
                self.input_tokens,
                self.output_tokens,
                self.cached_tokens,
                self.cost_ticks,
            ),
        )


@dataclass(frozen=True)
class Usage:
    turns: list[TurnUsage]
    subagent_ids: tuple[str, ...] = ()  # of those that its turns began
    is_free_if_empty: bool = False  # whether having no turns means that nothing was spent
    may_lack_subagents: bool = False  # one of them worked on after the last turn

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
        if self.is_free_if_empty and not self.turns:
            return 0.0
        known = [turn.cost_ticks for turn in self.turns if turn.cost_ticks is not None]
        return sum(known) / TICKS_PER_DOLLAR if known else None

    @property
    def cost_is_partial(self) -> bool:
        if self.may_lack_subagents:
            return True
        return any(turn.lacks_cost or turn.is_partial for turn in self.turns)

    def own(self, session: Session) -> "Usage":
        """Return what the session spent itself, without the turns that it inherited."""
        if not session.is_copy:
            return self
        turns = [turn for turn in self.turns if not is_inherited(turn, session)]
        may_lack = self.may_lack_subagents and bool(turns)
        return replace(self, turns=turns, is_free_if_empty=True, may_lack_subagents=may_lack)

    def inherited(self, session: Session) -> "Usage":
        return Usage([turn for turn in self.turns if is_inherited(turn, session)])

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


def is_inherited(turn: TurnUsage, session: Session) -> bool:
    return session.is_copy and 0 < turn.time_ms <= session.created_at * 1000


def unrecorded_turn(key: str, time_ms: int, model: str) -> TurnUsage:
    return TurnUsage(
        key=key,
        time_ms=time_ms,
        input_tokens=0,
        output_tokens=0,
        cached_tokens=0,
        cost_ticks=None,
        is_recorded=False,
        model=model,
    )
