"""The sessions under one home, kept up to date by looking only at what changed."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

from grokview.store.disk.stamps import Stamp
from grokview.store.disk.values import as_str, read_object
from grokview.store.model.errors import StoreError
from grokview.store.model.ids import is_plain_id
from grokview.store.model.progress import Slices, finish
from grokview.store.model.project import Project
from grokview.store.model.session import Session, newest_first
from grokview.store.sources.grok.layout import BEQUESTS, SUMMARY, group_cwd, subdirectories
from grokview.store.sources.grok.strays import Strays
from grokview.store.sources.grok.summary import read_session, session_stamp

_GLANCE_SECONDS = 0.008
_SLICE_SECONDS = 0.002
_UUID_LENGTH = 36


class GrokListing:
    """All the sessions under `root` or, given a project, only that project's."""

    def __init__(self, root: Path, project: Project | None = None) -> None:
        self.root = root
        self.project = project
        self.warnings: list[str] = []
        self.revision = 0
        self._sessions: dict[str, Session] = {}  # by directory
        self._stamps: dict[str, Stamp] = {}  # by directory
        self._spawners: dict[str, str] = {}  # the id of each subagent's parent, by its own
        self._strays = Strays(root, project) if project else None
        self._considered: dict[str, Stamp] = {}  # by directory, outside the project's checkouts

    def sessions(self) -> list[Session]:
        return sorted(self._sessions.values(), key=newest_first)

    def load(self) -> list[Session]:
        finish(self.refresh())
        return self.sessions()

    def groups(self) -> list[str]:
        """Return the directories that each hold the sessions of one working directory."""
        return [group for group in self.children(str(self.root)) if self._is_own(group)]

    def directories(self) -> Iterator[str]:
        """Yield every directory that may hold a session. The warnings start afresh."""
        self.warnings = []
        for group in self.groups():
            yield from self.children(group)

    def children(self, directory: str) -> list[str]:
        return subdirectories(directory, self.warnings)

    def glance(self, count: int) -> None:
        """Read just enough for a first screen, in a time that no size of store changes."""
        deadline = time.perf_counter() + _GLANCE_SECONDS
        stamped = []
        # Ids mostly begin with their time, so the likeliest are looked at first.
        newest_ids_first = sorted(
            self.directories(), key=lambda path: path[-_UUID_LENGTH:], reverse=True
        )
        for directory in newest_ids_first:
            stamp = session_stamp(directory)
            if stamp:
                stamped.append((stamp.modified_ns, directory, stamp))
            if len(stamped) >= count and time.perf_counter() > deadline:
                break
        for _, directory, stamp in sorted(stamped, reverse=True)[:count]:
            self._read(directory, stamp)

    def refresh(self) -> Slices:
        pause_at = time.perf_counter() + _SLICE_SECONDS
        for share in self._refresh_steps():
            if time.perf_counter() > pause_at:
                yield share
                pause_at = time.perf_counter() + _SLICE_SECONDS

    def _refresh_steps(self) -> Slices:
        self.warnings = []
        self._find_project_again()
        known = set(self._sessions)  # not a fork that `recheck` adds between two slices
        own: list[str] = []
        doubtful: list[str] = []
        for group in self.children(str(self.root)):
            if self._is_own(group):
                own += self.children(group)
            elif self._strays and self._strays.may_be_in(group_cwd(Path(group))):
                doubtful += self.children(group)
            yield 0.0
        for directory in known.difference(own, doubtful):
            self._forget(directory)
        for done, directory in enumerate(own):
            self._catch_up(directory)
            yield done / len(own)
        stray_subagents = []
        for directory in doubtful:
            if subagent := self._consider(directory):
                stray_subagents.append(subagent)
            yield 1.0
        yield from self._adopt_subagents(stray_subagents)

    def recheck(self, directory: str) -> bool:
        """Read a session that has just been made or changed. Return whether it is listed."""
        self._find_project_again()
        if self._is_own(os.path.dirname(directory)):
            self._catch_up(directory)
        else:
            self._consider(directory)
        return directory in self._sessions

    def _find_project_again(self) -> None:
        """Its worktrees come and go."""
        if self.project:
            self.project = Project(self.project.directory)
            self._strays = Strays(self.root, self.project)

    def _is_own(self, group: str) -> bool:
        return self.project is None or self.project.contains(group_cwd(Path(group)))

    def _consider(self, directory: str) -> Session | None:
        """List a session from outside the project's checkouts, if its summary ties it to them.

        Return it instead if it is a subagent, which goes where its parent does.
        """
        if directory in self._sessions:
            self._catch_up(directory)
            return None
        stamp = session_stamp(directory)
        if self._strays is None or stamp is None or stamp == self._considered.get(directory):
            return None
        self._considered[directory] = stamp
        summary = read_object(f"{directory}/{SUMMARY}") or {}
        if as_str(summary.get("session_kind")).startswith("subagent"):
            return read_session(directory)
        if self._strays.belongs(summary):
            self._read(directory, stamp)
        return None

    def _catch_up(self, directory: str) -> None:
        """Read one session again if it has changed, or forget it if it has gone."""
        stamp = session_stamp(directory)
        if stamp is None:
            self._forget(directory)
            if os.path.isdir(directory) and not os.access(directory, os.R_OK | os.X_OK):
                self.warnings.append(f"Cannot read {directory}: Permission denied.")
        elif stamp != self._stamps.get(directory):
            self._read(directory, stamp)

    def _read(self, directory: str, stamp: Stamp) -> None:
        session = read_session(directory)
        if session.id in self._spawners:
            session = session._replace(parent_id=self._spawners[session.id])
        self._sessions[directory] = session
        self._stamps[directory] = stamp
        self.revision += 1

    def _forget(self, directory: str) -> None:
        if gone := self._sessions.pop(directory, None):
            for child_id in [child for child, by in self._spawners.items() if by == gone.id]:
                del self._spawners[child_id]
            del self._stamps[directory]
            self.revision += 1

    def _adopt_subagents(self, strays: list[Session]) -> Slices:
        """Give each subagent its parent, which only the parent's directory tells.

        Those of `strays` that have one here are listed from now on.
        """
        sessions = list(self._sessions.values())
        orphans = {
            session.id: session
            for session in sessions + strays
            if session.is_subagent and session.id not in self._spawners
        }
        if not orphans:
            return
        for parent in sessions:
            for child_id in subagent_ids(parent.directory):
                if child := orphans.pop(child_id, None):
                    self._adopt(child, parent)
            yield 1.0
        # Those of a deleted session stay for its forks.
        for fork in sessions:
            if orphans and fork.parent_id:
                for child_id in subagent_ids(self.root / BEQUESTS / fork.id):
                    if child := orphans.pop(child_id, None):
                        self._adopt(child, fork)
                yield 1.0

    def _adopt(self, child: Session, parent: Session) -> None:
        stamp = self._stamps.get(child.path) or self._considered.get(child.path)
        if stamp:  # otherwise it has gone between two slices
            self._spawners[child.id] = parent.id
            self._sessions[child.path] = child._replace(parent_id=parent.id)
            self._stamps[child.path] = stamp
            self.revision += 1


