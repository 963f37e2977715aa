"""Matches grok's pairs of snapshots with the logged edits that lie between the two."""

import math
from collections import defaultdict
from dataclasses import dataclass, field

from grokview.store.model.workspace import Workspace
from grokview.store.sources.grok.files.logged_edits import LoggedEdit
from grokview.store.sources.grok.files.turns import LoggedTurn
from grokview.store.sources.grok.points import Point, Points
from grokview.store.sources.grok.snapshots import SnapshotPair

CLOCK_GRAIN = 0.001  # the log keeps milliseconds, and the points nanoseconds


@dataclass(eq=False)
class MatchedPair:
    """A file just before a turn's first edit of it, and at the end of that turn."""

    snapshots: SnapshotPair
    path: str  # the real one
    turn: LoggedTurn
    edits: list[LoggedEdit] = field(default_factory=list)

    @property
    def spans_turns(self) -> bool:
        """Whether a rewind has carried later turns' snapshots into it."""
        return self.snapshots.end > (self.turn.end or math.inf)

    def encloses(self, edit: LoggedEdit) -> bool:
        return self.snapshots.start - CLOCK_GRAIN <= edit.time <= self.snapshots.end

    def was_taken_for(self, edit: LoggedEdit) -> bool:
        """Whether the first snapshot shows the file just as this edit found it."""
        return edit is self.edits[0] and self.snapshots.start >= edit.started - CLOCK_GRAIN


class MatchedPairs:
    """The pairs of some turns."""

    def __init__(self, workspace: Workspace) -> None:
        self.all: list[MatchedPair] = []
        self.by_point: dict[Point, list[MatchedPair]] = {}
        self.left_in_point: dict[Point, list[SnapshotPair]] = {}  # the pairs of other turns
        self._workspace = workspace
        self._by_call: dict[tuple[str, str], MatchedPair] = {}
        self._by_turn: dict[tuple[str, str], MatchedPair] = {}
        self._unnamed: dict[str, list[MatchedPair]] = defaultdict(list)  # they name no edits

    def load(self, points: Points, turns: dict[str, LoggedTurn], since: float) -> None:
        """Take the pairs of `turns`, which are those from the log's offset `since` on."""
        for point in points.since(since):
            if point.owner is None:
                continue
            is_wanted = point.owner.start >= since
            taken = []
            left = []
            for snapshots in points.pairs(point):
                if snapshots.origin in turns:
                    taken.append(self.add(snapshots, turns[snapshots.origin]))
                elif is_wanted:
                    taken.append(self.add(snapshots, turns[point.owner.key]))
                else:
                    left.append(snapshots)
            if is_wanted or taken:
                self.by_point[point] = taken
                self.left_in_point[point] = left

    def add(self, snapshots: SnapshotPair, turn: LoggedTurn) -> MatchedPair:
        pair = MatchedPair(snapshots, self._workspace.resolve(snapshots.path), turn)
        self.all.append(pair)
        self._by_turn[pair.path, snapshots.origin] = pair
        for call in snapshots.edit_ids:
            self._by_call[pair.path, call] = pair
        if not snapshots.edit_ids:
            self._unnamed[pair.path].append(pair)
        return pair

    def of_its_own(self, path: str, turn: LoggedTurn, edit: LoggedEdit) -> MatchedPair | None:
        """Return the pair that names the edit, or else that of the edit's own turn."""
        if pair := self._by_call.get((path, edit.call)):
            return pair
        pair = self._by_turn.get((path, turn.key))
        if pair is None or (not edit.takes_snapshots and not pair.encloses(edit)):
            return None
        return pair

    def around(self, path: str, edit: LoggedEdit) -> MatchedPair | None:
        """Return a pair that grok has stretched over the time of the edit."""
        enclosing = [pair for pair in self._unnamed.get(path, []) if pair.encloses(edit)]
        return enclosing[-1] if enclosing else None
