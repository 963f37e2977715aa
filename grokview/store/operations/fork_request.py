"""What is asked of a fork, of any source."""

from dataclasses import dataclass

from grokview.store.model.errors import UsageError


@dataclass(frozen=True)
class ForkRequest:
    before: int | None = None
    branch: int | None = None
    session_id: str | None = None
    cwd: str | None = None
    worktree: bool = False

    def __post_init__(self) -> None:
        if self.cwd and self.worktree:
            raise UsageError("A fork goes into a worktree or into another directory, not both.")
