"""The words with which the user tells the agent of a revert. It is not told in any other way."""

from collections.abc import Sequence

from grokview.store.model.changes import Choice, FileChange
from grokview.store.operations.revert_files import listed
from grokview.store.operations.revert_hunk import ChosenHunk

_LONGEST_QUOTE = 60  # characters


def numbered(first: int, last: int) -> str:
    return f"#{first}" if first == last else f"#{first} to #{last}"


def sentence_for(
    first: int,
    prompts: Sequence[str],
    written: Sequence[tuple[FileChange, Choice]],
    hunk: ChosenHunk | None,
) -> str:
    # The agent does not know our numbers, so each prompt is quoted too.
    which = f"prompt {_quoted(first, prompts[0])}"
    if len(prompts) > 1:
        last = first + len(prompts) - 1
        which = f"prompts {_quoted(first, prompts[0])} to {_quoted(last, prompts[-1])}"
    what = f"the change near line {hunk.line}" if hunk else "the changes"
    names = listed(sorted(file.path for file, _ in written)) or "folders"
    words = [f"I reverted {what} that you made to {names} for {which}."]
    overwritten = [
        file.path
        for file, choice in written
        if file.reason and file.later_work and choice == "overwrite"
    ]
    if overwritten:
        words.append(f"The later changes to {listed(overwritten)} are gone too.")
    else:
        words.append("Everything else stays.")
    those = "the file" if len(written) == 1 else "the files"
    words.append(f"Check {those} again before you go on, and do not redo this unless I ask.")
    return " ".join(words)


def _quoted(number: int, text: str) -> str:
    text = " ".join(text.split())
    if len(text) > _LONGEST_QUOTE:
        text = f"{text[:_LONGEST_QUOTE].rstrip()}…"
    return f'#{number} ("{text}")'
