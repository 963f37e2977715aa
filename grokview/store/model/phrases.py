"""Wording that several warnings share."""

from collections.abc import Iterable

_MOST_NAMED = 10


def some_of(names: Iterable[str]) -> str:
    """List names in order, and count the rest if there are many."""
    ordered = sorted(names)
    listed = ", ".join(ordered[:_MOST_NAMED])
    rest = len(ordered) - _MOST_NAMED
    return f"{listed} and {rest:,} more" if rest > 0 else listed


def prompt_numbers(numbers: Iterable[int]) -> str:
    """Name prompts, with each run of them as a range: "#0 to #3, #7"."""
    runs: list[list[int]] = []
    for number in sorted(numbers):
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    return ", ".join(
        f"#{run[0]} to #{run[-1]}" if len(run) > 2 else ", ".join(f"#{n}" for n in run)
        for run in runs
    )
