"""The status of every session that a grok holds."""

from __future__ import annotations

import os
import time
from pathlib import Path
from typing import TYPE_CHECKING

from grokview.store.disk.processes import OpenFileWatcher, is_alive, start_time
from grokview.store.model.status import Activity, Status
from grokview.store.sources.grok.layout import group_name
from grokview.store.sources.grok.listing import subagent_ids
from grokview.store.sources.grok.running import ListedTui, events_file_test, listed_tuis

if TYPE_CHECKING:
    from grokview.store.sources.grok.live.activity import SessionActivity

_CLOCK_SLACK = 5  # seconds by which a process's start and a time that it wrote may disagree


class GrokWatcher:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._files = OpenFileWatcher(events_file_test(home), "grok")
        self._starts: dict[int, float] = {}  # of the processes that hold a session, by id
        self._sessions: dict[str, SessionActivity] = {}  # by directory

    def poll(self) -> dict[str, Activity]:
        holders = self._holders()
        pids = set(holders.values())
        self._starts = {pid: self._starts.get(pid) or start_time(pid) for pid in pids}
        self._sessions = {
            directory: self._sessions.get(directory) or _activity_of(directory)
            for directory in holders
        }
        now = time.time()
        own = {
            directory: session.read(self._starts[holders[directory]], now)
            for directory, session in self._sessions.items()
        }
        return {os.path.basename(directory): _with_subagents(directory, own) for directory in own}

    def _holders(self) -> dict[str, int]:
        """Return the id of the process that holds each session, by the session's directory."""
        holders: dict[str, int] = {}
        for pid, paths in self._files.look().items():
            for directory in map(os.path.dirname, paths):
                other = holders.get(directory)
                if other is None or start_time(pid) < start_time(other):
                    holders[directory] = pid
        held_ids = {os.path.basename(directory) for directory in holders}
        for tui in listed_tuis(self._home):
            if tui.session_id not in held_ids and _is_running(tui):
                holders[f"{self._home}/sessions/{group_name(tui.cwd)}/{tui.session_id}"] = tui.pid
        return holders


def _activity_of(directory: str) -> SessionActivity:
    from grokview.store.sources.grok.live.activity import SessionActivity  # only if a grok runs

    return SessionActivity(directory)


def _is_running(tui: ListedTui) -> bool:
    """After a crash, a later process may have got the same id."""
    if not is_alive(tui.pid):
        return False
    return tui.opened_at is None or start_time(tui.pid) < tui.opened_at + _CLOCK_SLACK


def _with_subagents(directory: str, own: dict[str, Activity]) -> Activity:
    """A session waits if one of its subagents does, and is not idle while one works."""
    activity = own[directory]
    others = {other: found for other, found in own.items() if other != directory}
    spawned = subagent_ids(Path(directory)) if others else []
    for other in others:
        subagent_id = os.path.basename(other)
        if subagent_id not in spawned:
            continue
        below = _with_subagents(other, others)
        status = activity.status
        if _urgency(below.status) > _urgency(status):
            status = below.status._replace(subagent_id=below.status.subagent_id or subagent_id)
        activity = Activity(status, activity.is_settling or below.is_settling)
    return activity


def _urgency(status: Status) -> int:
    return ("idle", "working", "waiting").index(status.kind)
