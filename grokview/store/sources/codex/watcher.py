"""Which threads a Codex holds, and what each is doing. It keeps their rollouts open to write."""

import os
from pathlib import Path

from grokview.store.disk.processes import OpenFileWatcher, start_time
from grokview.store.disk.tail import Tail
from grokview.store.model.status import Activity, Status
from grokview.store.sources.codex.rollouts import rollout_named

_TAIL_BYTES = 1 << 18


class CodexWatcher:
    def __init__(self, root: Path) -> None:
        self._folder = os.path.realpath(root / "sessions") + "/"
        self._files = OpenFileWatcher(self._is_rollout, "codex")
        self._threads: dict[str, _Held] = {}  # by path

    def _is_rollout(self, path: str) -> bool:
        return path.startswith(self._folder) and rollout_named(path) is not None

    def poll(self) -> dict[str, Activity]:
        if not os.path.isdir(self._folder):
            return {}
        held = {path: pid for pid, paths in self._files.look().items() for path in paths}
        self._threads = {path: self._threads.get(path) or _Held(path, held[path]) for path in held}
        activities = {}
        for path in sorted(held):
            if rollout := rollout_named(path):
                activities[rollout.thread_id] = Activity(self._threads[path].status())
        return activities


class _Held:
    def __init__(self, path: str, pid: int) -> None:
        from grokview.store.sources.codex.activity import ThreadActivity  # only if a Codex runs

        self._tail = Tail(path, _TAIL_BYTES)
        self._activity = ThreadActivity(start_time(pid))

    def status(self) -> Status:
        self._activity.take(self._tail.read())
        return self._activity.status()
