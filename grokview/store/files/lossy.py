"""Finds text in which U+FFFD may stand for bytes that were not UTF-8."""

from collections.abc import Callable, Iterable

from grokview.store.disk.states import FileState
from grokview.store.files.trail import Change

_REPLACEMENT = "\ufffd".encode()


def has_lost_bytes(changes: list[Change], earlier: Callable[[], Iterable[FileState]]) -> bool:
    """Whether an edit found U+FFFD on a line that nothing confirms to have had it.

    `earlier` gives versions of the file from before the changes.
    """
    confirmed: set[bytes] = set()
    doubtful: set[bytes] = set()
    for change in changes:
        if change.author == "agent" and change.before and change.before.may_be_lossy:
            doubtful |= _marked_lines(change.before) - confirmed
        # What an edit wrote was on the disk, whatever it came from.
        if change.after and (change.author == "agent" or not change.after.may_be_lossy):
            confirmed |= _marked_lines(change.after)
    if doubtful:
        for state in earlier():
            if not state.may_be_lossy:
                doubtful -= _marked_lines(state)
    return bool(doubtful)


def _marked_lines(state: FileState) -> set[bytes]:
    if state.data is None or _REPLACEMENT not in state.data:
        return set()
    return {line for line in state.data.splitlines() if _REPLACEMENT in line}
