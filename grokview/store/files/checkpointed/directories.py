"""What the agent did to directories, as far as checkpoints show it."""

import contextlib
import os
from typing import NamedTuple

from grokview.store.checkpoints.marks import DamagedCheckpointsError
from grokview.store.files.checkpointed.joined import Joined
from grokview.store.files.checkpointed.steps import Step


class DirectoryTrail(NamedTuple):
    """A mode of None is no directory."""

    first_mode: int | None  # before the agent first changed it, or put a file in it
    last_mode: int | None  # as the agent left it


def directory_trails(joined: Joined) -> dict[str, DirectoryTrail]:
    """Return, by real path, the directories that the agent made, removed, changed or added to."""
    steps = [step for step in joined.directories if step.verdict and not step.verdict.doubt]
    with contextlib.suppress(DamagedCheckpointsError):  # then an empty one is simply removed
        steps += _around_new_files(joined)
    trails: dict[str, DirectoryTrail] = {}
    for step in sorted(steps, key=lambda step: step.interval.start):
        path = step.path
        before, after = (state.mode if state.is_directory else None for state in step.transition)
        if step.transition.before.kind in ("unstored", "unknown"):
            before = after  # it may only have become visible
        first_mode = trails[path].first_mode if path in trails else before
        trails[path] = DirectoryTrail(first_mode, after)
    return trails


def _around_new_files(joined: Joined) -> list[Step]:
    """An edit tool makes the directories that it needs."""
    found: dict[tuple[float, str], Step] = {}
    known = {(step.interval.start, step.name) for step in joined.directories}
    for path in joined.paths:
        for step in joined.steps(path):
            name = os.path.dirname(step.name) if step.transition.before.kind == "absent" else ""
            interval = step.interval
            while name and (key := (interval.start, name)) not in found and key not in known:
                transition = interval.transition(name)
                before = transition.before
                if before.is_directory:  # whoever changed its mode, that was no command
                    transition = transition._replace(after=before)
                found[key] = Step(interval, name, transition)
                name = os.path.dirname(name)
    return list(found.values())
