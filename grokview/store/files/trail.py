"""Joins one file's clues into an unbroken chain of changes, each with its author.

Only a recorded edit is the agent's. Wherever two states differ and no edit explains it, the chain
gets a change by someone unknown: the user, a command, or another session.
"""

import math
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from grokview.store.disk.states import FileState
from grokview.store.files.claims import Past, may_have_been_made, weigh_creation
from grokview.store.files.fragments import put_in, take_out
from grokview.store.model.evidence import Clue, Edit, Sighting
from grokview.store.model.reverts import Revert

Author = Literal["agent", "unknown", "revert"]

_LONGEST_RUN = 50  # of edits that are tried as having been reverted together


@dataclass(frozen=True, slots=True)
class Change:
    """One link of the chain. None is a state that is not known."""

    before: FileState | None
    after: FileState | None
    author: Author
    start: float
    end: float  # infinity for a change at any time up to now
    is_proven: bool = True
    revert: Revert | None = None
    prompt_index: int | None = None
    edit_id: str = ""
    call_id: str = ""
    command: str = ""
    parallel: tuple[str, ...] = ()  # commands that ran at the same time
    doubt: str = ""  # why a command's change may be somebody else's

    @property
    def key(self) -> str:
        """A name for a change of the agent's that stays the same across rewinds and forks."""
        return self.edit_id or f"@{self.start:.6f}"


class _Anchor(NamedTuple):
    """A whole state of the file, if it is known, at a time."""

    state: FileState | None
    time: float


def trace(clues: list[Clue], now: FileState, past: Past) -> list[Change]:
    """Return the changes from the agent's first edit up to now."""
    changes: list[Change] = []
    anchor = _Anchor(None, 0.0)
    fragments: list[Edit] = []
    for clue in [*_without_unmade(clues, now, past), Sighting(now, math.inf)]:
        if isinstance(clue, Sighting):
            changes += _bridge(anchor, fragments, _Anchor(clue.state, clue.time))
            anchor = _Anchor(clue.state, clue.time)
        elif clue.fragment:
            fragments.append(clue)
            continue
        else:
            edit = clue
            if clue.creation:
                last_state = _last_state(anchor, fragments, past)
                edit = weigh_creation(clue, last_state, past.birth_time())
            changes += _bridge(anchor, fragments, _Anchor(edit.before, edit.time))
            changes.append(_by_agent(edit, edit.before, edit.after))
            anchor = _Anchor(edit.after, edit.time)
        fragments = []
    # What others did before the agent's first edit is no part of this chain.
    while changes and changes[0].author != "agent":
        del changes[0]
    return _with_earlier_modes(changes)


def _with_earlier_modes(changes: list[Change]) -> list[Change]:
    """Snapshots have no modes. Give them the one that the next checkpoint found."""
    filled = []
    mode = None
    for change in reversed(changes):
        if mode is not None:
            before = _with_mode(change.before, mode)
            change = replace(change, before=before, after=_with_mode(change.after, mode))
        mode = change.before.mode if change.before else None
        filled.append(change)
    return filled[::-1]


def _with_mode(state: FileState | None, mode: int) -> FileState | None:
    return state.with_default_mode(mode) if state else None


def _without_unmade(clues: list[Clue], now: FileState, past: Past) -> list[Clue]:
    """Return the clues, less the unconfirmed edits that the next known state does not show."""
    kept: list[Clue] = []
    following: FileState | None = now
    for place, clue in reversed(list(enumerate(clues))):
        if isinstance(clue, Sighting):
            following = clue.state
        elif following and not clue.is_confirmed and not may_have_been_made(clue, following):
            # It may have been made and then changed again. An earlier clue would show that as a
            # change by someone unknown. Without one, a write of the whole file has to stay,
            # unless the file is still as it was last known.
            has_earlier_clue = place > 0
            if has_earlier_clue or clue.fragment or _is_untouched(following, past.last_known()):
                continue
            following = None
        else:
            following = _state_before(clue, following)
        kept.append(clue)
    return kept[::-1]


def _is_untouched(state: FileState, last_known: FileState | None) -> bool:
    return state.data == (last_known.data if last_known else None)


