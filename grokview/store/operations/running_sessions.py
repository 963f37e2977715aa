"""Whether a running grok makes it unsafe to write to a session or its workspace."""

import os

from grokview.store.disk.paths import is_within
from grokview.store.disk.places import Places
from grokview.store.model.session import Session
from grokview.store.sources.grok.listing import sessions_with_id
from grokview.store.sources.grok.running import running_ids


class RunningSessions:
    """The running sessions that bear on one session, at one moment."""

    def __init__(self, places: Places, session: Session) -> None:
        running = running_ids(places.home)
        self.is_held = session.id in running
        # The others that work in the same directory, or above or below it.
        self.neighbours = [
            other
            for other_id in sorted(running - {session.id})
            for other in sessions_with_id(places.sessions, other_id)
            if _overlap(other.cwd, session.cwd)
        ]

    def refusal(self, changes_conversation: bool, mid_turn: bool) -> str | None:
        if self.is_held and changes_conversation:
            return (
                "A running grok holds this session, and would write its own history over the "
                "change. Quit that grok, or fork instead."
            )
        if self.is_held and mid_turn:
            return "grok is in the middle of a turn. Wait for it to end, or fork instead."
        return None

    def warnings(self) -> list[str]:
        return [
            f"Another session is running in this workspace: {other.title}."
            for other in self.neighbours
        ]


def _overlap(one: str, other: str) -> bool:
    if not all(os.path.isabs(path) and "\0" not in path for path in (one, other)):
        return False
    one = os.path.realpath(one)
    other = os.path.realpath(other)
    return is_within(one, other) or is_within(other, one)
