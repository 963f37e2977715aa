"""One run of the hook: its checkpoint, and then the slow work, where grok does not wait for it."""

import os
import sys
import time
from collections.abc import Mapping

from grokview.store.checkpoints import layout
from grokview.store.checkpoints.database import open_private
from grokview.store.checkpoints.events import MODULE, Event
from grokview.store.checkpoints.taking import Attempt, root_for

_PRUNE_EVERY = 24 * 3600  # seconds; and at the start of each session, without the repairs


def run_hook(home: str, payload: Mapping[str, object], config_file: str | None) -> None:
    event = Event(payload)
    root = root_for(home, event)
    if root is None:
        return
    attempt = Attempt(home, root, event, config_file, time.time())
    attempt.run()
    if not event.leaves_mark:
        _prune(home, config_file)
    elif (
        attempt.has_more_to_copy
        or _is_pruning_due(home)
        or (attempt.has_copied and _is_over_size(home, config_file))
    ):
        _start_in_background(home, root, config_file)


def _prune(home: str, config_file: str | None) -> None:
    from grokview.store.checkpoints.pruning import prune
    from grokview.store.disk.config import read_config

    is_due = _is_pruning_due(home)
    if is_due:
        _note_pruning(home)
    prune(home, read_config(config_file).pruning_limits, repairs=is_due)


def _pruning_stamp(home: str) -> str:
    return os.path.join(layout.store_folder(home), "pruned")


def _note_pruning(home: str) -> None:
    stamp = open_private(_pruning_stamp(home))
    os.utime(stamp)
    os.close(stamp)


def _is_pruning_due(home: str) -> bool:
    try:
        return abs(time.time() - os.lstat(_pruning_stamp(home)).st_mtime) > _PRUNE_EVERY
    except FileNotFoundError:
        _note_pruning(home)
        return False


def _is_over_size(home: str, config_file: str | None) -> bool:
    from grokview.store.checkpoints.survey import MB
    from grokview.store.disk.config import read_config

    return layout.total_bytes(home) > read_config(config_file).pruning_limits.max_total_mb * MB


def _start_in_background(home: str, root: str, config_file: str | None) -> None:
    import json
    import subprocess

    command = [sys.executable, "-E", "-P", "-m", MODULE, home]
    if config_file:
        command.append(config_file)
    child = subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # out of the reach of grok's timeout
    )
    assert child.stdin
    with child.stdin:
        child.stdin.write(json.dumps({"hookEventName": "upkeep", "workspaceRoot": root}).encode())
