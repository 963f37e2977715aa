"""Finds files that a command moved or made from something that checkpoints cannot put back."""

import os
from collections import defaultdict
from typing import NamedTuple

from grokview.store.disk.posix import birth_time
from grokview.store.files.checkpointed.intervals import Interval
from grokview.store.files.checkpointed.joined import Joined
from grokview.store.files.checkpointed.lost_inputs import LostInputs
from grokview.store.files.checkpointed.steps import Step
from grokview.store.files.disk_times import CLOCK_TICK

_PACKED = (".gz", ".bz2", ".xz", ".zst", ".lz4", ".br", ".gpg")


class Arrival(NamedTuple):
    edit_id: str  # of the change that put the content at this path
    source: str  # in words


class _Departures(NamedTuple):
    """What left its place in one interval."""

    stored: dict[bytes | None, list[str]]  # names, by the hash of what they held
    unstored_files: dict[int | None, str]  # names, by size
    unstored_directory: str
    gone_stems: dict[str, str]  # the names of unstored files that went, by `_stem`


class OnlyCopies:
    def __init__(self, joined: Joined) -> None:
        self._joined = joined
        self._departures: dict[Interval, _Departures] = {}
        self._lost_inputs = LostInputs(joined)

    def arrivals(self, path: str) -> list[Arrival]:
        found = []
        for step in self._joined.steps(path):
            before, after = step.transition
            is_new_content = after.kind == "file" and (not after.hash or after.hash != before.hash)
            if step.verdict and not step.logged and is_new_content:
                origin = self._origin(step)
                if origin and (source := self._source(origin, path)):
                    found.append(Arrival(step.id, source))
        return found

    def _origin(self, step: Step) -> Step | None:
        """Follow content back through moves. Return None if a checkpoint has it from before."""
        content = step.transition.after.hash
        while content and (names := self._left_in(step.interval).stored.get(content)):
            steps = self._joined.steps(step.interval.path_of(names[0]))
            earlier = [each for each in steps if each.interval.start < step.interval.start]
            if not earlier or earlier[-1].transition.after.hash != content:
                return None
            step = earlier[-1]
        return step

    def _source(self, origin: Step, path: str) -> str:
        if origin.verdict is None:
            return ""
        left = self._left_in(origin.interval)
        if name := left.unstored_files.get(origin.transition.after.size):
            return f"{name}, which was not stored"
        is_new = origin.transition.before.kind == "absent"
        if is_new and (name := left.gone_stems.get(_stem(origin.name))):
            return f"{name}, which was not stored"
        around = origin.interval.changes.get(os.path.dirname(origin.name))
        if left.unstored_directory and around and not around.before.is_directory:
            return f"{left.unstored_directory}/, which was not stored"
        if lost := self._lost_inputs.input_of(origin):
            name = os.path.relpath(lost, self._joined.workspace.directory)
            return f"{name}, which was not stored"
        if _is_older_than(path, min(claim.run.started for claim in origin.verdict.claims)):
            return "an ignored folder, or outside the workspace"
        return ""

    def _left_in(self, interval: Interval) -> _Departures:
        if interval not in self._departures:
            stored = defaultdict(list)
            files = {}
            directory = ""
            stems = {}
            for name, (before, after) in interval.changes.items():
                if before.kind == "file":
                    stored[before.hash].append(name)
                elif before.kind == "unstored" and not before.is_directory:
                    files[before.size] = name
                    if after.kind == "absent":
                        stems[_stem(name)] = name
                elif before.kind == "unstored" and not after.is_directory:
                    directory = name
            self._departures[interval] = _Departures(dict(stored), files, directory, stems)
        return self._departures[interval]


def _stem(name: str) -> str:
    """Return what stays of a name when its file is packed or unpacked, as by `gzip *.log`."""
    stem, suffix = os.path.splitext(name)
    return stem if suffix in _PACKED else name


def _is_older_than(path: str, time: float) -> bool:
    """A copy may keep a file's time of modification. Only a move keeps its time of birth too."""
    try:
        status = os.lstat(path)
        if status.st_nlink > 1 or status.st_mtime >= time - CLOCK_TICK:
            return False
        born_at = birth_time(path)
    except OSError:
        return False
    return born_at is not None and born_at < time - CLOCK_TICK
