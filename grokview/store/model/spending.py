"""What many sessions spent, in rows that add up to the total."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from grokview.store.model.session import Session
from grokview.store.model.usage import TICKS_PER_DOLLAR, TurnUsage

Grouping = Literal["day", "project", "model", "session"]


class Charge(NamedTuple):
    """A turn that was paid for, once."""

    session: Session  # that it is charged to, which is a subagent's parent
    turn: TurnUsage
    is_deleted: bool = False  # the session has gone, and only a fork of it still has the turn


@dataclass(frozen=True, kw_only=True)
class UsageRow:
    key: str  # a day as 2026-12-25, a project's directory, a model, or a session's id
    title: str  # a session's; otherwise the key
    cost_ticks: int | None  # whole numbers, which add up exactly
    cost_is_partial: bool  # some turn's cost is unknown, so the true sum is higher
    input_tokens: int | None  # cached ones included
    output_tokens: int | None
    cached_tokens: int | None
    tokens_are_partial: bool
    turns: int
    session: Session | None = None  # of a session's row, unless it has been deleted

    @property
    def cost(self) -> float | None:
        """In dollars."""
        return None if self.cost_ticks is None else self.cost_ticks / TICKS_PER_DOLLAR


@dataclass(frozen=True, kw_only=True)
class UsageReport:
    by: Grouping
    total: UsageRow
    rows: list[UsageRow]  # days in order; the others with the dearest first
    warnings: list[str]
