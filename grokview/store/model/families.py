"""Nests forks and subagents under their parents."""

from collections.abc import Iterator

from grokview.store.model.session import Session, newest_first


class Family:
    """A session with all that descend from it."""

    __slots__ = ("forks", "newest", "session", "subagents")

    def __init__(self, session: Session) -> None:
        self.session = session
        self.forks: list[Family] = []
        self.subagents: list[Family] = []
        self.newest = newest_first(session)

    def members(self) -> Iterator[Session]:
        waiting = [self]
        while waiting:
            family = waiting.pop()
            yield family.session
            waiting += family.forks + family.subagents


def families(sessions: list[Session]) -> list[Family]:
    """Each sorted by its newest member. One whose parent is gone, or in a cycle, heads its own."""
    nodes = [Family(session) for session in sorted(sessions, key=newest_first)]
    by_id = {node.session.id: node for node in reversed(nodes)}
    placed: set[Family] = set()
    roots = []
    for node in nodes:
        # Newest first, so the first to reach an ancestor is the newest in that family.
        chain: set[Family] = set()
        newest = node.newest
        while node not in placed:
            placed.add(node)
            chain.add(node)
            node.newest = newest
            parent = by_id.get(node.session.parent_id or "")
            if parent is None or parent in chain:
                roots.append(node)
                break
            (parent.subagents if node.session.is_subagent else parent.forks).append(node)
            node = parent
    return roots
