"""The stretches of a session whose changes can be shown, and the list of them."""

from collections.abc import Container
from typing import Literal, NamedTuple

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


def scope_rows(prompt_count: int, with_edits: Container[Scope]) -> list[Scope]:
    """Return all prompts together, then each, among the user's own edits where there are any."""
    rows = [ALL] if prompt_count else []
    for prompt_index in range(prompt_count):
        if time_before(prompt_index) in with_edits:
            rows.append(time_before(prompt_index))
        rows.append(one_prompt(prompt_index))
    if time_since(prompt_count) in with_edits:
        rows.append(time_since(prompt_count))
    return rows
