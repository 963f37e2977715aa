"""`plan.md`: the paths by which a session's records know it, and their edits of it."""

import re
from pathlib import Path

from grokview.store.disk.stamps import stamp
from grokview.store.disk.values import as_dict, encode_line
from grokview.store.model.evidence import Edit
from grokview.store.model.session import Session
from grokview.store.sources.grok.bequest import bequests_at, parent_ids, read_contents
from grokview.store.sources.grok.files.logged_edits import edits_of
from grokview.store.sources.grok.log.reader import read_span
from grokview.store.sources.grok.log.spans import Span
from grokview.store.sources.grok.state import words
from grokview.store.sources.grok.state.change import PLAN
from grokview.store.sources.grok.state.course import Course, within


class PlanRecords:
    """What the log says of a session's plan. A fork's earlier turns name an ancestor's."""

    def __init__(self, session: Session, course: Course) -> None:
        self._session = session
        self._log = course.log
        self._ancestors = ancestor_ids(session)
        self._mentions = course.find(*words.PLAN_FILE)

    def edits(self, spans: list[Span]) -> list[Edit]:
        mentioning = {record.span.position for record in within(spans, self._mentions)}
        edits = []
        for span in spans:
            if span.position in mentioning:
                logged = edits_of(read_span(self._log, span))
                edits += [e.as_edit(None) for e in logged if self._is_own(e.path, e.time)]
        return edits

    def enters_plan_mode(self, spans: list[Span]) -> bool:
        """Whether the model does so in these spans, which makes an empty plan if there is none."""
        records = within(spans, self._mentions)
        return any("Entered" in as_dict(record.update.get("rawOutput")) for record in records)

    def was_touched_in(self, spans: list[Span]) -> bool:
        """Whether the file's own time is later than the beginning of these spans."""
        found = stamp(self._session.directory / PLAN)
        start_ms = next((span.time_ms for span in spans if span.time_ms), None)
        return (
            found is not None and start_ms is not None and found.modified_ns > start_ms * 1_000_000
        )

    def _is_own(self, recorded: str, time: float) -> bool:
        path = Path(recorded)
        if path.name != PLAN:
            return False
        is_inherited = time <= self._session.created_at and path.parent.name in self._ancestors
        return is_inherited or path.parent.name == self._session.id


def ancestor_ids(session: Session) -> list[str]:
    """Return the ids of the sessions that this one was forked from, as far as they are known."""
    found = parent_ids(session.directory.parents[1], session.parent_id)
    for folder in bequests_at(session.directory):
        found += [kept for kept in read_contents(folder).ancestors if kept not in found]
    return found


def with_plan_of(directory: Path, chat: bytes, former_ids: list[str]) -> bytes:
    """Return a chat history that names this directory's plan in place of those sessions'.

    In plan mode grok lets the model write no other file, and outside it the model would change
    another session's plan.
    """
    if not former_ids or PLAN.encode() not in chat:
        return chat
    ids = b"|".join(re.escape(_as_in_json(session_id)) for session_id in former_ids)
    former = rb'/sessions/[^/"]+/(?:%b)/%b' % (ids, re.escape(PLAN.encode()))
    own = _as_in_json(f"/sessions/{directory.parent.name}/{directory.name}/{PLAN}")
    return re.sub(former, lambda _match: own, chat)


def _as_in_json(text: str) -> bytes:
    return encode_line(text).strip()[1:-1]
