"""Who else was at work in a workspace: other turns and background tasks, going by their marks."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from grokview.store.checkpoints.marks import Mark
from grokview.store.model.work import Checkpointing

TURN_ENDS = ("stop", "subagent_stop", "cancelled", "failed", "session_end")


class Rival(NamedTuple):
    session_id: str
    id: str  # of its prompt, or of the task
    is_task: bool
    start: float
    end: float


def rivals_in(marks: list[Mark], source: Checkpointing) -> list[Rival]:
    """Return every turn and every background task that the marks tell of."""
    going: dict[str, list[Rival]] = {}  # by session
    ended = []
    for mark in marks:
        own = going.setdefault(mark.session_id, [])
        for rival in [rival for rival in own if _ends(mark, rival)]:
            own.remove(rival)
            ended.append(rival._replace(end=mark.time))
        own.extend(_begun_by(mark))
    for session_id, own in going.items():
        ended += [rival._replace(end=source.last_active(session_id)) for rival in own]
    return ended


def _begun_by(mark: Mark) -> Iterator[Rival]:
    if mark.event == "prompt":
        yield Rival(mark.session_id, mark.prompt_id or "", False, mark.time, math.inf)
    if mark.started_task:
        yield Rival(mark.session_id, mark.started_task, True, mark.time, math.inf)


def _ends(mark: Mark, rival: Rival) -> bool:
    if rival.is_task:
        return ends_task(mark, rival.id)
    return mark.event == "prompt" or ends_turn(mark, rival.id)


def ends_turn(mark: Mark, prompt_id: str) -> bool:
    """The mark of a cancel may come late, when the next turn has begun."""
    return mark.event in TURN_ENDS and (not mark.prompt_id or mark.prompt_id == prompt_id)


def ends_task(mark: Mark, task_id: str) -> bool:
    """Whether a mark of the task's session shows that it is over."""
    if mark.event == "prompt":  # the wake-up at its end is named after it
        return task_id in (mark.prompt_id or "")
    if mark.event == "stop":
        return task_id not in mark.running_tasks
    return mark.event == "session_end"
