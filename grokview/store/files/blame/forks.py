"""A fork tells of its parent's edits too. Here each is counted once, and for the right session."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from grokview.store.files.blame.events import Event
from grokview.store.model.blame import Writer
from grokview.store.model.session import Session


class Told(NamedTuple):
    """An event, as one session tells it."""

    session: Session
    path: str
    event: Event


_EditKey = tuple[str, str]  # the path of the first session to tell of an edit, and the edit's id


class SharedEdits:
    def __init__(self, told: list[Told]) -> None:
        """`told` has the sessions in order of age, each before its forks."""
        self._told = told
        self._first_tellers: dict[str, str] = {}
        self._writers: dict[_EditKey, Writer] = {}
        for session, _, event in told:
            if call := event.call:
                self._first_tellers.setdefault(call.edit_id, session.path)
                writer = Writer(
                    session,
                    call.prompt_index,
                    event.time,
                    call_id=call.call_id,
                    abandoned=call.abandoned,
                    position=call.position,
                )
                key = self._key(session, call.edit_id)
                self._writers[key] = min(self._writers.get(key, writer), writer, key=_remoteness)

    def _key(self, session: Session, edit_id: str) -> _EditKey:
        """Only a fork has copies. Between other sessions, an equal id is a coincidence."""
        return self._first_tellers[edit_id] if session.parent_id else session.path, edit_id

    def writer(self, session: Session, event: Event) -> Writer | None:
        """Return the oldest session that still has the edit's turn."""
        return self._writers[self._key(session, event.call.edit_id)] if event.call else None

    def each_once(self) -> Iterator[Told]:
        """Yield the events, each from the session that knows it best."""
        tellings: dict[object, list[Told]] = defaultdict(list)
        for one in self._told:
            event = one.event
            key = self._key(one.session, event.call.edit_id) if event.call else event.time
            tellings[one.path, key, None if event.call else event.after].append(one)
        for same in tellings.values():
            best = min(same, key=_vagueness)
            yield from (one for one in same if one.session is best.session)


def _remoteness(writer: Writer) -> tuple[bool, bool]:
    return writer.abandoned, writer.abandoned and writer.position is None


def _vagueness(told: Told) -> tuple[bool, bool, float]:
    event = told.event
    return event.kind in ("seen", "fragment"), event.is_worked_backwards, -event.last_seen
