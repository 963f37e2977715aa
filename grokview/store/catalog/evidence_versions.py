"""Telling whether a session's evidence about files has changed, without reading it."""

import contextlib
import os
from collections import defaultdict
from pathlib import Path

from grokview import __version__
from grokview.store.checkpoints.layout import database_file, store_folder
from grokview.store.disk.paths import find_checkout
from grokview.store.model.errors import StoreError
from grokview.store.model.session import Session
from grokview.store.sources.registry import Sources


class Families:
    """Some sessions, with the ties of forks and subagents to their parents."""

    def __init__(self, sessions: list[Session]) -> None:
        self._sessions = sessions
        self._by_id = {session.id: session for session in sessions}

    def _line_of(self, session: Session) -> list[Session]:
        """Return the session, its parent, the parent's parent and so on, as far as they exist."""
        found = [session]
        while (parent := self._by_id.get(found[-1].parent_id or "")) and parent not in found:
            found.append(parent)
        return found

    def seniority(self, session: Session) -> tuple[int, float, str]:
        """A key that sorts a session before its forks, and else the older first."""
        return len(self._line_of(session)), session.created_at, session.path

    def evidence_versions(self, sources: Sources, home: Path) -> dict[Session, str]:
        """Return, for each session but the subagents, a text that changes when its evidence may.

        That is in its own files and checkpoints, in its subagents', and for a fork in its parent's.
        """
        roots = {cwd: _real_and_root(cwd) for cwd in {session.cwd for session in self._sessions}}
        marks = _versions_of_marks(home, {place[1] for place in roots.values() if place})
        own: dict[Session, list[str]] = defaultdict(list)
        for session in self._sessions:
            if top := next((one for one in self._line_of(session) if not one.is_subagent), None):
                files = sources.readable(session).evidence_version(session)
                own[top].append(files + marks.get(session.id, ""))
        versions = {}
        for session in own:
            line = self._line_of(session)
            parts = [part for member in line for part in sorted(own.get(member, []))]
            of_deleted_parent = marks.get(line[-1].parent_id or "")
            versions[session] = f"{__version__}{roots[session.cwd]}{parts}{of_deleted_parent}"
        return versions


def _real_and_root(cwd: str) -> tuple[str, str] | None:
    """What a session's paths mean depends on where its directory is, and in which checkout."""
    if not os.path.isdir(cwd):
        return None
    real = os.path.realpath(cwd)
    checkout = find_checkout(real)
    is_home = checkout == os.path.realpath(os.path.expanduser("~"))
    return real, real if checkout is None or is_home else checkout


def _versions_of_marks(home: Path, roots: set[str]) -> dict[str, str]:
    if not os.path.isdir(store_folder(home)):
        return {}
    from grokview.store.checkpoints.reader import Checkpoints

    versions = {}
    for root in {database_file(home, root): root for root in roots}.values():
        # Reading the sessions will tell of the damage.
        with contextlib.suppress(StoreError), contextlib.closing(Checkpoints(home, root)) as store:
            versions.update(store.versions())
    return versions
