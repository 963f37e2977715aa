"""What others did to the files between two prompts, or since the last one."""

import math
from functools import partial

from grokview.store.disk.states import FileState, read_in_place
from grokview.store.files.checkpointed.on_disk import state_on_disk
from grokview.store.files.hints import Hints
from grokview.store.files.prompt_diffs import any_file
from grokview.store.files.prompt_history import PromptHistory, PromptPeriod
from grokview.store.files.prompt_marks import PromptMarks, with_others
from grokview.store.files.tally import Tally, gap_between
from grokview.store.files.trail import Change
from grokview.store.model.diffs import FileDiff
from grokview.store.model.evidence import Sighting
from grokview.store.model.progress import Progress, between, unreported
from grokview.store.model.renames import with_renames

_LONGEST_GAP = 12  # prompts; a change that may be any older is not put before one of them


def others_before(
    history: PromptHistory, prompt_index: int, progress: Progress = unreported
) -> tuple[FileDiff, ...]:
    """Return what others changed after the prompt before this one, as far as that is known."""
    if prompt_index == 0:
        return ()
    tally = Tally(history, any_file)
    previous = history.during(prompt_index - 1, between(progress, 0, 0.3))
    if previous.marks and previous.marks.following:
        tally.add(
            previous,
            "next_prompt",
            partial(_is_others_after_turn, previous),
            between(progress, 0.3, 1),
        )
        return _diffs(tally)
    # Without checkpoints, a change shows only when the agent comes to the file again.
    period = history.during(prompt_index)
    for path in period.paths():
        progress(0.3)
        if changes := period.chain(path).changes:
            _add_gap(history, prompt_index, path, changes[0], tally)
    return _diffs(tally)


def others_since(history: PromptHistory, progress: Progress) -> tuple[FileDiff, ...]:
    """Return how the files on the disk differ from what the last turn left."""
    count = history.witness.prompt_count
    # During a turn, the disk has changes of the agent's that are not recorded yet.
    if not count or history.witness.is_mid_turn or history.workspace.why_unusable():
        return ()
    tally = Tally(history, any_file)
    last = history.during(count - 1, between(progress, 0, 0))
    if last.marks:
        paths = sorted({*last.paths(), *history.touched_since(last.marks, progress)})
        for done, path in enumerate(paths):
            progress(done / len(paths))
            _add_since_checkpoint(last, last.marks, path, tally)
        return _diffs(tally)
    recent: set[str] = set()
    for index in range(max(0, count - _LONGEST_GAP), count):
        progress(0)
        recent.update(history.during(index).paths())
    for path in sorted(recent):
        now = Change(_on_disk(path), None, "unknown", math.inf, math.inf)
        _add_gap(history, count, path, now, tally)
    return _diffs(tally)


def _diffs(tally: Tally) -> tuple[FileDiff, ...]:
    return with_renames(filter(None, (file.others_diff() for file in tally.files.values())))


def _is_others_after_turn(period: PromptPeriod, change: Change) -> bool:
    return change.author != "agent" and change.end > period.turn_end


def _add_gap(
    history: PromptHistory, prompt_index: int, path: str, following: Change, tally: Tally
) -> None:
    """Add what changed between a file's last record before a prompt and the change that follows."""
    earlier = next(history.earlier(prompt_index, path, prompt_index - _LONGEST_GAP), None)
    if earlier is None or not earlier.chain(path).changes:
        return
    last = earlier.chain(path).changes[-1]
    if not last.after or not following.before or last.after.matches(following.before):
        return
    end = min(prompt_index + 1, history.witness.prompt_count)
    commands = [
        command
        for index in range(earlier.prompt_index, end)
        for command in history.during(index).unseen_commands
        if last.end <= command.time <= following.start
    ]
    if not Hints(commands).probable_command(path, last.end, following.start):
        tally.add_others(path, gap_between(last, following, is_proven=not commands))


def _add_since_checkpoint(
    period: PromptPeriod, marks: PromptMarks, path: str, tally: Tally
) -> None:
    then = period.state_at_end(path)
    now = _on_disk(path) if then else None
    if then is None or now is None:
        return
    # An abandoned turn, a subagent or a background task may have changed it since.
    later = [change for change in period.chain(path).changes if change.end > marks.end.time]
    for change in with_others(later, [Sighting(then, marks.end.time), Sighting(now, math.inf)]):
        if change.author != "agent":
            tally.add_others(path, period.with_its_doubt(change))


def _on_disk(path: str) -> FileState | None:
    """Return None for a file that is too large or cannot be read."""
    if state_on_disk(path).kind == "unstored":
        return None
    try:
        return read_in_place(path)
    except OSError:
        return None