def _state_before(edit: Edit, following: FileState | None) -> FileState | None:
    if edit.fragment is None:
        return edit.before
    reversal = _reverse([edit], following)
    return reversal[0].before if reversal else None


def _last_state(anchor: _Anchor, fragments: list[Edit], past: Past) -> FileState | None:
    """Return what is known of whether the file exists, and whether it is empty."""
    if fragments and fragments[-1].fragment:
        return FileState(fragments[-1].fragment.new.encode())
    return anchor.state or past.last_known()


def _bridge(start: _Anchor, edits: list[Edit], end: _Anchor) -> list[Change]:
    """Return the changes between two anchors, given the fragments that were replaced there."""
    forward = _replay(start.state, edits)
    if forward:
        start = _Anchor(forward[-1].after, forward[-1].end)
    edits = edits[len(forward) :]

    backward = _reverse(edits, end.state)
    if backward:
        end = _Anchor(backward[0].before, backward[0].start)
    edits = edits[: len(edits) - len(backward)]
    if not edits:
        return [*forward, *_by_someone(start, end), *backward]

    # Lines were added above these edits, and their own lines were changed afterwards.
    moved = _replay(start.state, edits, anywhere=True)
    if len(moved) == len(edits):
        reached = _Anchor(moved[-1].after, moved[-1].end)
        return [*forward, *moved, *_by_someone(reached, end), *backward]

    if reverted := _reverted_run(edits, end.state):
        earlier = _bridge(start, edits[: -len(reverted)], _Anchor(end.state, reverted[0].start))
        reached = _Anchor(reverted[-1].after, reverted[-1].end)
        return [*forward, *earlier, *reverted, *_by_someone(reached, end), *backward]

    unplaced = [_by_agent(edit, None, None) for edit in edits]
    return [*forward, *unplaced, *backward]


def _replay(state: FileState | None, edits: list[Edit], anywhere: bool = False) -> list[Change]:
    """Make the edits in order, for as long as each finds the file as it expects."""
    changes = []
    for edit in edits:
        if state is None or state.data is None or edit.fragment is None:
            break
        edited = put_in(edit.fragment, state.data, anywhere)
        if edited is None:
            break
        changes.append(_by_agent(edit, state, FileState(edited)))
        state = FileState(edited)
    return changes


def _reverse(edits: list[Edit], state: FileState | None) -> list[Change]:
    """Unmake the edits from the last one back, for as long as each one's place is certain."""
    changes = []
    for edit in reversed(edits):
        if state is None or state.data is None or edit.fragment is None:
            break
        unedited = take_out(edit.fragment, state.data)
        if unedited is None:
            break
        # The tool read the whole file as text, so it may have spoilt any line of it.
        before = FileState(unedited, may_be_lossy=True)
        changes.append(_by_agent(edit, before, FileState(state.data, may_be_lossy=True)))
        state = before
    return changes[::-1]


def _reverted_run(edits: list[Edit], state: FileState | None) -> list[Change]:
    """Return the last few edits as changes, if the file is just as the first of them found it."""
    for length in range(1, min(len(edits), _LONGEST_RUN) + 1):
        changes = _replay(state, edits[-length:])
        # Old text that merely lies inside a longer word does not pass the second check.
        if len(changes) == length and _reverse(edits[-1:], changes[-1].after):
            return changes
    return []


def _by_agent(edit: Edit, before: FileState | None, after: FileState | None) -> Change:
    is_proven = edit.is_confirmed and before is not None and after is not None
    return Change(
        before,
        after,
        author="revert" if edit.revert else "agent",
        revert=edit.revert,
        start=edit.time,
        end=edit.time,
        is_proven=is_proven,
        prompt_index=edit.prompt_index,
        edit_id=edit.id,
        call_id=edit.call_id,
        command=edit.command,
        parallel=edit.parallel,
        doubt=edit.doubt,
    )


def _by_someone(start: _Anchor, end: _Anchor) -> list[Change]:
    if start.state is None or end.state is None or start.state.matches(end.state):
        return []
    return [Change(start.state, end.state, author="unknown", start=start.time, end=end.time)]
