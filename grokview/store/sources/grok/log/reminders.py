"""Tells which results may have ended in a reminder, which grok adds for the model alone."""

from grokview.store.disk.values import as_dicts
from grokview.store.sources.grok.entries import GrokCall
from grokview.store.sources.grok.log.records import Record, RecordKind

REMINDING_KINDS: frozenset[RecordKind] = frozenset(
    {"background_tasks", "task_completed", "subagent_finished", "turn_completed"}
)


class Reminders:
    """Follows one span, and marks those results as not exact."""

    def __init__(self) -> None:
        self._last_finished: GrokCall | None = None
        self._has_news = False
        self._running_tasks = 0

    def take(self, record: Record) -> None:
        """Take a record of one of `REMINDING_KINDS`."""
        if record.kind == "turn_completed":
            self._last_finished = None  # later news comes as a prompt
        elif record.kind == "background_tasks":
            statuses = [task.get("status") for task in as_dicts(record.update.get("tasks"))]
            self._running_tasks = statuses.count("running")
        elif record.update.get("will_wake"):
            # The end of a task is logged just before or just after the result that tells of it.
            self._has_news = True
            if self._last_finished:
                self._last_finished.result_is_exact = False

    def take_finished(self, call: GrokCall) -> None:
        names_other_tasks = (
            call.in_background and call.kind == "execute" and self._running_tasks > 1
        )
        if self._has_news or names_other_tasks:
            call.result_is_exact = False
        self._has_news = False
        self._last_finished = call
