"""Follows one line of a file from one version to another. Lines are numbered from 0."""

from grokview.store.model.diffing import Hunk, hunks
from grokview.store.model.diffs import FileDiff, Step, split_lines


def nearest_line(old: bytes | None, new: bytes | None, line: int) -> int:
    """Return where a line of `old` is in `new` or, if it has gone, what stands in its place."""
    new_lines = split_lines(new)
    shift = 0
    for hunk in hunks(split_lines(old), new_lines):
        if line < hunk.old_start:
            break
        if line < hunk.old_end:
            last_of_hunk = max(hunk.new_start, hunk.new_end - 1)
            shift = min(hunk.new_start - hunk.old_start, last_of_hunk - line)
            break
        shift = hunk.new_end - hunk.old_end
    return max(0, min(line + shift, len(new_lines) - 1))


def step_behind(file: FileDiff, hunk: Hunk, line: int) -> Step | None:
    """Return the call that made the hunk, at its new line nearest to `line`, if that is known."""
    if len(file.steps) == 1:
        return file.steps[0]
    if hunk.new_end == hunk.new_start:
        return _step_that_removed(file, hunk.old_start)
    return _step_that_wrote(file, min(max(line, hunk.new_start), hunk.new_end - 1))


def _step_that_wrote(file: FileDiff, line: int) -> Step | None:
    """Go back from the file's last state to the first one that lacks the line."""
    sides = [(step, step.before.data) for step in reversed(file.steps) if step.before]
    return _first_without(file.after.data, line, sides)


def _step_that_removed(file: FileDiff, line: int) -> Step | None:
    sides = [(step, step.after.data) for step in file.steps if step.after]
    return _first_without(file.before.data, line, sides)


def _first_without(
    data: bytes | None, line: int, sides: list[tuple[Step, bytes | None]]
) -> Step | None:
    for step, side in sides:
        shift = 0
        for hunk in hunks(split_lines(data), split_lines(side)):
            if hunk.old_start <= line < hunk.old_end:
                return step
            if hunk.old_end <= line:
                shift = hunk.new_end - hunk.old_end
        line += shift
        data = side
    return None
