"""What the command line and the screens say about checkpoints, as plain lines."""

from grokview.render.phrases import count, date_time, short_path, size
from grokview.render.safe import safe_line
from grokview.store.model.checkpoints import CheckpointStatus, StoredWorkspace

OPEN_SESSIONS = "A grok session that is already open does not see this until it is resumed."
_KB = 1 << 10
_MB = 1 << 20


def terms(status: CheckpointStatus) -> list[str]:
    """Return what turning checkpoints on means: what is stored, where, and within what limits."""
    limits = status.limits
    return [
        "grok runs a hook around each prompt and command, so that a rewind can take back what "
        "commands did.",
        "Stores: a private copy of each workspace that grok works in, and of each change to it. "
        "Small ignored files such as .env are included. Nothing leaves this machine.",
        f"Where: {_path(status.folder)}",
        f"Kept for: {_bounds(status)}.",
        f"Left out: files over {size(limits.max_file_mb * _MB)}, ignored files over "
        f"{size(limits.max_ignored_file_kb * _KB)}, ignored folders, your home, and a workspace "
        f"of over {count(limits.max_workspace_files, 'file')} or "
        f"{size(limits.max_workspace_mb * _MB)}.",
        f"To change the limits: [checkpoints] in {_path(status.config_file)}",
        f"Hook: {_path(status.hook_file)}",
        OPEN_SESSIONS,
    ]


def what_stays(status: CheckpointStatus) -> list[str]:
    """Return what turning checkpoints off leaves behind."""
    lines = ["A grok session that is already open goes on taking them until it is closed."]
    if status.bytes:
        lines += [
            f"{size(status.bytes)} stay in {_path(status.folder)}, and rewinds still use them.",
            "To delete them all: grokview checkpoints prune --all --yes",
        ]
    return lines


def headline(status: CheckpointStatus) -> str:
    if status.problem:
        return "Checkpoints are on, but not working"
    return "Checkpoints are on" if status.enabled else "Checkpoints are off"


def status_lines(status: CheckpointStatus) -> list[str]:
    """Return the hook's problem, the total size, and each workspace with its own problem."""
    lines = [f"! {status.problem}"] if status.problem else []
    if status.bytes:
        lines.append(f"{size(status.bytes)} in {_path(status.folder)}")
    else:
        lines.append("None is stored.")
    lines.append(f"Kept for {_bounds(status)} ({_path(status.config_file)})")
    for workspace in status.workspaces:
        lines.append(_workspace_line(workspace))
        if workspace.problem:
            lines.append(f"    ! {safe_line(workspace.problem)}")
    return lines


def _workspace_line(workspace: StoredWorkspace) -> str:
    last = date_time(workspace.last_at) if workspace.last_at else "none yet"
    return f"{size(workspace.bytes):>9}  {last:<16}  {_path(workspace.root)}"


def _bounds(status: CheckpointStatus) -> str:
    days = status.limits.max_age_days
    age = "1 day" if days == 1 else f"{days:g} days"
    return f"{age}, up to {size(status.limits.max_total_mb * _MB)} in all"


def _path(path: str) -> str:
    return safe_line(short_path(path))
