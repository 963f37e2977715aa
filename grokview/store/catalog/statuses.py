"""The status of the running sessions of every source."""

import threading
import time

from grokview.store.model.status import SETTLING_SECONDS, Activity, Status
from grokview.store.sources.registry import Sources


class StatusWatcher:
    """It keeps its place in each file, so all polls but the first cost a millisecond or two."""

    def __init__(self, sources: Sources) -> None:
        self._watchers = [source.watcher() for source in sources.all_readable()]
        self._lock = threading.Lock()

    def poll(self) -> dict[str, Status]:
        """Return the status of each running session, by its id. Any thread may ask."""
        return {session_id: each.status for session_id, each in self._activities().items()}

    def settled(self) -> dict[str, Status]:
        """Like `poll`, but if a request has just been made, wait to see whether it stays open."""
        activities = self._activities()
        if any(each.is_settling for each in activities.values()):
            time.sleep(SETTLING_SECONDS)
            return self.poll()
        return {session_id: each.status for session_id, each in activities.items()}

    def _activities(self) -> dict[str, Activity]:
        activities: dict[str, Activity] = {}
        with self._lock:
            for watcher in self._watchers:
                activities.update(watcher.poll())
        return activities
