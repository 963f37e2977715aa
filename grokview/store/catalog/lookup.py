"""From what the user typed to one session."""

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
    """By id, by a unique prefix of one, or by title. Nearer directories come first."""
    reference = reference.strip()
    if not reference:
        raise UsageError("The session is blank. Give an id, the start of one, or a title.")
    uuid = as_uuid(reference)
    found = sessions_with_id(root, reference)
    if uuid and not found:
        found = sessions_with_id(root, uuid) or sessions_with_id(root, uuid.upper())
    if found:
        found = _nearest(found, project)
    elif not uuid:  # a UUID is never read as a title
        searches = [
            lambda: _with_prefix(root, reference),
            lambda: _with_title(root, reference, project),
        ]
        if len(reference) < _SURE_PREFIX:
            searches.reverse()
        found = searches[0]() or searches[1]()
    if not found:
        raise StoreError(
            f"No session in {root} has the id or title {reference!r}. "
            "`grokview list --all` shows what is there."
        )
    if len(found) > 1:
        rows = [f"  {s.id}  {s.title}  ({s.cwd})" for s in found[:_MOST_LISTED]]
        more = [f"  and {len(found) - _MOST_LISTED} more"] * (len(found) > _MOST_LISTED)
        heading = f"{reference!r} fits {len(found)} sessions. Name one by its id:"
        raise StoreError("\n".join([heading, *rows, *more]))
    return found[0]


def find_foreign(sources: Sources, reference: str) -> Session | None:
    """Return another tool's session by its id, or by a start of it that is too long for a word."""
    if len(reference) < _SURE_PREFIX:
        return None
    found = [s for s in sources.foreign_sessions(None).sessions if s.id.startswith(reference)]
    return found[0] if len(found) == 1 else None


def find_readable(root: Path, sources: Sources, reference: str, project: Project) -> Session:
    """Like `find_session`, with a better error if the session is another tool's."""
    try:
        return find_session(root, reference, project)
    except StoreError:
        if session := find_foreign(sources, reference):
            raise UsageError(
                f"That is a {session.source} session, which grokview can only hand over: "
                f"grokview resume {session.id}"
            ) from None
        raise


def most_recent(root: Path, project: Project) -> Session:
    sessions = [s for s in GrokListing(root, project).load() if not s.hidden]
    if not sessions:
        raise StoreError(
            f"No session has run in {project.root}. `grokview list --all` shows the others."
        )
    nearest = _nearest(sessions, project)
    return next((session for session in nearest if session.kind != "headless"), nearest[0])


def _with_prefix(root: Path, prefix: str) -> list[Session]:
    return [
        read_session(directory)
        for directory in sorted(GrokListing(root).directories())
        if directory.rpartition("/")[2].lower().startswith(prefix.lower())
        and session_stamp(directory)
    ]


def _with_title(root: Path, title: str, project: Project) -> list[Session]:
    wanted = " ".join(title.lower().split())
    for scope in (project, None):
        sessions = GrokListing(root, scope).load()
        if named := [s for s in sessions if not s.hidden and s.title.lower() == wanted]:
            named = _nearest(named, project)
            renamed = [session for session in named if session.title_is_manual]
            return renamed if len(renamed) == 1 else named
    return []


def _nearest(sessions: list[Session], project: Project) -> list[Session]:
    return (
        [session for session in sessions if project.is_here(session.cwd)]
        or [session for session in sessions if project.contains(session.cwd)]
        or sessions
    )
