"""What a session's records say of files before a moment, read without loading them all."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from grokview.store.model.evidence import Clue, Edit, Moment, Sighting
from grokview.store.model.workspace import Workspace
from grokview.store.sources.grok.files.clues import last_sighting
from grokview.store.sources.grok.files.pairs import CLOCK_GRAIN
from grokview.store.sources.grok.points import Points


class EarlierClues:
    def __init__(
        self,
        workspace: Workspace,
        points: Points,
        moment: Moment,
        outside_points: dict[str, list[Clue]],
    ) -> None:
        """`outside_points` are the clues that are not in the session's points."""
        self._workspace = workspace
        self._moment = moment
        self._outside_points = outside_points
        self._pairs = lru_cache(16)(points.pairs)
        self._points = points
        self._numbers = points.numbers_by_path(moment.position)
        self._spellings: dict[str, list[str]] = defaultdict(list)  # by the real path
        for recorded in self._numbers:
            self._spellings[workspace.resolve(recorded)].append(recorded)

    def paths(self) -> Iterable[str]:
        return self._spellings.keys() | self._outside_points.keys()

    def clues(self, path: str) -> list[Clue]:
        clues = list(self._outside_points.get(path, []))
        if snapshot := self._last_snapshot(path):
            clues.append(_after_its_edits(snapshot, clues))
        return sorted(clues, key=lambda clue: clue.time)

    def _last_snapshot(self, path: str) -> Sighting | None:
        numbers = [n for each in self._spellings.get(path, []) for n in self._numbers[each]]
        for point in map(self._points.at, sorted(numbers, reverse=True)):
            for snapshots in reversed(self._pairs(point)):
                is_earlier = snapshots.end < self._moment.time + CLOCK_GRAIN
                if is_earlier and self._workspace.resolve(snapshots.path) == path:
                    prompt_index = point.owner.turn if point.owner else None
                    return last_sighting(snapshots.after, snapshots.end, prompt_index)
        return None


def _after_its_edits(snapshot: Sighting, clues: list[Clue]) -> Sighting:
    """A `Recording` takes the snapshot first, and logs the edit's result a moment later."""
    ends = [
        clue.time
        for clue in clues
        if isinstance(clue, Edit)
        and clue.prompt_index == snapshot.prompt_index
        and clue.started <= snapshot.time
    ]
    return replace(snapshot, time=max([snapshot.time, *ends]))
