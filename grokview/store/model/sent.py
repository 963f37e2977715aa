"""What the model would be sent with the next prompt."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from grokview.store.model.entries import EntryKind

Category = Literal["typed", "injected", "replies", "tool results"]
# A filler stands in for the result of a call that never got one.
SentState = Literal["whole", "pruned", "trimmed", "filler"]


class SentCall(NamedTuple):
    verb: str  # that of its tool, or else the tool's name
    title: str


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
    speaker: str = "grok"  # whose model made the replies
    calls: tuple[SentCall, ...] = ()  # those that it makes, or the one that it answers
    # Reads what it stands for: a shortened result at full length, or a summary's segment.
    original: Callable[[], str | None]


@dataclass(frozen=True)
class ModelView:
    items: list[SentItem]
    window: int  # in tokens
    warnings: list[str]
    reported_tokens: int | None = None  # the context's size when it was last counted
    tool_tokens: int = 0  # the tools' definitions, which are sent too but are no items
    is_window_known: bool = True  # if not, `window` is the usual size
    agent: str = "grok"  # who reported that count

    @property
    def tokens(self) -> int:
        return sum(item.tokens for item in self.items)

    @property
    def total_tokens(self) -> int:
        return self.tokens + self.tool_tokens

    def breakdown(self) -> dict[Category, int]:
        totals: dict[Category, int] = dict.fromkeys(get_args(Category), 0)
        for item in self.items:
            totals[item.category] += item.tokens
        return totals
