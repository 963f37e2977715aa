"""What is known of a session without reading its conversation."""

from pathlib import Path
from typing import NamedTuple


class Session(NamedTuple):
    id: str
    title: str
    cwd: str
    path: str  # its directory; for another tool's session, the file that describes it
    updated_at: float
    source: str = "grok"  # or claude, codex, cursor; remote for one that only xAI's servers have
    parent_id: str | None = None
    kind: str = ""  # grok's `session_kind`; for Cursor, desktop or cli
    hidden: bool = False
    created_at: float = 0.0
    model: str = ""
    branch: str = ""
    sandbox: str = ""
    title_is_manual: bool = False
    problem: str = ""  # what is wrong with its summary

    @property
    def directory(self) -> Path:
        return Path(self.path)

    @property
    def is_subagent(self) -> bool:
        return self.kind.startswith("subagent")


def newest_first(session: Session) -> tuple[float, bool, str]:
    return -session.updated_at, session.source != "grok", session.id
