"""Nests forks and subagents under their parents."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from grokview.store.model.session import Session, newest_first


class ForkPoint(NamedTuple):
    """Where a fork left its parent."""

    fork: Session
    shared_prompts: int  # so the fork's first prompt of its own has this number
    position: int | None  # of the last of them in the parent, if there are any


class Family:
    """A session with all that descend from it."""

    __slots__ = ("forks", "newest", "session", "subagents")

    def __init__(self, session: Session) -> None:
        self.session = session
        self.forks: list[Family] = []
        self.subagents: list[Family] = []
        self.newest = newest_first(session)  # the sort key of its newest member

    @property
    def updated_at(self) -> float:
        """When any of its members was last active."""
        return -self.newest[0]

    def members(self) -> Iterator[Session]:
        waiting = [self]
        while waiting:
            family = waiting.pop()
            yield family.session
            waiting += family.forks + family.subagents


def families(
    sessions: list[Session], stands_apart: Callable[[Session], bool] = lambda _session: False
) -> list[Family]:
    """Return the families, and within them the forks and subagents, by their newest members.

    A session heads its own family if its parent has gone, if its ancestors form a circle, or if
    it `stands_apart`.
    """
    nodes = [Family(session) for session in sorted(sessions, key=newest_first)]
    by_id = {node.session.id: node for node in reversed(nodes)}  # of two with one id, the newer
    placed: set[Family] = set()
    roots = []
    for node in nodes:
        # Climb through its ancestors. The first to reach one is the newest that descends from it.
        climbed: set[Family] = set()
        newest = node.newest
        while node not in placed:
            placed.add(node)
            climbed.add(node)
            node.newest = newest
            parent = by_id.get(node.session.parent_id or "")
            if parent is None or parent in climbed or stands_apart(node.session):
                roots.append(node)
                break
            if node.session.is_subagent:
                parent.subagents.append(node)
            else:
                parent.forks.append(node)
            node = parent
    return roots
