"""Telling whether a session's evidence about files has changed, without reading it."""

import contextlib
import os
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from grokview import __version__
from grokview.store.checkpoints.layout import database_file, store_folder
from grokview.store.disk.paths import find_checkout
from grokview.store.model.errors import StoreError
from grokview.store.model.session import Session
from grokview.store.sources.registry import Sources


class EvidenceVersion(NamedTuple):
    text: str
    may_have_checkpoints: bool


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

    def evidence_versions(self, sources: Sources, home: Path) -> dict[Session, EvidenceVersion]:
        """Return, for each session but the subagents, a text that changes when its evidence may.

        That is in its own files and checkpoints, in its subagents', and for a fork in its parent's.
        """
        places = {cwd: _real_and_root(cwd) for cwd in {session.cwd for session in self._sessions}}
        marks = _versions_of_marks(home, {place[1] for place in places.values() if place})
        teams: dict[Session, list[Session]] = defaultdict(list)  # each with its subagents
        for session in sorted(self._sessions, key=lambda session: session.path):
            if top := next((one for one in self._line_of(session) if not one.is_subagent), None):
                teams[top].append(session)
        files = {one: sources.readable(one).evidence_version(one) for one in self._sessions}
        versions = {}
        for session in teams:
            line = self._line_of(session)
            members = [member for one in line for member in teams.get(one, [])]
            # The marks of a parent that was deleted still count.
            ids = [line[-1].parent_id, *(member.id for member in members)]
            marked = [marks[one] for one in ids if one in marks] if marks else []
            text = f"{__version__}{places[session.cwd]}{[files[one] for one in members]}{marked}"
            versions[session] = EvidenceVersion(text, marks is None or bool(marked))
        return versions


def _real_and_root(cwd: str) -> tuple[str, str] | None:
    """What a session's paths mean depends on where its directory is, and in which checkout."""
    if not os.path.isdir(cwd):
        return None
    real = os.path.realpath(cwd)
    checkout = find_checkout(real)
    is_home = checkout == os.path.realpath(os.path.expanduser("~"))
    return real, real if checkout is None or is_home else checkout


def _versions_of_marks(home: Path, roots: set[str]) -> dict[str, str] | None:
    """Return None if a store is damaged. Reading the sessions will then tell of that."""
    if not os.path.isdir(store_folder(home)):
        return {}
    from grokview.store.checkpoints.reader import Checkpoints

    versions = {}
    for _, root in sorted({database_file(home, root): root for root in roots}.items()):
        try:
            with contextlib.closing(Checkpoints(home, root)) as store:
                versions.update(store.versions())
        except StoreError:
            return None
    return versions
