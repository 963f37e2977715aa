"""The state of checkpoints as a whole, and freeing the disk that they take."""

from pathlib import Path

from grokview.store.checkpoints.layout import store_folder, total_bytes
from grokview.store.checkpoints.pruning import prune
from grokview.store.checkpoints.status import workspaces
from grokview.store.disk.config import config_path, read_config
from grokview.store.model.checkpoints import CheckpointStatus, StoredWorkspace
from grokview.store.operations import hook_file


def read_status(home: Path) -> CheckpointStatus:
    config = read_config()
    enabled = hook_file.is_installed(home)
    health = hook_file.health(home) if enabled else hook_file.Health()
    return CheckpointStatus(
        enabled=enabled,
        problem=health.problem,
        warnings=[warning for warning in (health.warning, config.warning) if warning],
        bytes=total_bytes(home),
        workspaces=[StoredWorkspace(**found._asdict()) for found in workspaces(home)],
        limits=config.checkpoints,
        folder=store_folder(home),
        hook_file=str(hook_file.hook_path(home)),
        config_file=config_path(),
    )


def prune_checkpoints(home: Path) -> int:
    """Delete what is beyond the limits, and return the bytes that were freed."""
    return prune(home, read_config().pruning_limits)
