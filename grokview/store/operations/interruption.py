"""A session's journal. Readers ask it only whether a write was killed, so this loads little."""

from grokview.store.disk.places import Places
from grokview.store.model.session import Session
from grokview.store.transaction.journal import Journal

INTERRUPTED = "A rewind, a revert or an undo was interrupted."


def journal_of(places: Places, session: Session) -> Journal:
    return journal_at(places, session.path)


def journal_at(places: Places, session_path: str) -> Journal:
    return Journal(places.state / "journal", session_path)


def interruption_warning(places: Places, session: Session) -> str | None:
    if journal_of(places, session).was_interrupted():
        return f"{INTERRUPTED} `grokview doctor --repair` rolls it back."
    return None
