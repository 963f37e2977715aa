"""What the screens and the commands say about deleted sessions."""

import os
from collections.abc import Sequence

from grokview.render import phrases
from grokview.store.model.session import Session
from grokview.store.model.trash import Trashed

WHAT_STAYS = (
    "Your exports stay, and forks keep the turns that they share. "
    "grok keeps its own prompt history, logs and memory, and any copy on xAI's servers."
)


def with_subagents(trashed: Trashed) -> str:
    if not trashed.subagent_count:
        return trashed.title
    return f"{trashed.title} (with {phrases.count(trashed.subagent_count, 'subagent')})"


def total(rows: Sequence[Trashed]) -> str:
    size = phrases.size(sum(row.bytes for row in rows))
    return f"{phrases.count(len(rows), 'session')} ({size})"


def missing_folder(restored: Session) -> list[str]:
    """Return a warning if the session's directory of work has gone meanwhile."""
    if os.path.isdir(restored.cwd):
        return []
    return [f"Its folder {phrases.short_path(restored.cwd)} is gone, so go on with it in a fork."]
