"""Gives hunks their places, by working back from the next state of the file that is known.

It takes the events of all sessions, since one's hunk may lie among the lines of another's.
"""

from collections.abc import Iterator

from grokview.store.files.blame.alignment import Alignment
from grokview.store.files.blame.events import Event
from grokview.store.files.blame.forks import Told
from grokview.store.files.blame.prints import PRINT_SIZE, Prints, each, joined
from grokview.store.files.blame.versions import Blamed, Draft

_LEAST_RUN = 2  # one line alone could be anybody's. With its neighbour, it is the hunk's


def with_hunks_placed(told: list[Told], now: dict[str, Prints]) -> list[Told]:
    """Return events that are in order of time, with each hunk and move as a change of the whole."""
    following: dict[str, Prints | None] = dict(now)  # by path
    placed = []
    for one in reversed(told):
        event = one.event
        state = following.get(one.path)
        if event.kind == "hunk":
            event = _placed(event, state)
        elif event.kind == "moved":
            following[event.moved_from] = state
            event = Event(
                "wrote", event.time, state, state, event.call, moved_from=event.moved_from
            )
        if event.kind not in ("fragment", "taken_back"):
            following[one.path] = _found_by(event)
        placed.append(one if event is one.event else one._replace(event=event))
    return placed[::-1]


def _found_by(event: Event) -> Prints | None:
    if event.moved_from:
        return None
    return event.after if event.kind == "seen" and event.before is None else event.before


def _placed(hunk: Event, state: Prints | None) -> Event:
    if state is None:
        return Event("fragment", hunk.time, hunk.before, hunk.after, hunk.call)
    old = hunk.before or b""
    new = hunk.after or b""
    event = Event("wrote", hunk.time, after=state, call=hunk.call, is_worked_backwards=True)
    starts = list(_starts(new, state))
    if (hunk.line - 1) * PRINT_SIZE in starts:
        starts = [(hunk.line - 1) * PRINT_SIZE]
    if len(starts) == 1:
        below = state[starts[0] + len(new) :]
        event.before = state[: starts[0]] + old + below
        event.last_lines_kept = len(below) // PRINT_SIZE
    else:
        event.before = state if starts else _without_what_is_left(old, new, state)
    return event


def _starts(lines: Prints, state: Prints) -> Iterator[int]:
    start = state.find(lines) if lines else -1
    while start >= 0:
        if start % PRINT_SIZE == 0:
            yield start
        start = state.find(lines, start + 1)


def _without_what_is_left(old: Prints, new: Prints, state: Prints) -> Prints:
    """Somebody has changed the hunk's lines since. Take out those that it added and are there."""
    added = Draft.after_edit(Blamed(old, [None] * len(each(old))), new).open
    alignment = Alignment(new, state)
    left = {
        run.new_start + step
        for run in alignment.without_coincidences(alignment.runs())
        if run.length >= _LEAST_RUN
        for step in range(run.length)
        if run.old_start + step in added
    }
    return joined([line for place, line in enumerate(each(state)) if place not in left])
