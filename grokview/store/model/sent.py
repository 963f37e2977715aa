"""What the model would be sent with the next prompt."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, get_args

from grokview.store.model.entries import EntryKind

Category = Literal["typed", "injected", "replies", "tool results"]
# A filler stands in for the result of a call that never got one.
SentState = Literal["whole", "pruned", "trimmed", "filler"]


@dataclass(slots=True, kw_only=True)
class SentItem:
    kind: EntryKind
    text: str
    tokens: int
    category: Category
    state: SentState
    synthetic_reason: str | None
    prompt_index: int | None
    is_summary: bool
    # Reads what it stands for: a shortened result at full length, or a summary's segment.
    original: Callable[[], str | None]


@dataclass(frozen=True)
class ModelView:
    items: list[SentItem]
    window: int  # in tokens
    warnings: list[str]
    reported_tokens: int | None = None  # the context's size when it was last counted
    tool_tokens: int = 0  # the tools' definitions, which are sent too but are no items

    @property
    def tokens(self) -> int:
        return sum(item.tokens for item in self.items)

    def breakdown(self) -> dict[Category, int]:
        totals: dict[Category, int] = dict.fromkeys(get_args(Category), 0)
        for item in self.items:
            totals[item.category] += item.tokens
        return totals
