"""Works out what a moved file held, from before the move or else from after it."""

import itertools
from collections.abc import Iterable
from dataclasses import replace

from grokview.store.disk.states import ABSENT, FileState, read_state
from grokview.store.files.fragments import put_in, take_out
from grokview.store.files.versions import EarlierVersions, state_of
from grokview.store.model.evidence import Clue, Edit, Fragment, Sighting


def with_moved_text(
    edit: Edit,
    of_source: list[Clue],
    of_target: list[Clue],
    earlier: EarlierVersions,
    later: Iterable[Clue],
) -> Edit:
    """Return a move's removal or arrival with the file's text, if that can be worked out.

    The lists have one prompt's clues about the two paths. `later` has the target's after those.
    """
    assert edit.move
    leading = of_source[: _place_of_move(edit, of_source)]
    following = of_target[_place_of_move(edit, of_target) + 1 :]
    text = _after_all(state_of(earlier.last_known(edit.move.source)), leading)
    of_same_call = [c for c in following if isinstance(c, Edit) and c.call_id == edit.call_id]
    if not text or not text.exists or _after_all(text, of_same_call) is None:
        text = _before_all(itertools.chain(following, later), edit.move.target)
    if text is None or not text.exists:
        return edit
    text = replace(text, mode=None)
    return replace(edit, before=text) if edit.after == ABSENT else replace(edit, after=text)


def _place_of_move(edit: Edit, clues: list[Clue]) -> int:
    for place, clue in enumerate(clues):
        if isinstance(clue, Edit) and (clue.move, clue.call_id) == (edit.move, edit.call_id):
            return place
    return len(clues)


def _after_all(state: FileState | None, clues: Iterable[Clue]) -> FileState | None:
    for clue in clues:
        if isinstance(clue, Sighting):
            state = clue.state
        elif clue.fragment is None:
            state = clue.after
        elif state and state.data is not None:
            edited = put_in(clue.fragment, state.data)
            state = None if edited is None else FileState(edited)
    return state


def _before_all(clues: Iterable[Clue], path: str) -> FileState | None:
    """Unmake the edits up to the next whole text that is known, which may be the disk's."""
    fragments: list[Fragment] = []
    for clue in clues:
        if isinstance(clue, Sighting):
            return _without(fragments, clue.state)
        if clue.fragment is None:
            return _without(fragments, clue.before)
        fragments.append(clue.fragment)
    try:
        return _without(fragments, read_state(path))
    except OSError:
        return None


def _without(fragments: list[Fragment], state: FileState | None) -> FileState | None:
    data = state.data if state else None
    for fragment in reversed(fragments):
        data = None if data is None else take_out(fragment, data)
    return None if data is None else FileState(data)
