"""The stretches of a session whose changes can be shown, and the list of them."""

from bisect import bisect_left
from collections.abc import Sequence, Set
from typing import Literal, NamedTuple, overload

from grokview.store.model.diffs import Diffstat


class Scope(NamedTuple):
    """All prompts, those from `first` to `last`, or the time between `first` and the one before.

    "since" is the time after the last prompt. Its `first` is the number that the next will have.
    """

    kind: Literal["all", "prompts", "between", "since"]
    first: int = 0
    last: int = 0

    @property
    def is_by_others(self) -> bool:
        return self.kind in ("between", "since")

    @property
    def name(self) -> str:
        if self.kind == "all":
            return "all prompts"
        if self.kind == "between":
            return f"before #{self.first}"
        if self.kind == "since":
            return f"since #{self.first - 1}"
        return f"#{self.first}" if self.first == self.last else f"#{self.first}..#{self.last}"


ALL = Scope("all")


class RowTally(NamedTuple):
    """What a scope's row says of its changes."""

    stat: Diffstat
    is_mixed: bool = False  # of the time between prompts: a command may have made them all


def one_prompt(prompt_index: int) -> Scope:
    return Scope("prompts", prompt_index, prompt_index)


def time_before(prompt_index: int) -> Scope:
    return Scope("between", prompt_index, prompt_index)


def time_since(prompt_count: int) -> Scope:
    return Scope("since", prompt_count, prompt_count)


class ScopeRows(Sequence[Scope]):
    """All prompts together, then each, among the user's own edits where there are any.

    A row is made when it is asked for, since there may be tens of thousands.
    """

    def __init__(self, prompt_count: int, with_edits: Set[Scope]) -> None:
        self._prompt_count = prompt_count
        possible = {time_before(row.first) for row in with_edits if row.first < prompt_count}
        possible.add(time_since(prompt_count))
        self._by_others = sorted(possible & with_edits, key=lambda row: row.first)
        top = 1 if prompt_count else 0
        # The number of each of those rows.
        self._numbers = [top + row.first + place for place, row in enumerate(self._by_others)]
        self._length = top + prompt_count + len(self._by_others)

    def __len__(self) -> int:
        return self._length

    @overload
    def __getitem__(self, index: int) -> Scope: ...

    @overload
    def __getitem__(self, index: slice) -> list[Scope]: ...

    def __getitem__(self, index: int | slice) -> Scope | list[Scope]:
        numbers = range(self._length)[index]
        return self._row(numbers) if isinstance(numbers, int) else list(map(self._row, numbers))

    def _row(self, number: int) -> Scope:
        above = bisect_left(self._numbers, number)
        if number in self._numbers[above : above + 1]:
            return self._by_others[above]
        return one_prompt(number - 1 - above) if number else ALL

    def number_of(self, row: Scope) -> int | None:
        if row in self._by_others:
            return self._numbers[self._by_others.index(row)]
        if row == ALL and self._prompt_count:
            return 0
        if row != one_prompt(row.first) or not 0 <= row.first < self._prompt_count:
            return None
        return 1 + row.first + sum(1 for other in self._by_others if other.first <= row.first)
