"""Some of the agent's changes to a file, and that file as it would be without them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from grokview.store.disk.states import FileState
from grokview.store.files.history import Trail
from grokview.store.files.take_back import carry
from grokview.store.files.trail import Change


class Move(NamedTuple):
    """A later change by which the agent moved the file away from a path."""

    path: str
    deletion: Change
    place: int  # how many of the selection's changes came before it


class Versions(NamedTuple):
    """A state that the file really had, and that state less what is being taken out."""

    real: FileState
    without: FileState


@dataclass(frozen=True, kw_only=True)
class Selection(Trail):
    """A trail from the first selected change on. It follows the file through later moves."""

    selected: list[Change]
    moves: list[Move] = field(default_factory=list)
    hunk: Versions | None = None  # set if only so much of the selected changes comes out

    @property
    def earliest(self) -> FileState | None:
        """What overwriting leaves: the file with no later work in it."""
        if self.hunk is None:
            return super().earliest
        return self.without_at(self._end, self.selected[-1].after)

    @cached_property
    def without_agent(self) -> FileState | None:
        return self.without_at(len(self.changes), self.now)

    @property
    def later_work(self) -> list[Change]:
        """The changes that a merge keeps, and overwriting loses."""
        if self.hunk:
            return self.changes[self._end :]
        return [change for change in self.changes if not self._is_selected(change)]

    @cached_property
    def _end(self) -> int:
        return 1 + max(n for n, change in enumerate(self.changes) if self._is_selected(change))

    def _is_selected(self, change: Change) -> bool:
        return any(change is selected for selected in self.selected)

    def without_at(self, place: int, state: FileState | None) -> FileState | None:
        """Return the state after so many changes, less the selection. None if that is in doubt."""
        if self.is_lossy or not all(change.is_proven for change in self.selected):
            return None
        versions = self.hunk or self._without_whole_changes()
        if versions is None:
            return None
        later = [change.after for change in self.changes[self._end - 1 : place]]
        versions = _through(versions, [*later, state])
        return versions.without if versions else None

    def _without_whole_changes(self) -> Versions | None:
        """Return the versions just after the last selected change."""
        first = self.changes[0].before
        if first is None:
            return None
        versions = Versions(first, first)
        between: list[FileState | None] = []  # the states that others' changes have led to
        for change in self.changes[: self._end]:
            if not self._is_selected(change):
                between.append(change.after)
                continue
            if between:
                reached = _through(versions, between)
                if reached is None:
                    return None
                versions = reached
                between = []
            if change.before and change.after:
                without = versions.without.with_default_mode(change.before.mode)
                versions = Versions(change.after.with_default_mode(versions.real.mode), without)
            elif change.after:
                versions = Versions(change.after, versions.without)
            elif change is self.selected[-1]:
                return None
        return versions


def _through(versions: Versions, states: Sequence[FileState | None]) -> Versions | None:
    """Carry the difference through later states. It may skip some, but has to reach the last."""
    has_arrived = True
    for state in states:
        without = carry(versions.real, versions.without, state) if state else None
        has_arrived = without is not None
        if state and without:
            versions = Versions(state.with_default_mode(versions.real.mode), without)
    return versions if has_arrived else None


def select(trails: Iterable[Trail], is_wanted: Callable[[Change], bool]) -> list[Selection]:
    """Return a selection for each of the trails that has wanted changes."""
    wanted = []
    others = []
    for trail in trails:
        if any(map(is_wanted, trail.changes)):
            wanted.append(trail)
        else:
            others.append(trail)
    arrivals: dict[tuple[str, bytes | None], list[tuple[Trail, int]]] = {}
    for trail in others:
        for place, change in enumerate(trail.changes):
            if change.after and _is_by_a_call(change) and _is_absent(change.before):
                arrivals.setdefault((change.call_id, change.after.data), []).append((trail, place))
    return [_selection(trail, is_wanted, arrivals) for trail in wanted]


def _selection(
    trail: Trail,
    is_wanted: Callable[[Change], bool],
    arrivals: dict[tuple[str, bytes | None], list[tuple[Trail, int]]],
) -> Selection:
    places = [place for place, change in enumerate(trail.changes) if is_wanted(change)]
    selected = [trail.changes[place] for place in places]
    changes = trail.changes[places[0] : places[-1] + 1]
    rest = trail.changes[places[-1] + 1 :]
    moves = []
    while rest:
        change = rest.pop(0)
        arrived = []
        if change.before and _is_by_a_call(change) and _is_absent(change.after):
            # Taken from the list, so that two files never go to one place.
            arrived = arrivals.pop((change.call_id, change.before.data), [])
        if len(arrived) == 1:
            moves.append(Move(trail.path, change, len(changes)))
            trail, place = arrived[0]
            rest = trail.changes[place + 1 :]
        else:
            changes.append(change)
    return Selection(
        trail.path,
        trail.name,
        changes,
        trail.now,
        trail.is_lossy,
        trail.is_checkpointed,
        selected=selected,
        moves=moves,
    )


def _is_by_a_call(change: Change) -> bool:
    return change.author == "agent" and change.is_proven and bool(change.call_id)


def _is_absent(state: FileState | None) -> bool:
    return state is not None and not state.exists
