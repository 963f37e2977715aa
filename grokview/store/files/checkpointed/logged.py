"""Puts a logged edit in its interval, and makes it exact with that interval's two states."""

import os
from dataclasses import replace
from typing import NamedTuple

from grokview.store.disk.states import FileState
from grokview.store.files.checkpointed.intervals import Interval, Row, is_stored
from grokview.store.files.claims import Past
from grokview.store.files.disk_times import CLOCK_TICK
from grokview.store.files.fragments import may_be_in
from grokview.store.files.trail import Change, trace
from grokview.store.model.evidence import Edit, Sighting

_MOST_LINKS = 40  # in one path
_LONGEST_SCAN = 5.0  # seconds; a checkpoint may hold what was written that long after its time


class Place(NamedTuple):
    interval: Interval
    name: str  # below the root


def place_of(edit: Edit, spelled: str, row: Row) -> Place | None:
    """Return where checkpoints show an edit, or None if they did not store its file."""
    started = edit.started or edit.time
    around = row.during(started, edit.time)
    name = _name_then(spelled, around[-1]) if around else None
    if name is None:
        return None
    changed = [
        interval
        for interval in row.during(started - _LONGEST_SCAN, edit.time)
        if _has_changed_since(interval, name, started)
    ]
    # A parallel call's marks may cut the time of the edit in several parts.
    if len(changed) > 1:
        changed = [each for each in changed if _shows(each, name, edit)] or changed
    interval = (changed or around)[-1]
    transition = interval.transition(name)
    is_known = is_stored(transition.before) and is_stored(transition.after)
    return Place(interval, name) if is_known else None


def _name_then(spelled: str, interval: Interval) -> str | None:
    """Follow the links that there were at the time. Return None outside the root."""
    root = interval.row.root
    store = interval.row.store
    for _ in range(_MOST_LINKS):
        if not spelled.startswith(f"{root}/"):
            return None
        parts = spelled.removeprefix(f"{root}/").split("/")
        for length in range(1, len(parts) + 1):
            name = os.path.normpath("/".join(parts[:length]))
            if name.split("/")[0] == "..":
                return None
            state = store.state(interval.earlier, name)
            if state.kind == "link":
                target = os.fsdecode(store.read(state))
                spelled = os.path.join(root, os.path.dirname(name), target, *parts[length:])
                break
        else:
            return name
    return None


def _has_changed_since(interval: Interval, name: str, time: float) -> bool:
    if interval.later is None:
        return True
    transition = interval.changes.get(name)
    if transition is None:
        return False
    return interval.end >= time or time - CLOCK_TICK <= transition.changed_at < time + _LONGEST_SCAN


def _shows(interval: Interval, name: str, edit: Edit) -> bool:
    transition = interval.transition(name)
    before = interval.read_before(transition)
    after = interval.read_after(name, transition)
    return _holds(after, edit) and not _holds(before, edit)


def _holds(state: FileState | None, edit: Edit) -> bool:
    if state is None:
        return False
    if edit.fragment:
        return state.data is not None and may_be_in(edit.fragment, state.data)
    return edit.after is not None and edit.after.matches(state)


class Explanation(NamedTuple):
    edits: list[Edit]  # each with whole states, where they are known
    is_complete: bool  # nothing else changed the file


def explain(edits: list[Edit], before: FileState, after: FileState) -> Explanation:
    """Work out what each of one interval's edits found and left."""
    changes = _traced(edits, before, after)
    as_text = _as_text(before)
    if as_text != before and not _is_complete(changes, before):
        # An edit tool reads a file as UTF-8, and writes back whatever that made of it.
        changes = _traced(edits, as_text, after)
        if changes and changes[0].before and changes[0].before.matches(as_text):
            changes[0] = replace(changes[0], before=before)
    mode = before.mode if before.exists else after.mode
    by_id = {(edit.id, edit.time): edit for edit in edits}
    exact = [
        replace(
            by_id[change.edit_id, change.start],
            before=_with_mode(change.before, mode),
            after=_with_mode(change.after, mode),
            fragment=None,
            creation=None,
            is_confirmed=change.is_proven,
        )
        for change in changes
        if change.author == "agent"
    ]
    has_its_mode = not after.exists or after.mode == mode
    return Explanation(exact, _is_complete(changes, before) and has_its_mode)


def _traced(edits: list[Edit], before: FileState, after: FileState) -> list[Change]:
    first = edits[0]
    was_not_read = first.before is None or first.creation is not None
    if first.fragment is None and (was_not_read or (first.before and first.before.matches(before))):
        first = replace(first, before=before, creation=None)
    return trace([Sighting(before, first.time), first, *edits[1:]], after, Past())


def _is_complete(changes: list[Change], before: FileState) -> bool:
    begins_there = bool(changes) and changes[0].before == before
    return begins_there and all(each.author == "agent" and each.is_proven for each in changes)


def _as_text(state: FileState) -> FileState:
    if state.data is None or state.is_link:
        return state
    return replace(state, data=state.data.decode(errors="replace").encode())


def _with_mode(state: FileState | None, mode: int | None) -> FileState | None:
    if state is None or not state.exists or state.is_link or state.mode is not None:
        return state
    return replace(state, mode=mode)
