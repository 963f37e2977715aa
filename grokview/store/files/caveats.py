"""Words what a diff cannot see, or cannot be sure of."""

from grokview.store.files.checkpointed.caveats import unstored_by_reason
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
            file.name
            for path, file in tally.files.items()
            if file.unplaced and path not in tally.unstored
        ],
        "Only the edits of these are recorded, and not the rest of their text": [
            file.name for file in files if file.recorded and file.recorded.excerpts
        ],
        "Nothing recorded what these held": [
            file.name for file in files if file.recorded and not file.recorded.excerpts
        ],
        "These may have had bytes that are not UTF-8 where they now show U+FFFD": [
            file.name for file in shown if file.is_lossy
        ],
        "These include edits of abandoned turns, which a rewind left in the files": [
            file.name
            for file in files
            if file.has_abandoned_edits and (file.recorded or file in shown)
        ],
    }
    sentences = [f"{text}: {some_of(names)}." for text, names in names_by_sentence.items() if names]
    return [*unseen_commands(tally.with_unseen_commands), *sentences, *other_warnings(tally)]


def other_warnings(tally: Tally) -> list[str]:
    """Return those about the records, which hold however the files are shown."""
    unstored = [
        f"Commands changed these, which were {why}, so checkpoints did not store them: {names}."
        for why, names in unstored_by_reason(tally.unstored, tally.directory).items()
    ]
    return [*unstored, *tally.warnings]


def unseen_commands(prompt_indexes: list[int], where: str = "") -> list[str]:
    if not prompt_indexes:
        return []
    prompts = prompt_numbers(prompt_indexes)
    return [
        f"Commands ran in {prompts}{where} with no checkpoint, so what they did may be missing."
    ]
