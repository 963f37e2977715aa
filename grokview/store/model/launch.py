"""Handing a session to the program that goes on with it."""

from typing import NamedTuple

from grokview.store.model.errors import StoreError
from grokview.store.model.session import Session

SECOND_GROK = (
    "A running grok holds this session. With a second one, each would write its own history "
    "over the other's."
)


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
