"""Carries the modes that checkpoints know on to a chain's later states, which have none."""

import math
from dataclasses import replace

from grokview.store.disk.states import FileState
from grokview.store.files.trail import Change


def with_modes(changes: list[Change], now: FileState) -> list[Change]:
    """An edit tool keeps a file's mode. So where two modes differ, somebody else was there."""
    if not any(_lacks_mode(state) for each in changes for state in (each.before, each.after)):
        return changes
    states = [state for change in changes for state in (change.before, change.after)]
    states = _spread(states)
    moded = [
        replace(change, before=before, after=after)
        for change, before, after in zip(changes, states[::2], states[1::2], strict=True)
    ]
    following = [(change.before, change.start) for change in moded[1:]] + [(now, math.inf)]
    chain = []
    for change, (state, time) in zip(moded, following, strict=True):
        chain.append(change)
        if change.after and state and not change.after.matches(state):
            chain.append(Change(change.after, state, "unknown", change.end, time))
    return chain


def _spread(states: list[FileState | None]) -> list[FileState | None]:
    """Give each state the mode of the last that has one, unless the file was gone in between."""
    mode = None
    spread: list[FileState | None] = []
    for state in states:
        if state and _lacks_mode(state):
            spread.append(replace(state, mode=mode))
        else:
            spread.append(state)
            mode = state.mode if state else mode
    return spread


def _lacks_mode(state: FileState | None) -> bool:
    return state is not None and state.exists and not state.is_link and state.mode is None
