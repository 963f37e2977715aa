"""Keeps up with where the rollouts are, at the cost of looking at a folder or two."""

import os
import time
from pathlib import Path

from grokview.store.disk.stamps import Stamp, stamp
from grokview.store.sources.codex.rollouts import (
    FOLDERS,
    Rollout,
    rollout_named,
    rollouts_by_thread,
)

_TRUSTED_SECONDS = 1  # for which the unlikely folders are taken to be unchanged


class RolloutFinder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._threads: dict[str, list[Rollout]] = {}
        self._by_id: dict[str, Rollout] = {}
        self._stamps: dict[str, Stamp | None] = {}  # by folder, from just before it was listed
        self._checked_at: float | None = None

    def beside(self, path: str) -> list[Rollout]:
        """Return all the rollouts of a file's thread, the oldest first. The file may have moved."""
        named = rollout_named(path)
        if named is None:
            return [Rollout(path, "", "", "")]
        if self._has_changed(os.path.dirname(path)):
            self._look()
        return self._threads.get(named.thread_id) or [named]

    def base(self, rollout_id: str) -> Rollout | None:
        found = self._by_id.get(rollout_id)
        if found and not os.path.exists(found.path):
            self._look()
        return self._by_id.get(rollout_id)

    def _has_changed(self, likely: str) -> bool:
        if self._checked_at is None:
            return True
        folders = [likely, f"{self.root}/sessions/{time.strftime('%Y/%m/%d')}"]
        if time.monotonic() - self._checked_at > _TRUSTED_SECONDS:
            self._checked_at = time.monotonic()
            folders += self._stamps
        return any(stamp(folder) != self._stamps.get(folder) for folder in folders)

    def _look(self) -> None:
        tops = [self.root / name for name in FOLDERS]
        dated = [self.root.glob(f"sessions/{depth}") for depth in ("*", "*/*", "*/*/*")]
        folders = [*tops, *(folder for level in dated for folder in level)]
        stamps = {str(folder): stamp(folder) for folder in folders}
        threads = rollouts_by_thread(self.root)
        self._by_id = {each.id: each for rollouts in threads.values() for each in rollouts}
        self._threads = threads
        self._stamps = stamps
        self._checked_at = time.monotonic()
