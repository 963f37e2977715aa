"""Naming the projects of some sessions, if there are several."""

import os
from collections.abc import Iterable
from functools import lru_cache

from grokview.render import phrases
from grokview.store.model.project import Project
from grokview.store.model.session import Session


def are_several(sessions: Iterable[Session]) -> bool:
    """Forks and subagents belong where their parents do, even in a worktree that has gone."""
    sessions = list(sessions)
    ids = {session.id for session in sessions}
    roots = (_root_of(one.cwd) for one in sessions if one.cwd and one.parent_id not in ids)
    first = next(roots, None)
    return any(root != first for root in roots)


def project_name(session: Session) -> str:
    return phrases.project_name(_root_of(session.cwd))


@lru_cache(maxsize=4096)
def _root_of(cwd: str) -> str:
    is_here = os.path.isabs(cwd) and os.path.isdir(cwd)
    return Project(cwd).main_root if is_here else cwd
