"""Reverts in a file's trail: where each belongs, and the trail as if it had always been so."""

from collections.abc import Sequence
from dataclasses import replace

from grokview.store.disk.states import FileState
from grokview.store.files.take_back import carry
from grokview.store.files.trail import Change
from grokview.store.model.evidence import Clue, Edit, edits_of_revert
from grokview.store.model.reverts import Revert


def with_reverts(
    clues: list[Clue], reverts: Sequence[Revert], start: float, end: float
) -> list[Clue]:
    """Return a file's clues with an edit for each revert, and each undo, between two times."""
    keys = {clue.id for clue in clues}
    for revert in reverts:
        if revert.move:
            move_key, move_time = revert.move
            if move_key in keys or move_time < start:
                continue  # it reached this path only once a rewind had moved the file back
        for edit in edits_of_revert(revert, start, end):
            clues = _with_edit(clues, edit)
    return clues


def _with_edit(clues: list[Clue], own: Edit) -> list[Clue]:
    for place, clue in enumerate(clues):
        if isinstance(clue, Edit) and clue.between and clue.between[0] < own.time < clue.between[1]:
            return [*clues[:place], *_around(clue, own), *clues[place + 1 :]]
    place = next((n for n, clue in enumerate(clues) if clue.time > own.time), len(clues))
    return [*clues[:place], own, *clues[place:]]


def _around(command: Edit, own: Edit) -> list[Edit]:
    """A command that was still running gets only what changed on either side of a revert."""
    assert command.between
    start, end = command.between
    time = own.time
    first = replace(command, time=min(command.time, time), after=own.before, between=(start, time))
    second = replace(command, time=max(command.time, time), before=own.after, between=(time, end))
    return list(filter(_changes_anything, [first, own, second]))


def _changes_anything(edit: Edit) -> bool:
    return not _are_alike(edit.before, edit.after)


def _are_alike(one: FileState | None, other: FileState | None) -> bool:
    return one is not None and other is not None and one.matches(other)


def standing_changes(changes: list[Change], reverts: Sequence[Revert]) -> list[Change]:
    """Return the chain that would have led to the same file, had the reverted never been made."""
    moved = [revert for revert in reverts if revert.move and revert.undone_at is None]
    chain: list[Change] = []
    for change in changes:
        revert = change.revert
        if revert is None:
            chain.append(_after_reverts_elsewhere(chain, change, moved))
        elif revert.undone_at is None:
            chain = _without(_joined(chain), revert)
        else:
            chain.append(_as_unknown(change))  # and its undo then cancels it
    chain = _joined(chain)
    while chain and chain[0].author != "agent":
        del chain[0]
    return chain


def _after_reverts_elsewhere(chain: list[Change], change: Change, moved: list[Revert]) -> Change:
    """If the change moved the file, take out of the chain what was reverted in the new place."""
    for revert in moved:
        if revert.move and revert.move[0] == change.key:
            chain[:] = _without(_joined(chain), revert)
            change = replace(change, before=revert.after)
    return change


def _without(chain: list[Change], revert: Revert) -> list[Change]:
    """Return a chain that ends as the revert left the file, and lacks what that took out."""
    first = _first_affected(chain, revert)
    untouched = chain[:first]
    affected = _not_taken_out(chain[first:], revert)
    start = _state_before(chain, first, revert)

    # Walk back from the revert's result, for as long as each change can be unmade there.
    rebased: list[Change] = []
    state = revert.after
    while affected and not (start and len(affected) == 1):
        earlier = _unmade(affected[-1], state)
        if earlier is None:
            break
        rebased.insert(0, replace(affected.pop(), before=earlier, after=state))
        state = earlier

    if affected and start is None:
        unexplained = Change(revert.before, revert.after, "unknown", revert.time, revert.time)
        return [*chain, unexplained]
    if affected:
        # Only the two ends of what is left are known.
        middle = [replace(change, before=None, after=None) for change in affected]
        middle[0] = replace(middle[0], before=start)
        middle[-1] = replace(middle[-1], after=state)
        rebased = middle + rebased
    elif start:
        rebased.insert(0, Change(start, state, "unknown", revert.since, revert.time))
    return untouched + [change for change in rebased if not _are_alike(change.before, change.after)]


def _first_affected(chain: list[Change], revert: Revert) -> int:
    for place, change in enumerate(chain):
        if change.author == "agent" and change.key == revert.edits[0]:
            return place
    return next((n for n, change in enumerate(chain) if change.end >= revert.since), len(chain))


def _state_before(chain: list[Change], first: int, revert: Revert) -> FileState | None:
    """Return the state ahead of the affected changes, if the revert cannot have altered it."""
    if first == len(chain):
        return chain[-1].after if chain else None
    before = chain[first].before
    is_made_there = before is not None and not before.exists and revert.overwrote_after is None
    if first > 0 or chain[0].key == revert.edits[0] or is_made_there:
        return before
    return None


def _not_taken_out(changes: list[Change], revert: Revert) -> list[Change]:
    if revert.overwrote_after is not None:
        keys = [change.key for change in changes]
        stays = revert.overwrote_after in keys
        return changes[: keys.index(revert.overwrote_after) + 1] if stays else []
    if revert.hunk:
        return list(changes)
    return [c for c in changes if c.author != "agent" or c.key not in revert.edits]


def _unmade(change: Change, state: FileState) -> FileState | None:
    """A merge is warier of the side that it brings in. Both are known here, so either may be it."""
    if change.before is None or change.after is None:
        return None
    return carry(change.after, change.before, state) or carry(change.after, state, change.before)


def _as_unknown(change: Change) -> Change:
    return Change(change.before, change.after, "unknown", change.start, change.end)


def _joined(chain: list[Change]) -> list[Change]:
    """Make one of unknown changes in a row. A rewind after a revert leaves some that cancel out."""
    joined: list[Change] = []
    for change in chain:
        whole = change
        if change.author == "unknown" and joined and joined[-1].author == "unknown":
            previous = joined.pop()
            whole = replace(change, before=previous.before, start=previous.start)
        if whole.author != "unknown" or not _are_alike(whole.before, whole.after):
            joined.append(whole)
    return joined


def after_reverts(
    state: FileState, reverts: Sequence[Revert], start: float, end: float
) -> FileState:
    """Return a state with what the reverts, and their undos, did between two times."""
    here = (revert for revert in reverts if revert.move is None)
    edits = [edit for revert in here for edit in edits_of_revert(revert, start, end)]
    for edit in sorted(edits, key=lambda edit: edit.time):
        if edit.before and edit.after:
            state = carry(edit.before, edit.after, state) or state
    return state
