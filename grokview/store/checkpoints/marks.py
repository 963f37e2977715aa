"""What the reader of checkpoints returns."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from grokview.store.checkpoints.listing import Reason
from grokview.store.disk.errors import StoreError

if TYPE_CHECKING:
    from grokview.store.checkpoints.events import Kind


class DamagedCheckpointsError(StoreError):
    """The checkpoints cannot be read, or are not what the hook wrote."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Mark:
    """An event of a session, with the state of its workspace then if the mark is whole."""

    number: int  # in the order in which the states were seen
    root: str
    event: "Kind"
    session_id: str
    is_subagent: bool = False
    prompt_id: str | None = None
    tool_use_id: str | None = None
    tool: str | None = None
    time: float  # when the hook started
    sent_at: float | None = None  # by grok's own account, so a little earlier
    duration_ms: int | None = None
    started_task: str | None = None
    running_tasks: tuple[str, ...] = ()  # known only at a stop
    head: str | None = None
    position: int | None = None  # in the journal
    tree_checksum: int = 0

    @property
    def is_whole(self) -> bool:
        return self.position is not None


@dataclass(frozen=True, slots=True)
class PathState:
    """`unstored` is present, but not stored. `unknown` is anywhere below such a directory."""

    kind: Literal["file", "link", "directory", "absent", "unstored", "unknown"]
    mode: int | None = None
    size: int | None = None
    hash: bytes | None = None
    reason: Reason | None = None
    is_directory: bool = False
    # It became so no later than this. That is its ctime, or that of a folder that was moved into
    # place with it. For what is absent, it is the ctime of the folder that lost it.
    changed_at: float | None = field(default=None, compare=False)
    ctime_ns: int | None = field(default=None, compare=False)
    checksum: int = field(default=0, compare=False)


class PathChange(NamedTuple):
    path: str  # from the root
    before: PathState
    after: PathState
