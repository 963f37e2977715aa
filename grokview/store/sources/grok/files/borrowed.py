"""grok's own forks get no points, so the snapshots of their first turns are the parent's."""

import contextlib
from collections.abc import Iterator

from grokview.store.model.errors import StoreError
from grokview.store.sources.grok.bequest import kept_points
from grokview.store.sources.grok.files.clues import is_standing_without_snapshots, is_taken_back
from grokview.store.sources.grok.files.own_evidence import OwnEvidence
from grokview.store.sources.grok.files.pairs import MatchedPairs
from grokview.store.sources.grok.files.turns import LoggedTurn
from grokview.store.sources.grok.listing import ancestors_of
from grokview.store.sources.grok.points import Points
from grokview.store.sources.grok.session_files import SessionFiles


def borrow_pairs(own: OwnEvidence, turns: list[LoggedTurn], pairs: MatchedPairs) -> None:
    """Add to `pairs` what the session's ancestors hold for turns that have no snapshots here."""
    session = own.stored.session
    wanted = _turns_without_snapshots(own, turns, pairs)
    if not wanted:
        return
    for points in _ancestors_points(own):
        with contextlib.suppress(OSError):  # then the log has to do
            for point in points.all:
                turn = wanted.pop(point.owner.key, None) if point.owner else None
                if turn is None:
                    continue
                for snapshots in points.pairs(point):
                    if snapshots.end <= (turn.end or session.created_at):
                        pairs.add(snapshots, turn)
        if not wanted:
            return


def _ancestors_points(own: OwnEvidence) -> Iterator[Points]:
    session = own.stored.session
    for ancestor in ancestors_of(session):
        with contextlib.suppress(StoreError, OSError):
            yield OwnEvidence(SessionFiles(ancestor)).points
    for path in kept_points(session):
        with contextlib.suppress(OSError):
            yield Points(path, own.outline, own.outline.surviving())


def _turns_without_snapshots(
    own: OwnEvidence, turns: list[LoggedTurn], pairs: MatchedPairs
) -> dict[str, LoggedTurn]:
    """Return, by key, the copied turns whose edits still stand and have no snapshots."""
    taken_back = own.taken_back
    copied = {
        turn.key: turn
        for turn in turns
        if turn.time < own.stored.session.created_at
        and any(is_standing_without_snapshots(turn, edit, taken_back) for edit in turn.edits)
        and not any(is_taken_back(edit, taken_back) for edit in turn.edits)
    }
    if not copied:
        return {}
    with_snapshots = {point.owner.key for point in own.points.all if point.owner}
    with_snapshots |= {pair.turn.key for pair in pairs.all}
    return {key: turn for key, turn in copied.items() if key not in with_snapshots}
