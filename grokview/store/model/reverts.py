"""What a revert did to a file, as later work on that file has to know it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from grokview.store.disk.states import FileState

Extent = Literal["whole", "part"]  # of what a prompt did to a file


@dataclass(frozen=True, kw_only=True)
class Revert:
    """One file's share in one revert."""

    time: float
    edits: tuple[str, ...]  # the keys of the changes that it took out, the oldest first
    since: float  # the time of the first of those
    hunk: str = ""  # names the hunk, if it took out no more of them than that
    # If it overwrote the file: the key of the last change that stayed, in part, or "" for none.
    overwrote_after: str | None = None
    # If the file had been moved, and was changed in its new place: that move's key and time.
    move: tuple[str, float] | None = None
    undone_at: float | None = None
    load: Callable[[], tuple[FileState, FileState]] = field(repr=False, compare=False)

    @cached_property
    def _states(self) -> tuple[FileState, FileState]:
        return self.load()

    @property
    def before(self) -> FileState:
        return self._states[0]

    @property
    def after(self) -> FileState:
        return self._states[1]
