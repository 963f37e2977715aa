"""Says what checkpoints could not see, or cannot take back."""

import contextlib
import os
from collections import defaultdict
from collections.abc import Mapping

from grokview.store.checkpoints.marks import DamagedCheckpointsError, PathState
from grokview.store.files.checkpointed.checkpoint import Checkpoint
from grokview.store.files.checkpointed.intervals import Row
from grokview.store.files.checkpointed.joined import Joined
from grokview.store.files.checkpointed.steps import Step
from grokview.store.files.git import GitError, Repository
from grokview.store.model.phrases import prompt_numbers, some_of

_WHY_UNSTORED = {
    "too_large": "too large",
    "ignored": "ignored by git",
    "unreadable": "unreadable",
    "special": "not regular files",
}
_NO_REPOSITORY = "This was a git repository then. Checkpoints hold no `.git`, so it stays gone."


def uncovered_prompts(joined: Joined) -> tuple[int, ...]:
    """Return the prompts that ran a command of whose effects no checkpoint knows."""
    covered = joined.coverage.runs if joined.coverage else set()
    prompts = {
        turn.prompt_index
        for turn in joined.evidence.turns
        if turn.abandoned_at is None and not covered.issuperset(turn.runs)
    }
    return tuple(sorted(prompt for prompt in prompts if prompt is not None))


def coverage_warnings(joined: Joined) -> list[str]:
    """Ask this after the files have been traced, since damage shows only when they are read."""
    warnings = []
    if joined.damage:
        warnings.append(f"Some checkpoints cannot be read, so less is known. {joined.damage}")
    uncovered = uncovered_prompts(joined)
    was_hooked = any(turn.was_hooked for turn in joined.evidence.turns)
    if uncovered and (joined.has_checkpoints or was_hooked):
        why = "" if joined.has_checkpoints else " (`grokview checkpoints status` may say why)"
        warnings.append(
            f"There are no checkpoints of {prompt_numbers(uncovered)}{why}. There, only grok's "
            "snapshots of its edits are used, and what commands did is not known."
        )
    for why, names in unstored_by_reason(joined.unstored, joined.workspace.directory).items():
        warnings.append(
            f"Commands changed these, but they were {why}, so checkpoints did not store them "
            f"and cannot take that back: {names}."
        )
    return warnings


def unstored_by_reason(unstored: Mapping[str, PathState], base: str) -> dict[str, str]:
    """Return lists of names, by why they were not stored."""
    names = defaultdict(list)
    for path, state in unstored.items():
        name = os.path.relpath(path, base) + ("/" if state.is_directory else "")
        names[_WHY_UNSTORED.get(state.reason or "", "left out")].append(name)
    return {why: some_of(listed) for why, listed in names.items()}


def unseen_warnings(joined: Joined, start: Checkpoint | None) -> list[str]:
    """Name the directories in which a command may have changed anything, unseen."""
    if start is None or joined.coverage is None or not joined.coverage.runs:
        return []
    unseen = {}
    with contextlib.suppress(DamagedCheckpointsError):
        unseen = {path: state for path, state in start.unstored.items() if state.is_directory}
    for path in joined.unstored:
        unseen.pop(path, None)
    return [
        f"Checkpoints do not look inside these, which are {why}, so they stay as they are: {names}."
        for why, names in unstored_by_reason(unseen, joined.workspace.directory).items()
    ]


def repository_warnings(joined: Joined) -> list[str]:
    """Name the repositories that commands made, moved or removed. Only their files go back."""
    base = joined.workspace.directory
    sentences = []
    if made := [os.path.relpath(path, base) for path in _new_git_folders(joined)]:
        sentences.append(
            f"Commands made or moved repositories, and git's own files stay: {some_of(made)}."
        )
    if lost := [os.path.relpath(path, base) for path in _lost_git_folders(joined)]:
        sentences.append(
            "The files of a repository that has gone come back without its history, "
            f"since checkpoints hold no `.git`: {some_of(lost)}."
        )
    return [" ".join(sentences)] if sentences else []


def _new_git_folders(joined: Joined) -> list[str]:
    made = (step.path for step in joined.directories if not step.transition.before.is_directory)
    paths = (f"{path}/.git" for path in dict.fromkeys(made))
    return [path for path in paths if os.path.lexists(path)]


def _lost_git_folders(joined: Joined) -> list[str]:
    first_steps: dict[str, Step] = {}
    for step in joined.directories:
        first_steps.setdefault(step.path, step)
    repositories: dict[Row, set[str]] = {}
    lost = []
    with contextlib.suppress(DamagedCheckpointsError):  # the other warnings tell of the damage
        for path, step in first_steps.items():
            row = step.interval.row
            if row not in repositories:
                repositories[row] = row.store.repositories(step.interval.earlier)
            if step.transition.before.kind == "directory" and step.name in repositories[row]:
                lost.append(f"{path}/.git")
    return [path for path in lost if not os.path.lexists(path)]


def git_warnings(joined: Joined, git: Repository | None, time: float) -> list[str]:
    """Say what git keeps, though the files go back."""
    if joined.coverage is None or not joined.coverage.turns:
        return []
    _, (_, prompt) = joined.coverage.turns[0]
    if git is None:
        return [_NO_REPOSITORY] if prompt.head else []
    warnings = []
    with contextlib.suppress(GitError):
        if git.head and git.head != prompt.head:
            was = f"from {prompt.head[:7]} " if prompt.head else ""
            warnings.append(
                f"git's HEAD has moved {was}to {git.head[:7]} since then. Commits, branches and "
                "the index stay as they are, so what goes back will show as uncommitted changes."
            )
        if git.stashed_since(time):
            warnings.append("What has been stashed since then stays in git's stash as well.")
    return warnings
