"""Finds one prompt's snapshots, wherever a rewind or a fork has left them."""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from pathlib import Path

from grokview.store.model.errors import StoreError
from grokview.store.model.prompt_evidence import SavedCopies
from grokview.store.sources.grok.bequest import kept_points
from grokview.store.sources.grok.files.logged_edits import LoggedEdit
from grokview.store.sources.grok.files.own_evidence import OwnEvidence
from grokview.store.sources.grok.files.pairs import CLOCK_GRAIN, MatchedPairs
from grokview.store.sources.grok.files.turns import LoggedTurn
from grokview.store.sources.grok.layout import POINTS
from grokview.store.sources.grok.listing import ancestors_of
from grokview.store.sources.grok.log.spans import Span
from grokview.store.sources.grok.points import Point, Points
from grokview.store.sources.grok.snapshots import SnapshotPair


class PointsByPrompt:
    """One file of points, by the keys of the surviving prompts whose pairs they hold."""

    def __init__(self, points: Points, prompt_keys: Callable[[], set[str]]) -> None:
        self._points = points
        self._prompt_keys = prompt_keys

    @cached_property
    def _carried(self) -> dict[str, list[Point]]:
        """The points of earlier prompts into which a rewind of the files has put some."""
        found = defaultdict(list)
        for point in self._points.carrying():
            for key in {self._key_of(point, pair) for pair in self._points.pairs(point)}:
                found[key].append(point)
        return found

    def _key_of(self, point: Point, pair: SnapshotPair) -> str:
        if point.owner is None or pair.origin == point.owner.key:
            return pair.origin
        if pair.origin in self._prompt_keys():
            return pair.origin
        return point.owner.key

    def pairs(self, prompt: Span, with_carried: bool) -> Iterator[SnapshotPair]:
        key = prompt.key
        points = self._points.owned_by(prompt)
        if with_carried:
            points += [point for point in self._carried.get(key, []) if point not in points]
        for point in points:
            yield from (p for p in self._points.pairs(point) if self._key_of(point, p) == key)


class PromptPairs:
    def __init__(self, own: OwnEvidence, saved: SavedCopies) -> None:
        self._own = own
        self._saved = saved
        self._keys = cache(lambda: {span.key for span in own.outline.prompts()})
        self.current = PointsByPrompt(own.points, self._keys)
        self._loaded: dict[Path, PointsByPrompt] = {}

    def of(self, prompt: Span, turn: LoggedTurn, turns: list[LoggedTurn]) -> MatchedPairs:
        """Return the pairs of a prompt's `turn`, and of the other `turns` up to the next prompt."""
        pairs = MatchedPairs(self._own.workspace)
        by_key = {known.key: known for known in turns}
        for snapshots in self.current.pairs(prompt, with_carried=False):
            pairs.add(snapshots, by_key.get(snapshots.origin, turn))
        if prompt.stop_reason == "end_turn":  # any other turn never had a point
            self._add_missing(pairs, prompt, turn)
        return pairs

    def _add_missing(self, pairs: MatchedPairs, prompt: Span, turn: LoggedTurn) -> None:
        workspace = self._own.workspace
        first_edits: dict[str, LoggedEdit] = {}
        for edit in turn.edits:
            path = workspace.resolve(edit.path_in(workspace))
            if edit.takes_snapshots and not pairs.of_its_own(path, turn, edit):
                first_edits.setdefault(path, edit)
        if not first_edits:
            return
        for points in self._every_copy():
            with contextlib.suppress(OSError):  # a journal's entry may have been trimmed
                for snapshots in points.pairs(prompt, with_carried=True):
                    path = workspace.resolve(snapshots.path)
                    # A parent's later prompts may have the same numbers as a fork's.
                    if path in first_edits and _was_taken_in(snapshots, turn, first_edits[path]):
                        pairs.add(snapshots, turn)
                        del first_edits[path]
            if not first_edits:
                return

    def _every_copy(self) -> Iterator[PointsByPrompt]:
        yield self.current
        outline = self._own.outline
        for path in self._other_paths:
            if path not in self._loaded:
                try:
                    points = Points(path, outline, outline.surviving())
                except OSError:
                    continue  # then the log has to do
                self._loaded[path] = PointsByPrompt(points, self._keys)
            yield self._loaded[path]

    @cached_property
    def _other_paths(self) -> list[Path]:
        """A rewind takes pairs out of the points, and grok's own forks get none."""
        session = self._own.stored.session
        paths = list(self._saved(session, POINTS))
        with contextlib.suppress(StoreError, OSError):
            for ancestor in ancestors_of(session):
                paths += [ancestor.directory / POINTS, *self._saved(ancestor, POINTS)]
        return paths + kept_points(session)


def _was_taken_in(snapshots: SnapshotPair, turn: LoggedTurn, first_edit: LoggedEdit) -> bool:
    return turn.time - CLOCK_GRAIN <= snapshots.start <= first_edit.time + CLOCK_GRAIN
