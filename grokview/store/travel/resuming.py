"""What has to be true of a session before grok is started on it."""

from typing import NamedTuple

from grokview.store.catalog.running import running_ids
from grokview.store.places import Places
from grokview.store.session import Session
from grokview.store.travel.rewind import recover_session

SECOND_GROK = (
    "A running grok holds this session. With a second one, each would write its own history "
    "over the other's."
)


class Readiness(NamedTuple):
    notes: list[str]  # about an interrupted rewind that had to be rolled back
    is_held: bool


def prepare_to_resume(places: Places, session: Session) -> Readiness:
    """grok would take a half-written rewind for the truth, so that is rolled back first."""
    notes = recover_session(places, session)
    return Readiness(notes, is_held=session.id in running_ids(places.home))
