"""What a running session is doing."""

from typing import Literal, NamedTuple

StatusKind = Literal["working", "waiting", "idle"]
Need = Literal["permission", "question", "plan"]

# A request that nobody has to answer is over by then. Only an older one is a wait for the user.
SETTLING_SECONDS = 0.4


class Status(NamedTuple):
    kind: StatusKind
    what: str = ""  # on one line: a command, a question, "Edit cart.py", "thinking"
    since: float = 0.0  # when that began; 0 if it is not known
    need: Need | None = None  # what it is waiting for
    subagent_id: str | None = None  # set if it is a subagent that waits, or that works on alone


class Activity(NamedTuple):
    """What a source knows of a running session at one moment."""

    status: Status
    is_settling: bool = False  # a request has just been made, and may yet become a wait
