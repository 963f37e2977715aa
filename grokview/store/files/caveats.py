"""Words what a diff cannot see, or cannot be sure of."""

from collections.abc import Iterable

from grokview.store.files.tally import Tally

_MOST_NAMED = 8


def caveats(tally: Tally) -> list[str]:
    files = sorted(tally.files.values(), key=lambda file: file.name)
    shown = [file for file in files if file.by_agent and not file.by_agent.is_empty]
    names_by_sentence = {
        "These may hold changes that are not the agent's": [
            file.name for file in shown if file.by_agent and file.by_agent.is_mixed
        ],
        "Nothing recorded the text that an edit found in these, so that edit may be missing": [
            file.name for file in files if file.unplaced
        ],
        "These may have had bytes that are not UTF-8 where they now show U+FFFD": [
            file.name for file in shown if file.is_lossy
        ],
        "These include edits of abandoned turns, which a rewind left in the files": [
            file.name for file in shown if file.has_abandoned_edits
        ],
    }
    sentences = [f"{text}: {listed(names)}." for text, names in names_by_sentence.items() if names]
    return [*unseen_commands(tally.with_unseen_commands), *sentences, *tally.warnings]


def unseen_commands(prompt_indexes: list[int], where: str = "") -> list[str]:
    if not prompt_indexes:
        return []
    prompts = listed(_runs(prompt_indexes))
    return [
        f"Commands ran in {prompts}{where} with no checkpoint, so what they did may be missing."
    ]


def listed(names: Iterable[str]) -> str:
    every = list(names)
    named = ", ".join(every[:_MOST_NAMED])
    return f"{named} and {len(every) - _MOST_NAMED} more" if len(every) > _MOST_NAMED else named


def _runs(numbers: list[int]) -> list[str]:
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    return [f"#{run[0]}" if len(run) == 1 else f"#{run[0]} to #{run[-1]}" for run in runs]
