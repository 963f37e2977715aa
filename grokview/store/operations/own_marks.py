"""Marks our own writes, so that they are not put down to a command that runs meanwhile."""

import contextlib
import math
from collections.abc import Iterator

from grokview.store.checkpoints.marks import DamagedCheckpointsError
from grokview.store.checkpoints.reader import Checkpoints
from grokview.store.checkpoints.taking import take_checkpoint
from grokview.store.files.checkpointed.rivals import rivals_in
from grokview.store.model.session import Session
from grokview.store.sources.grok.files.checkpointing import GrokCheckpointing
from grokview.store.sources.grok.files.workspace import workspace_of


@contextlib.contextmanager
def own_writes_marked(session: Session) -> Iterator[None]:
    """It takes no checkpoint unless the hook has seen a turn or a task begin that still runs."""
    source = GrokCheckpointing(session)
    workspace = workspace_of(session)
    if workspace.why_unusable() or not _is_anyone_at_work(source, workspace.root):
        yield
        return
    payload = {"sessionId": session.id, "workspaceRoot": workspace.root}
    take_checkpoint(source.home, payload | {"hookEventName": "before_rewind"})
    try:
        yield
    finally:
        take_checkpoint(source.home, payload | {"hookEventName": "after_rewind"})


def _is_anyone_at_work(source: GrokCheckpointing, root: str) -> bool:
    try:
        with contextlib.closing(Checkpoints(source.home, root)) as store:
            marks = store.marks()
    except DamagedCheckpointsError:
        return False
    return any(rival.end == math.inf for rival in rivals_in(marks, source))
