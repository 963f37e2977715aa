"""How the sessions of a home depend on each other: as forks, and as subagents."""

import contextlib
from collections.abc import Iterable

from grokview.store.disk.places import Places
from grokview.store.model.errors import StoreError
from grokview.store.model.session import Session
from grokview.store.sources.grok.bequest import bequest_folder, read_contents
from grokview.store.sources.grok.files.inherited import read_inherited
from grokview.store.sources.grok.listing import GrokListing, subagent_ids
from grokview.store.sources.grok.log.index import LogIndex


class Kin:
    def __init__(self, places: Places) -> None:
        listing = GrokListing(places.sessions)
        self.sessions = listing.load()
        if listing.warnings:
            raise StoreError(
                f"{listing.warnings[0]} A fork there may need what would go. Put that right first."
            )
        self._by_id = {session.id: session for session in self.sessions}
        self._spawned: dict[str, set[str]] = {}  # by path

    def has(self, session_id: str) -> bool:
        return session_id in self._by_id

    def forks(self) -> list[Session]:
        return [each for each in self.sessions if each.parent_id and not each.is_subagent]

    def ancestors(self, session: Session) -> list[str]:
        """Return the ids of those that a fork came from, deleted ones too, the parent's first."""
        found: list[str] = []
        waiting = [session]
        while waiting:
            heir = waiting.pop()
            if heir.parent_id is None or heir.is_subagent:
                continue
            kept = read_contents(bequest_folder(heir.directory)).ancestors
            for ancestor_id in (heir.parent_id, *kept):
                if ancestor_id not in found and ancestor_id != session.id:
                    found.append(ancestor_id)
                    if self.has(ancestor_id):
                        waiting.append(self._by_id[ancestor_id])
        return found

    def descends(self, fork: Session, ids: set[str]) -> bool:
        return not ids.isdisjoint(self.ancestors(fork))

    def relatives(self, sessions: list[Session]) -> list[Session]:
        """Return the other sessions that have an ancestor in common with these, or are one."""
        line = {session.id for session in sessions}
        line.update(ancestor for session in sessions for ancestor in self.ancestors(session))
        paths = {session.path for session in sessions}
        return [
            other
            for other in self.sessions
            if other.path not in paths and (other.id in line or self.descends(other, line))
        ]

    def subagents(self, sessions: Iterable[Session]) -> list[Session]:
        """Return those at any depth that these sessions began, or whose turns they inherited."""
        found: dict[str, Session] = {}
        waiting = list(sessions)
        while waiting:
            for child_id in sorted(self.spawned_by(waiting.pop()) - found.keys()):
                child = self._by_id.get(child_id)
                if child and (child.is_subagent or child.problem):
                    found[child_id] = child
                    waiting.append(child)
        return list(found.values())

    def needed_by_others(self, going: list[Session]) -> dict[str, Session]:
        """Return, by each subagent's id, a session that needs it and is not among these."""
        paths = {session.path for session in going}
        ids = {session.id for session in going}
        spawners = [
            other
            for other in self.sessions
            if other.path not in paths and not ids.isdisjoint(subagent_ids(other.directory))
        ]
        # If grok has deleted a fork's parent, nothing tells whose relative the fork is.
        orphans = [fork for fork in self.forks() if not self.has(fork.parent_id or "")]
        others = [*spawners, *self.relatives(going + spawners + orphans), *orphans]
        others = [other for other in others if other.path not in paths]
        return {child.id: other for other in others for child in self.subagents([other])}

    def spawned_by(self, session: Session) -> set[str]:
        if session.path not in self._spawned:
            ids = set(subagent_ids(session.directory))
            for span in LogIndex.of(session.directory).outline.spans:
                ids.update(span.subagents)
            with contextlib.suppress(StoreError):  # then it cannot read them either
                for turn in read_inherited(session.directory).turns:
                    ids.update(turn.subagents)
            self._spawned[session.path] = ids
        return self._spawned[session.path]
