"""From what the user typed to one session."""

import os
from pathlib import Path

from grokview.store.model.errors import StoreError, UsageError
from grokview.store.model.ids import as_uuid, is_plain_id
from grokview.store.model.project import Project
from grokview.store.model.session import Session, one_line
from grokview.store.sources.grok.listing import GrokListing, sessions_with_id
from grokview.store.sources.grok.summary import read_session, session_stamp
from grokview.store.sources.registry import Sources

_MOST_LISTED = 10
_SURE_PREFIX = 8  # a shorter one, such as "add", is more likely a title


def find_any(root: Path, sources: Sources, reference: str, project: Project) -> Session:
    """Return the session, of any tool, with this id, a unique prefix of one, or this title."""
    reference = reference.strip()
    if not reference:
        raise UsageError("The session is blank. Give an id, the start of one, or a title.")
    found = _Lookup(root, sources, project).candidates(reference)
    if not found:
        if (uuid := as_uuid(reference)) and (causes := sources.foreign_unreadable(uuid)):
            raise StoreError(f"Cannot read {causes[-1]}. Mend that file, or restore a copy of it.")
        raise StoreError(
            f"No session in {root} has the id or title {reference!r}, nor has another tool's. "
            "`grokview list --all` shows what is there."
        )
    if len(found) > 1:
        lines = [f"{reference!r} fits {len(found)} sessions. Name one by its id:"]
        for session in found[:_MOST_LISTED]:
            is_native = sources.of(session).traits.is_native
            where = session.cwd if is_native else f"{session.source}, {session.cwd}"
            if session.parent_id in {other.id for other in found}:
                where = f"from {session.parent_id}, {where}"
            lines.append(f"  {session.id}  {session.title}  ({where})")
        if len(found) > _MOST_LISTED:
            lines.append(f"  and {len(found) - _MOST_LISTED} more")
        raise StoreError("\n".join(lines))
    return found[0]


def find_readable(root: Path, sources: Sources, reference: str, project: Project) -> Session:
    """Like `find_any`, for a session that is to be read."""
    session = find_any(root, sources, reference, project)
    if not sources.of(session).traits.can("read"):
        raise UsageError(
            f"That is a {session.source} session, which grokview can only hand over: "
            f"grokview resume {session.id}"
        )
    return session


class _Lookup:
    def __init__(self, root: Path, sources: Sources, project: Project) -> None:
        self._root = root
        self._sources = sources
        self._project = project

    def candidates(self, reference: str) -> list[Session]:
        found = sessions_with_id(self._root, reference)
        uuid = as_uuid(reference)
        if uuid and not found:
            found = self._with_uuid(uuid)
        if found or uuid:  # a UUID is never read as a title
            return _nearest(found, self._project)
        if len(reference) < _SURE_PREFIX:
            return self._with_title(reference) or self._with_prefix(reference)
        return self._with_prefix(reference) or self._with_title(reference)

    def _with_uuid(self, uuid: str) -> list[Session]:
        own = sessions_with_id(self._root, uuid) or sessions_with_id(self._root, uuid.upper())
        return own or self._sources.foreign_with_prefix(uuid)

    def _with_prefix(self, prefix: str) -> list[Session]:
        found = []
        for directory in sorted(GrokListing(self._root).directories()):
            _, _, session_id = directory.rpartition("/")
            if session_id.lower().startswith(prefix.lower()) and session_stamp(directory):
                found.append(read_session(directory))
        if is_plain_id(prefix):
            foreign = self._sources.foreign_with_prefix(prefix)
            # The start of an id that is unique in the list is enough.
            found += [session for session in foreign if not session.hidden] or foreign
        return [session for session in found if session.id == prefix] or found

    def _with_title(self, title: str) -> list[Session]:
        """Return the nearest sessions with this title; or the only one that the user named."""
        wanted = one_line(title).lower()
        for scope in (self._project, None):
            foreign = self._sources.foreign_sessions(scope).sessions
            sessions = _visible(self._root, scope) + [one for one in foreign if not one.hidden]
            named = [session for session in sessions if session.title.lower() == wanted]
            if named:
                nearest = _nearest(named, self._project)
                renamed = [session for session in nearest if session.title_is_manual]
                # Not every tool records who gave a name.
                is_one_tool = len({session.source for session in nearest}) == 1
                return renamed if len(renamed) == 1 and is_one_tool else nearest
        return []


def most_recent(root: Path, project: Project) -> Session:
    """Return the newest session of this directory, else of the project.

    Like grok, it passes over the empty and the headless ones.
    """
    used = [session for session in _visible(root, project) if not session.is_empty]
    if not used:
        raise StoreError(
            f"No session has run in {project.root}. `grokview list --all` shows the others."
        )
    interactive = [session for session in used if not session.is_headless]
    if not interactive:
        raise StoreError(
            f"Only headless sessions have run in {project.root}, and -c passes over those. "
            f"The newest is resumed by `grokview resume {used[0].id}`."
        )
    here = [session for session in interactive if project.is_here(session.cwd)]
    resumable = [session for session in interactive if os.path.isdir(session.cwd)]
    return (here or resumable or interactive)[0]


def _visible(root: Path, project: Project | None) -> list[Session]:
    return [session for session in GrokListing(root, project).load() if not session.hidden]


def _nearest(sessions: list[Session], project: Project) -> list[Session]:
    """Return those of this directory, else those of this project, else all."""
    here = [session for session in sessions if project.is_here(session.cwd)]
    if here:
        return here
    in_project = [session for session in sessions if project.contains(session.cwd)]
    return in_project or sessions
