"""A workspace's checkpoints as a row of intervals, each from one whole mark to the next."""

import math
import os
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache, partial
from itertools import accumulate
from typing import NamedTuple

from grokview.store.checkpoints.marks import Mark, PathState
from grokview.store.checkpoints.reader import Checkpoints
from grokview.store.disk.states import ABSENT, FileState, read_in_place
from grokview.store.files.checkpointed.on_disk import state_on_disk
from grokview.store.files.disk_times import DiskTimes
from grokview.store.model.progress import Progress, unreported

# Given a time, it lists the real paths that may have changed since, and that git does not ignore.
Touched = Callable[[float], Iterable[str]]

_KEPT_STATES = 4  # a file's states are asked for several times in a row


class Transition(NamedTuple):
    """A path at the two ends of an interval."""

    before: PathState
    after: PathState

    @property
    def changed_at(self) -> float:
        """The path was last changed no later than this."""
        return self.after.changed_at or math.inf


class Row:
    """The marks of one root. `root` is where that root's files are now, as after a fork."""

    def __init__(self, store: Checkpoints, marks: list[Mark], root: str, touched: Touched) -> None:
        self.store = store
        self.marks = marks
        self.root = root
        self.touched = touched
        self.read = lru_cache(_KEPT_STATES)(partial(read_stored, store))
        self._changes: dict[tuple[int | None, ...], dict[str, Transition]] = {}
        whole = [mark for mark in marks if mark.is_whole]
        ends: list[Mark | None] = [*whole[1:]]
        if whole and whole[0].root == root:
            ends.append(None)
        pairs = zip(whole, ends, strict=False)
        self.intervals = [Interval(self, earlier, later) for earlier, later in pairs]
        self._numbers = [interval.earlier.number for interval in self.intervals]
        # Hooks that waited for each other may have begun in another order.
        self._times = list(accumulate((interval.start for interval in self.intervals), max))
        self._mark_numbers = [mark.number for mark in marks]

    def changes(
        self, earlier: Mark, later: Mark, progress: Progress = unreported
    ) -> dict[str, Transition]:
        """Return the paths that differ at two whole marks, by their names below the root."""
        # A turn's marks often have the same states as those around its one command.
        key = (earlier.position, earlier.tree_checksum, later.position, later.tree_checksum)
        if key not in self._changes:
            found = self.store.changes(earlier, later, progress)
            self._changes[key] = {name: Transition(before, after) for name, before, after in found}
        return self._changes[key]

    def after(self, mark: Mark) -> Iterable[Mark]:
        """Yield the marks that follow one."""
        first = bisect_right(self._mark_numbers, mark.number)
        return (self.marks[place] for place in range(first, len(self.marks)))

    def has_state_at(self, mark: Mark) -> bool:
        return bool(self._numbers) and self._numbers[0] <= mark.number

    def between(self, first: Mark, last: Mark | None) -> list["Interval"]:
        """Return the intervals that lie between two marks, in whole or in part. None is now."""
        start = max(0, bisect_right(self._numbers, first.number) - 1)
        end = bisect_left(self._numbers, last.number) if last else len(self._numbers)
        return self.intervals[start:end]

    def during(self, start: float, end: float) -> list["Interval"]:
        """The same, between two times."""
        first = max(0, bisect_right(self._times, start) - 1)
        found = self.intervals[first : bisect_right(self._times, end)]
        return [interval for interval in found if interval.end >= start]


class Interval:
    """Without a `later` mark it runs up to now, and the disk stands in for that mark."""

    def __init__(self, row: Row, earlier: Mark, later: Mark | None) -> None:
        self.row = row
        self.earlier = earlier
        self.later = later
        self.start = earlier.time
        self.end = later.time if later else math.inf

    @property
    def is_ours(self) -> bool:
        """Whether grokview itself was writing files."""
        events = (self.earlier.event, self.later.event if self.later else None)
        return events == ("before_rewind", "after_rewind")

    @cached_property
    def changes(self) -> dict[str, Transition]:
        """The paths that differ at the two ends, by their names below the root."""
        if self.later is None:
            return self._changes_on_disk()
        return self.row.changes(self.earlier, self.later)

    def read_changes(self, progress: Progress) -> dict[str, Transition]:
        """The same, for a caller that may want to cancel."""
        if self.later is None:
            return self.changes
        return self.row.changes(self.earlier, self.later, progress)

    def transition(self, name: str) -> Transition:
        """Return one path's two states, whether or not they differ."""
        if self.later and name in self.changes:
            return self.changes[name]
        before = self.row.store.state(self.earlier, name)
        return Transition(before, before if self.later else state_on_disk(self.path_of(name)))

    def path_of(self, name: str) -> str:
        return f"{self.row.root}/{name}"

    def id_of(self, name: str) -> str:
        """Return the id of a path's change here. It stays the same once a later mark is made."""
        return f"checkpoint@{self.start:.6f}/{name}"

    def read_before(self, transition: Transition) -> FileState | None:
        return self.row.read(transition.before)

    def read_after(self, name: str, transition: Transition) -> FileState | None:
        if self.later or transition.after.kind not in ("file", "link"):
            return self.row.read(transition.after)
        try:
            return read_in_place(self.path_of(name))
        except OSError:
            return None

    def _changes_on_disk(self) -> dict[str, Transition]:
        root = self.row.root
        tree = self.row.store.tree(self.earlier)
        times = DiskTimes(root, self.start)
        stored = (name for name, state in tree.items() if state.kind in ("file", "link"))
        names = {name for name in stored if times.may_have_changed(self.path_of(name))}
        names.update(os.path.relpath(path, root) for path in self.row.touched(self.start))
        transitions = {name: self.transition(name) for name in sorted(names)}
        return {name: pair for name, pair in transitions.items() if self._differs(name, pair)}

    def _differs(self, name: str, transition: Transition) -> bool:
        return self.read_before(transition) != self.read_after(name, transition)


def is_stored(state: PathState) -> bool:
    """Whether a checkpoint can say what file was at a path. A directory counts as none."""
    return state.is_directory or state.kind not in ("unstored", "unknown")


def read_stored(store: Checkpoints, state: PathState) -> FileState | None:
    if state.kind in ("file", "link"):
        return store.file_state(state)
    return ABSENT if is_stored(state) else None
