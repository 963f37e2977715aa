"""What is known of a session without reading its conversation."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple, get_args

# A remote session is one that only xAI's servers have.
SourceName = Literal["grok", "claude", "codex", "cursor", "remote"]
# What keeps another tool's sessions out of lists: their age, or their number.
Bound = Literal["days", "limit"]
_SOURCE_ORDER = {name: place for place, name in enumerate(get_args(SourceName))}

UNTITLED = "(untitled)"
_TITLE_LENGTH = 200
_MILLISECOND = 0.001


class Session(NamedTuple):
    id: str
    title: str
    cwd: str
    path: str  # its directory; for another tool's session, the file that describes it
    updated_at: float
    source: SourceName = "grok"
    parent_id: str | None = None
    kind: str = ""  # grok's `session_kind`; for Cursor, desktop or cli
    hidden: bool = False
    created_at: float = 0.0
    model: str = ""
    branch: str = ""
    sandbox: str = ""
    title_is_manual: bool = False
    problem: str = ""  # what is wrong with its summary
    is_empty: bool = False  # it was opened, and nothing was ever said in it
    source_dir: str = ""  # if it ran in a worktree, the directory that this was made from

    @property
    def directory(self) -> Path:
        return Path(self.path)

    @property
    def is_subagent(self) -> bool:
        return self.kind.startswith("subagent")

    @property
    def is_copy(self) -> bool:
        """Whether it began with another's turns: a fork, or a subagent that was given some."""
        return self.kind != "subagent" if self.is_subagent else self.parent_id is not None

    @property
    def is_headless(self) -> bool:
        """Whether it is a run of `grok -p`, which had no screen."""
        return self.kind == "headless"


def count_inherited(session: Session, prompt_times: Iterable[float]) -> int | None:
    """Return how many prompts were sent before a fork was made; None if the session is no fork."""
    if session.parent_id is None or session.is_subagent:
        return None
    # A log keeps whole milliseconds, so a prompt of the same one may only seem to be earlier.
    return sum(1 for time in prompt_times if time + _MILLISECOND <= session.created_at)


def newest_first(session: Session) -> tuple[float, int, str]:
    return -session.updated_at, _SOURCE_ORDER[session.source], session.id


def one_line(text: str) -> str:
    line = " ".join(text[: _TITLE_LENGTH * 50].split())
    return line if len(line) <= _TITLE_LENGTH else line[: _TITLE_LENGTH - 1] + "…"
