"""Takes the agent's changes out of a file, and keeps everybody else's."""

from dataclasses import replace
from itertools import groupby

from grokview.store.disk.states import FileState
from grokview.store.files.merge import merge
from grokview.store.files.trail import Change


def take_back(changes: list[Change], now: FileState) -> FileState | None:
    """Return the file as it would be without the agent's changes, or None if that is in doubt."""
    if not all(change.is_proven for change in changes):
        return None
    state = now
    for author, run in groupby(reversed(changes), lambda change: change.author):
        if author == "agent":
            undone = _undo_run(list(run), state)
            if undone is None:
                return None
            state = undone
    return state


def carry(before: FileState, after: FileState, state: FileState) -> FileState | None:
    """Return `state` with the change from `before` to `after`, or None if that is in doubt.

    The content and the mode are carried apart. A mode that both sides changed stays as it is.
    """
    carried = _undo(
        replace(after, mode=None), replace(before, mode=None), replace(state, mode=None)
    )
    if carried is None or not carried.exists or carried.is_link:
        return carried
    takes_mode = state.mode is None or (state.mode == before.mode and after.mode is not None)
    return replace(carried, mode=after.mode if takes_mode else state.mode)


def _undo_run(newest_first: list[Change], state: FileState) -> FileState | None:
    """Undo changes that follow each other: as one if possible, and else one at a time."""
    undone = _undo(newest_first[-1].before, newest_first[0].after, state)
    if undone is not None or len(newest_first) == 1:
        return undone
    for change in newest_first:
        undone = _undo(change.before, change.after, state)
        if undone is None:
            return None
        state = undone
    return state


def _undo(before: FileState | None, after: FileState | None, state: FileState) -> FileState | None:
    if before is None or after is None:
        return None
    if state.matches(after):
        return before
    if state.matches(before) or before.matches(after):
        return state
    if before.data is None or after.data is None or state.data is None:
        return None
    if before.is_link or after.is_link or state.is_link:
        return None
    merged = merge(after.data, state.data, before.data)
    if merged is None:
        return None
    mode = before.mode if state.mode == after.mode else state.mode
    return FileState(merged, mode)
