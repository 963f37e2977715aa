"""Words what a diff cannot see, or cannot be sure of."""

from grokview.store.files.tally import Tally
from grokview.store.model.phrases import prompt_numbers, some_of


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
    sentences = [f"{text}: {some_of(names)}." for text, names in names_by_sentence.items() if names]
    return [*unseen_commands(tally.with_unseen_commands), *sentences, *tally.warnings]


def unseen_commands(prompt_indexes: list[int], where: str = "") -> list[str]:
    if not prompt_indexes:
        return []
    prompts = prompt_numbers(prompt_indexes)
    return [
        f"Commands ran in {prompts}{where} with no checkpoint, so what they did may be missing."
    ]
