"""The diff of some prompts."""

import os
from collections.abc import Callable
from functools import partial

from grokview.store.files.caveats import caveats
from grokview.store.files.prompt_history import PromptHistory, PromptPeriod, Reach
from grokview.store.files.recorded_edits import without_moved_away
from grokview.store.files.tally import Tally
from grokview.store.files.trail import Change
from grokview.store.model.diffs import Changes
from grokview.store.model.progress import Progress, between, unreported
from grokview.store.model.renames import with_renames


def any_file(_path: str) -> bool:
    return True


def tally_of(
    history: PromptHistory,
    first: int,
    last: int | None,
    is_wanted: Callable[[str], bool] = any_file,
    progress: Progress = unreported,
    with_others: bool = True,
) -> Tally:
    """Gather prompts `first` through `last`. Without `last`, go on to the end of the session."""
    witness = history.witness
    prompts = range(first, witness.prompt_count if last is None else last + 1)
    end = max((witness.last_prompt_of_work(index) + 1 for index in prompts), default=first)
    tally = Tally(history, is_wanted)
    for index in range(first, end):
        done = index - first
        of_prompt = between(progress, done / (end - first), (done + 1) / (end - first))
        of_prompt(0)
        period = history.during(index, between(of_prompt, 0, 0.3))
        reach = _reach(index, prompts) if with_others else "none"
        tally.add(period, reach, partial(_counts, period, first, last), between(of_prompt, 0.3, 1))
        if index in prompts:
            tally.add_caveats(period)
    return tally


def _reach(prompt_index: int, prompts: range) -> Reach:
    if prompt_index not in prompts:
        return "none"
    return "next_prompt" if prompt_index + 1 in prompts else "turn"


def _counts(period: PromptPeriod, first: int, last: int | None, change: Change) -> bool:
    if change.author == "agent" and change.prompt_index is not None:
        return first <= change.prompt_index and (last is None or change.prompt_index <= last)
    # What others did, or an abandoned turn, counts if it came in the middle of the prompts.
    if last is None:
        return True
    is_in_turn = change.author != "agent" and change.end <= period.turn_end
    if change.start < period.turn_start:
        return period.prompt_index > first
    return period.prompt_index < last or (period.prompt_index == last and is_in_turn)


def changes_of(history: PromptHistory, tally: Tally) -> Changes:
    files = tally.files.values()
    warnings = caveats(tally)
    problem = history.workspace.why_unusable()
    if problem and any(file.unplaced or file.recorded for file in files):
        warnings.append(f"{problem}.")
    return Changes(
        files=with_renames(without_moved_away(filter(None, (file.agent_diff() for file in files)))),
        by_others=with_renames(filter(None, (file.others_diff() for file in files))),
        warnings=tuple(warnings),
        prefix=prefix_of(history),
    )


def prefix_of(history: PromptHistory) -> str:
    prefix = os.path.relpath(history.workspace.directory, history.witness.top)
    return "" if prefix == "." else prefix
