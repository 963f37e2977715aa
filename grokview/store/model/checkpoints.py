"""What the user is told of checkpoints: whether they are on, their size, and their health."""

from dataclasses import dataclass

from grokview.store.disk.config import CheckpointSettings


@dataclass(frozen=True, kw_only=True)
class StoredWorkspace:
    root: str
    bytes: int
    last_at: float | None  # of its newest checkpoint
    problem: str | None


@dataclass(frozen=True, kw_only=True)
class CheckpointStatus:
    enabled: bool  # the hook file is there
    problem: str | None  # why the hook cannot run
    warnings: list[str]
    bytes: int
    workspaces: list[StoredWorkspace]
    limits: CheckpointSettings
    folder: str
    hook_file: str
    config_file: str
