"""Going through another tool's sessions, the newest first, and stopping at the user's bounds."""

import time
from collections.abc import Callable, Generator, Iterable, Sequence
from typing import NamedTuple

from grokview.store.model.project import Project
from grokview.store.model.session import Bound, Session, newest_first

_CLOCK_SLACK = 300  # seconds by which a session may seem to lie in the future
_SECONDS_A_DAY = 86400


class Scope:
    """Which of a tool's sessions are wanted. A scan need not read the others."""

    def __init__(
        self, project: Project | None = None, id_prefix: str = "", others: Sequence[Project] = ()
    ) -> None:
        self.project = project
        self.id_prefix = id_prefix  # in lower case
        self.others = others  # whose sessions are wanted beside the project's
        self.warnings: list[str] = []  # a scan adds those about damage that costs no session
        self._known: dict[str, bool] = {}  # by directory, which many sessions share

    def has_id(self, session_id: str) -> bool:
        return session_id.lower().startswith(self.id_prefix)

    def has_directory(self, cwd: str) -> bool:
        if self.project is None:
            return True
        if cwd not in self._known:
            self._known[cwd] = any(one.contains(cwd) for one in (self.project, *self.others))
        return self._known[cwd]


Scanned = Generator[Session, None, None]
# It yields those of the scope, the newest first, each followed by its subagents. It reads no
# further than it is asked to.
Scan = Callable[[Scope], Scanned]


class Versions(NamedTuple):
    """What the bounds let into the search index."""

    sessions: list[tuple[Session, str]]  # each with its version
    hidden_by: frozenset[Bound]


def lost_names(path: str) -> str:
    """Return the warning about a damaged file of names."""
    return f"{path} is damaged or unreadable, so some sessions may lack their names."


def oldest_within(days: int) -> float:
    return time.time() - days * _SECONDS_A_DAY


class BoundedList:
    """Takes the sessions that the bounds let through, and notes which bound stopped others."""

    def __init__(self, days: int, limit: int) -> None:
        self._oldest = oldest_within(days)
        self._newest = time.time() + _CLOCK_SLACK
        self._limit = limit
        self._taken: dict[str, Session] = {}
        self._subagents: list[Session] = []
        self.hidden_by: set[Bound] = set()

    def take(self, scanned: Iterable[Session]) -> None:
        """Neither an empty session nor a subagent counts towards the limit."""
        count = 0
        for session in scanned:
            if session.is_subagent:
                self._subagents.append(session)
            elif session.hidden or session.updated_at > self._newest:
                continue
            elif bound := self._bound_against(session, count):
                if not session.is_empty:
                    self.hidden_by.add(bound)
                    return
            else:
                self._taken.setdefault(session.id, session)
                count += not session.is_empty

    def _bound_against(self, session: Session, count: int) -> Bound | None:
        if session.updated_at < self._oldest:
            return "days"
        return "limit" if count >= self._limit else None

    def sessions(self) -> list[Session]:
        """Return what was taken, with the subagents, the newest first."""
        kept = dict(self._taken)
        used = [session for session in kept.values() if not session.is_empty]
        for session in sorted(used, key=newest_first)[self._limit :]:  # from a second store
            del kept[session.id]
            self.hidden_by.add("limit")
        for subagent in self._subagents:
            if subagent.parent_id in kept:
                kept.setdefault(subagent.id, subagent)
        return sorted(kept.values(), key=newest_first)