def subagent_ids(directory: Path) -> list[str]:
    try:
        return os.listdir(directory / "subagents")
    except OSError:
        return []


def sessions_with_id(root: Path, session_id: str) -> list[Session]:
    if not is_plain_id(session_id):
        return []
    paths = (f"{group}/{session_id}" for group in GrokListing(root).groups())
    return [read_session(path) for path in paths if session_stamp(path)]


def relative_of(session: Session, session_id: str) -> Session | None:
    """Return a session's parent or subagent by its id. It is most often in the same group."""
    beside = str(session.directory.parent / session_id)
    if is_plain_id(session_id) and session_stamp(beside):
        return read_session(beside)
    root = session.directory.parent.parent
    found = sessions_with_id(root, session_id)
    return found[0] if found else None


def ancestors_of(session: Session) -> Iterator[Session]:
    """Yield the parent, its parent and so on, as far as they still exist."""
    seen = {session.id}
    while session.parent_id and session.parent_id not in seen:
        seen.add(session.parent_id)
        parent = relative_of(session, session.parent_id)
        if parent is None:
            return
        yield parent
        session = parent


def require_unused(root: Path, session_id: str) -> None:
    if sessions_with_id(root, session_id):
        raise StoreError(f"There is already a session {session_id}. Choose another id.")
