"""A fork tells of its parent's edits too. Here each is counted once, and for the right session."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from grokview.store.files.blame.events import Call, Event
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
                key = self._key(session, call)
                self._writers[key] = min(self._writers.get(key, writer), writer, key=_remoteness)

    def _key(self, session: Session, call: Call) -> _EditKey:
        """Only a fork has copies. Between other sessions, most equal ids are coincidences."""
        may_be_copy = session.parent_id or call.has_unique_id
        return self._first_tellers[call.edit_id] if may_be_copy else session.path, call.edit_id

    def writer(self, session: Session, event: Event) -> Writer | None:
        """Return the oldest session that still has the edit's turn."""
        return self._writers[self._key(session, event.call)] if event.call else None

    def each_once(self) -> Iterator[Told]:
        """Yield the events, each from the session that knows it best."""
        tellings: dict[object, list[Told]] = defaultdict(list)
        for one in self._told:
            event = one.event
            key = self._key(one.session, event.call) if event.call else event.time
            tellings[one.path, key, None if event.call else event.after].append(one)
        for same in tellings.values():
            best = min(same, key=_vagueness)
            yield from (one for one in same if one.session is best.session)


def _remoteness(writer: Writer) -> tuple[bool, bool]:
    return writer.abandoned, writer.abandoned and writer.position is None


def _vagueness(told: Told) -> tuple[bool, bool, float]:
    event = told.event
    return event.kind in ("seen", "fragment"), event.is_worked_backwards, -event.last_seen
