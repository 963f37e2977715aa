"""Checks what a tool reports about its own edit against the other evidence."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from grokview.store.disk.states import FileState
from grokview.store.files.disk_times import CLOCK_TICK
from grokview.store.files.fragments import may_be_in
from grokview.store.model.evidence import Edit


class Past(NamedTuple):
    """What is known of a file from before its clues. Each part is looked up only if needed."""

    last_known: Callable[[], FileState | None] = lambda: None
    birth_time: Callable[[], float | None] = lambda: None


def weigh_creation(edit: Edit, last_known: FileState | None, born_at: float | None = None) -> Edit:
    """A tool may report "created" for a file that existed. Return the edit with that corrected."""
    is_older = born_at is not None and born_at < edit.started - CLOCK_TICK
    if edit.creation == "or_empty":
        was_empty = is_older or (last_known is not None and last_known.data == b"")
        return replace(edit, before=FileState(b"")) if was_empty else edit
    if is_older or (last_known is not None and last_known.exists):
        return replace(edit, before=None)
    if edit.creation == "unchecked":
        return replace(edit, is_confirmed=False)
    return edit


def may_have_been_made(edit: Edit, following: FileState) -> bool:
    """Whether an unconfirmed edit may have reached the disk, going by the next known state."""
    if edit.fragment:
        return following.data is not None and may_be_in(edit.fragment, following.data)
    if edit.before is not None:
        return True  # the file was seen to change, whoever changed it
    return edit.after is not None and edit.after.matches(following)
