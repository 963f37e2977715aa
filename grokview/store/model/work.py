"""When an agent's turns and commands ran, with the ids under which checkpoints know them."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol


@dataclass(frozen=True, slots=True)
class Run:
    """A call that may change any file: a command, or a tool of an MCP server.

    Forks store these, so a field's name and meaning are part of a format.
    """

    call_id: str
    text: str
    started: float  # when it was asked for
    ended: float | None = None  # None if it never got a result
    task_id: str = ""  # set if it went on in the background
    task_ended: float | None = None
    was_refused: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class TurnWork:
    """One turn, of the session or of a subagent."""

    prompt_id: str
    prompt_index: int | None
    time: float
    end: float  # when the next turn began, or infinity
    finished: float | None = None  # None if its end was never recorded
    abandoned_at: float | None = None
    runs: tuple[Run, ...] = ()
    was_hooked: bool = False  # our hook ran for it, whatever came of that


class Wait(NamedTuple):
    """A time in which the agent waited for the user to allow a call."""

    asked: float
    answered: float


class Checkpointing(Protocol):
    """What a source must add for a session's checkpoints to be understood."""

    @property
    def home(self) -> Path:
        """The agent's home, in which the hook keeps its store."""

    @property
    def caller_id(self) -> str | None:
        """The session that waits for this one, if this is a subagent."""

    def waits(self, session_id: str) -> list[Wait]:
        """Return the waits of any session of that home, in order."""

    def last_active(self, session_id: str) -> float:
        """Return when a session last did anything, or infinity while it runs."""
