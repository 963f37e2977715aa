"""Entries for the log's lesser kinds, known and unknown."""

from grokview.store.disk.values import Json, as_dict, as_dicts, as_json_text, as_str
from grokview.store.model.entries import SubagentRun
from grokview.store.sources.grok.entries import GrokEntry
from grokview.store.sources.grok.log.records import Record, RecordKind, subagent_id_of

# Bookkeeping, or said again by a neighbouring line.
_SILENT: frozenset[RecordKind] = frozenset(
    {
        "background_tasks",
        "task_backgrounded",
        "auto_compact_started",
        "auto_compact_completed",
        "available_commands_update",
        "rewind_marker",
    }
)
_TODO_MARKS = {"completed": "[x]", "in_progress": "[>]", "cancelled": "[-]"}
_NOT_CONTENT = ("sessionUpdate", "_meta")


def event_entry(record: Record) -> GrokEntry | None:
    """Return the entry for a record that is no message or call; None if it is not shown."""
    kind = record.kind
    update = record.update
    if kind in _SILENT:
        return None
    if kind == "plan":
        return GrokEntry("todo", _todo_text(as_dicts(update.get("entries"))))
    if kind == "compaction_checkpoint":
        return GrokEntry("compaction")
    if kind == "turn_completed":
        return _interruption_entry(update)
    if kind == "subagent_spawned":
        run = SubagentRun(subagent_id_of(update))
        return GrokEntry("subagent", label=as_str(update.get("description")), subagent=run)
    if kind == "hook_execution":
        return _hook_entry(update)
    if kind == "task_completed":
        return _task_entry(as_dict(update.get("task_snapshot")))
    return GrokEntry("event", _event_text(update), label=kind)


def _todo_text(todos: list[Json]) -> str:
    lines = []
    for todo in todos:
        mark = _TODO_MARKS.get(as_str(todo.get("status")), "[ ]")
        lines.append(f"{mark} {as_str(todo.get('content'))}")
    return "\n".join(lines)


def _interruption_entry(update: Json) -> GrokEntry | None:
    """Return an entry for the end of a turn, unless it was an ordinary end."""
    reason = as_str(update.get("stop_reason"))
    if reason in ("end_turn", ""):
        return None
    return GrokEntry("interruption", reason, is_timed="elapsed_ms" in update)


def _task_entry(task: Json) -> GrokEntry:
    heading = f"{as_str(task.get('command'))} (exit {task.get('exit_code')})"
    return GrokEntry("event", f"{heading}\n{as_str(task.get('output'))}", label="background task")


def _hook_entry(update: Json) -> GrokEntry | None:
    """Return an entry for the hooks that failed, if any did."""
    outcomes = [as_dict(run.get("status")) for run in as_dicts(update.get("runs"))]
    failures = [outcome for outcome in outcomes if outcome.get("status") == "failed"]
    if not failures:
        return None
    objections = [
        as_str(failure.get("error")).removeprefix("blocked stop: ")
        for failure in failures
        if failure.get("blocked") and update.get("event_name") in ("stop", "subagent_stop")
    ]
    text = "\n".join(as_str(failure.get("error")) for failure in failures)
    label = f"{as_str(update.get('event_name'))} hook"
    return GrokEntry("event", text, label=label, objections=tuple(objections))


def _event_text(update: Json) -> str:
    """Return an unknown update's fields, one a line, or its text if that is all it has."""
    fields = {name: value for name, value in update.items() if name not in _NOT_CONTENT}
    if len(fields) == 1:
        (only,) = fields.values()
        if isinstance(only, str):
            return only
    return "\n".join(
        f"{name}: {value if isinstance(value, str) else as_json_text(value)}"
        for name, value in fields.items()
    )
