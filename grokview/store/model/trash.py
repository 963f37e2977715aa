"""What is in the trash."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Trashed:
    """A deleted session, with the subagents that went with it."""

    id: str
    title: str
    cwd: str
    deleted_at: float
    bytes: int
    subagent_count: int
    key: str  # names it in the trash, which may hold two sessions with one id


@dataclass(frozen=True)
class LeftWorktree:
    """A worktree that grokview made for a session that has since been deleted."""

    path: str
    obstacle: str  # why it cannot be removed; "" if it can
