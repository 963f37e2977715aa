"""From what the user typed to one session."""

import os
from pathlib import Path

from grokview.store.model.errors import StoreError, UsageError
from grokview.store.model.ids import as_uuid
from grokview.store.model.project import Project
from grokview.store.model.session import Session
from grokview.store.sources.grok.listing import GrokListing, sessions_with_id
from grokview.store.sources.grok.summary import read_session, session_stamp
from grokview.store.sources.registry import Sources

_MOST_LISTED = 10
_SURE_PREFIX = 8  # a shorter one, such as "add", is more likely a title


def find_session(root: Path, reference: str, project: Project) -> Session:
    """Return grok's session with this id, a unique prefix of one, or this title."""
    reference = reference.strip()
    if not reference:
        raise UsageError("The session is blank. Give an id, the start of one, or a title.")
    found = _candidates(root, reference, project)
    if not found:
        raise StoreError(
            f"No session in {root} has the id or title {reference!r}. "
            "`grokview list --all` shows what is there."
        )
    if len(found) > 1:
        lines = [f"{reference!r} fits {len(found)} sessions. Name one by its id:"]
        for session in found[:_MOST_LISTED]:
            lines.append(f"  {session.id}  {session.title}  ({session.cwd})")
        if len(found) > _MOST_LISTED:
            lines.append(f"  and {len(found) - _MOST_LISTED} more")
        raise StoreError("\n".join(lines))
    return found[0]


def _candidates(root: Path, reference: str, project: Project) -> list[Session]:
    found = sessions_with_id(root, reference)
    uuid = as_uuid(reference)
    if uuid and not found:
        found = sessions_with_id(root, uuid) or sessions_with_id(root, uuid.upper())
    if found or uuid:  # a UUID is never read as a title
        return _nearest(found, project)
    if len(reference) < _SURE_PREFIX:
        return _with_title(root, reference, project) or _with_prefix(root, reference)
    return _with_prefix(root, reference) or _with_title(root, reference, project)


def find_foreign(sources: Sources, reference: str) -> Session | None:
    """Return another tool's session by its id, or by a start of it that is too long for a word."""
    if len(reference) < _SURE_PREFIX:
        return None
    sessions = sources.foreign_sessions(None).sessions
    found = [session for session in sessions if session.id.startswith(reference)]
    return found[0] if len(found) == 1 else None


def find_any(root: Path, sources: Sources, reference: str, project: Project) -> Session:
    """Like `find_session`, but it also finds another tool's session."""
    try:
        return find_session(root, reference, project)
    except StoreError:
        session = find_foreign(sources, reference)
        if session is None:
            raise
        return session


def find_readable(root: Path, sources: Sources, reference: str, project: Project) -> Session:
    """Like `find_any`, for a session that is to be read."""
    session = find_any(root, sources, reference, project)
    if not sources.of(session).traits.can("read"):
        raise UsageError(
            f"That is a {session.source} session, which grokview can only hand over: "
            f"grokview resume {session.id}"
        )
    return session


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


def _with_prefix(root: Path, prefix: str) -> list[Session]:
    found = []
    for directory in sorted(GrokListing(root).directories()):
        _, _, session_id = directory.rpartition("/")
        if session_id.lower().startswith(prefix.lower()) and session_stamp(directory):
            found.append(read_session(directory))
    return found


def _with_title(root: Path, title: str, project: Project) -> list[Session]:
    """Return the nearest sessions with this title; or the only one of them that the user named."""
    wanted = " ".join(title.lower().split())
    for scope in (project, None):
        named = [session for session in _visible(root, scope) if session.title.lower() == wanted]
        if named:
            nearest = _nearest(named, project)
            renamed = [session for session in nearest if session.title_is_manual]
            return renamed if len(renamed) == 1 else nearest
    return []


def _nearest(sessions: list[Session], project: Project) -> list[Session]:
    """Return those of this directory, else those of this project, else all."""
    here = [session for session in sessions if project.is_here(session.cwd)]
    if here:
        return here
    in_project = [session for session in sessions if project.contains(session.cwd)]
    return in_project or sessions
