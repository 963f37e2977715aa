"""Entries for the log's lesser kinds, known and unknown."""

from grokview.store.disk.values import Json, as_dict, as_dicts, as_str
from grokview.store.model.entries import SubagentRun
from grokview.store.sources.grok.entries import GrokEntry
from grokview.store.sources.grok.log.records import (
    Record,
    RecordKind,
    subagent_id_of,
    work_id_of,
)
from grokview.store.sources.grok.log.sentences import HOOK_HALT, Sentence, sentence_for
from grokview.store.sources.grok.log.spans import Span
from grokview.store.sources.grok.log.wording import in_words
from grokview.store.sources.grok.times import stored_time_ms

# Bookkeeping, or said again by a neighbouring line.
_SILENT: frozenset[RecordKind] = frozenset(
    {
        "background_tasks",
        "task_backgrounded",
        "auto_compact_started",
        "auto_compact_completed",
        "auto_continue_completed",
        "available_commands_update",
        "hook_run_started",
        "subagent_progress",
        "rewind_marker",
    }
)
_TODO_MARKS = {"completed": "[x]", "in_progress": "[>]", "cancelled": "[-]"}
# By stop reason: the entry's label, and its sentence.
_EARLY_ENDS = {
    "cancelled": ("interrupted", "The turn was cancelled"),
    "interrupted": ("interrupted", "grok stopped before the turn was over"),
    "error": ("error", "The turn failed"),
    "rate_limit": ("error", "The turn failed at a rate limit"),
    "max_tokens": ("cut short", "The reply reached its length limit"),
    "max_turn_requests": ("cut short", "The turn reached its limit of requests"),
    "refusal": ("cut short", "The model refused to go on"),
}
_BARE_REFUSAL = "User rejected the execution"  # adds nothing to our own sentence
_CANCELLATIONS = {
    "HookDenied": "A hook cancelled the turn",
    "PermissionRejected": "The turn was cancelled because a permission was refused",
    "PermissionCancelled": "The turn was cancelled while grok asked for a permission",
    "max_turns_reached": "The turn reached its limit of requests",
}


class EventReader:
    """Makes the entries of one span's events. It is given them in the log's order."""

    def __init__(self, span: Span) -> None:
        self._span = span
        self._last_state: dict[str, Sentence] = {}  # of the goal, and of each workflow

    def entry(self, record: Record) -> GrokEntry | None:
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
            return _early_end_entry(record)
        if kind == "subagent_spawned":
            run = SubagentRun(subagent_id_of(update))
            return GrokEntry("subagent", label=as_str(update.get("description")), subagent=run)
        name = self._span.ended_names.get(work_id_of(update), "")
        sentence = sentence_for(kind, update, name)
        if sentence is None or not self._is_news(record, sentence):
            return None
        return GrokEntry(
            "event",
            sentence.message,
            label=sentence.words,
            is_trouble=sentence.is_trouble,
            is_retry=kind == "retry_state" and update.get("type") == "retrying",
            objections=_objections(update) if kind == "hook_execution" else (),
        )

    def _is_news(self, record: Record, sentence: Sentence) -> bool:
        """grok logs the whole state of a goal or a workflow whenever one of its counters moves."""
        if record.kind not in ("goal_updated", "workflow_updated"):
            return True
        update = record.update
        subject = as_str(update.get("run_id") or update.get("goal_id"))
        if self._last_state.get(subject) == sentence:
            return False
        self._last_state[subject] = sentence
        happened_ms = stored_time_ms(update.get("last_event_timestamp"))
        is_from_earlier_turn = 0 < happened_ms < self._span.time_ms
        return not (is_from_earlier_turn and update.get("status") == "active")


def plan_entry(update: Json) -> GrokEntry | None:
    """Return an entry for the plan with which a call left plan mode, if this update has one."""
    ready = as_dict(as_dict(update.get("rawOutput")).get("PlanReady"))
    plan = as_str(ready.get("plan_content"))
    if not plan.strip():
        return None
    return GrokEntry("event", plan, label="grok proposed a plan", is_markdown=True)


def _todo_text(todos: list[Json]) -> str:
    lines = []
    for todo in todos:
        status = as_str(todo.get("status"))
        if as_dict(todo.get("_meta")).get("cancelled") is True:  # logged as completed
            status = "cancelled"
        mark = _TODO_MARKS.get(status, "[ ]")
        lines.append(f"{mark} {as_str(todo.get('content'))}")
    return "\n".join(lines)


def _early_end_entry(record: Record) -> GrokEntry | None:
    """Return an entry for the end of a turn, unless it was an ordinary end."""
    update = record.update
    reason = as_str(update.get("stop_reason"))
    if record.meta.get("cancellationCategory") == "action_stationarity":  # logged as a plain end
        text = "grok ended the turn because the model kept repeating a call."
        return GrokEntry("interruption", text, label="cut short")
    if reason in ("end_turn", ""):
        return None
    unknown = ("cut short", f"The turn ended early ({in_words(reason)})")
    label, words = _EARLY_ENDS.get(reason, unknown)
    words = _CANCELLATIONS.get(as_str(record.meta.get("cancellationCategory")), words)
    if label == "error":
        why = as_str(update.get("agent_result"))  # after other ends it is the last reply
    else:
        why = as_str(as_dict(record.meta.get("cancellationContext")).get("reason"))
    if why == _BARE_REFUSAL:
        why = ""
    text = f"{words}: {why}" if why else f"{words}."
    return GrokEntry("interruption", text, label=label, is_timed="elapsed_ms" in update)


def _objections(update: Json) -> tuple[str, ...]:
    """Return what the hooks said that would not let the turn end."""
    if update.get("event_name") not in ("stop", "subagent_stop"):
        return ()
    outcomes = [as_dict(run.get("status")) for run in as_dicts(update.get("runs"))]
    if any(as_str(outcome.get("error")).startswith(HOOK_HALT) for outcome in outcomes):
        return ()  # the turn ended, so the model was told nothing
    return tuple(
        as_str(outcome.get("error")).removeprefix("blocked stop: ")
        for outcome in outcomes
        if outcome.get("status") == "failed" and outcome.get("blocked")
    )
