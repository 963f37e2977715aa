"""Handing a session to the program that goes on with it."""

import os
from typing import NamedTuple

from grokview.store.model.errors import StoreError, UsageError
from grokview.store.model.session import Session

SECOND_GROK = (
    "A running grok holds this session. With a second one, each would write its own history "
    "over the other's."
)

_LONGEST_PROMPT = 128 * 1024 - 1  # in bytes: the most that Linux passes as one argument


class ResumeRequest(NamedTuple):
    """grok's own flags for starting or resuming."""

    target: str | None = None
    most_recent: bool = False
    fork: bool = False
    new_id: str | None = None
    worktree: bool = False
    sandbox: str | None = None

    @property
    def resumes(self) -> bool:
        return self.most_recent or self.target is not None


class Launch(NamedTuple):
    cwd: str
    argv: list[str]
    session: Session | None = None  # the one of grok's that it goes on from
    caveat: str = ""  # why it is not the usual program, which the user should agree to


def with_prompt(launch: Launch, prompt: str) -> Launch:
    """Return the launch with a prompt for grok to send as soon as it has started."""
    if launch.argv[0] != "grok":
        raise UsageError(f"Only grok can be given a prompt. Type it in {launch.argv[0]}.")
    if not prompt.strip():
        raise UsageError("The prompt is empty. Type one, or go on without.")
    if len(os.fsencode(prompt)) > _LONGEST_PROMPT:
        raise UsageError(
            "The prompt is over 128 KiB, which is too long for a command line. "
            "Put most of it in a file, and name that file."
        )
    return launch._replace(argv=[*launch.argv, "--", prompt])


class Program(NamedTuple):
    """What to execute for a launch."""

    path: str
    environment: dict[str, str]


class Readiness(NamedTuple):
    notes: list[str]  # about an interrupted rewind that had to be rolled back
    is_held: bool


class DirectoryGoneError(StoreError):
    def __init__(self, session: Session) -> None:
        super().__init__(
            f"The session's directory, {session.cwd}, is not on this machine. To go on in the "
            f"current one, fork it: grokview fork {session.id} --here"
        )
        self.session = session
