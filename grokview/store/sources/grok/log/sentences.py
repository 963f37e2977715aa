"""What each kind of event says: a sentence, and the message that goes with it."""

from collections.abc import Callable
from typing import NamedTuple

from grokview.store.disk.values import Json, as_dict, as_dicts, as_int, as_list, as_str
from grokview.store.sources.grok.log.own_hook import is_ours
from grokview.store.sources.grok.log.wording import described, in_words


class Sentence(NamedTuple):
    words: str
    message: str = ""
    is_trouble: bool = False


class _Fixed(NamedTuple):
    """A sentence that is always the same, with the fields that hold its message."""

    words: str
    fields: tuple[str, ...] = ()
    is_trouble: bool = False


BLOCKED_PROMPT = "A hook blocked a prompt"
HOOK_REPORT = "A hook reported"

_FIXED = {
    "auto_compact_cancelled": _Fixed("The compaction was cancelled"),
    "auto_compact_failed": _Fixed("The compaction failed", ("error",), True),
    "auto_recovery_started": _Fixed("The turn failed, so grok tried again", ("error",), True),
    "auto_recovery_exhausted": _Fixed("grok gave up trying the turn again", ("error",), True),
    "hook_annotation": _Fixed(HOOK_REPORT, ("message",)),
    "image_compressed": _Fixed("grok resized an image for the model", ("message",)),
    "image_dropped": _Fixed("An image was not sent to the model", ("notes",), True),
    "last_turn_summary": _Fixed("grok summed up the turn", ("summary",)),
    "memory_dream_started": _Fixed("grok began to tidy its memory"),
    "memory_dream_completed": _Fixed("grok tidied its memory", ("result", "path")),
    "memory_flush_started": _Fixed("grok began to save to its memory"),
    "memory_flush_completed": _Fixed("grok finished saving to its memory", ("result", "path")),
    "memory_session_saved": _Fixed("grok saved the session to its memory", ("path",)),
    "monitor_event": _Fixed("A monitor reported", ("description", "event_text")),
    "session_recap": _Fixed("grok summed up the session", ("summary",)),
    "session_recap_unavailable": _Fixed("grok could not sum up the session"),
    "session_summary_generated": _Fixed("grok named the session", ("session_summary",)),
}
_GOAL_STATES = {
    "user_paused": "You paused the goal",
    "back_off_paused": "The goal was paused after too many checks",
    "no_progress_paused": "The goal was paused for lack of progress",
    "infra_paused": "The goal was paused by an error",
    "blocked": "The goal is blocked",
    "budget_limited": "The goal used up its budget",
    "complete": "The goal was reached",
    "cleared": "The goal was cleared",
}
_HOOK_MOMENTS = {
    "session_start": "at the session's start",
    "session_end": "at the session's end",
    "user_prompt_submit": "on a prompt",
    "pre_tool_use": "before a tool call",
    "post_tool_use": "after a tool call",
    "post_tool_use_failure": "after a failed tool call",
    "stop": "at the turn's end",
    "subagent_start": "at a subagent's start",
    "subagent_stop": "at a subagent's end",
    "pre_compact": "before a compaction",
    "post_compact": "after a compaction",
}
_HOOK_BLOCKS = {
    "user_prompt_submit": BLOCKED_PROMPT,
    "pre_tool_use": "A hook blocked a tool call",
    "stop": "A hook kept the turn going",
    "subagent_stop": "A hook kept the subagent going",
}
HOOK_HALT = "prevented continuation: "  # a Stop hook that ends the turn is logged as blocking too
_HOOK_VERDICTS = ("blocked stop: ", "blocked: ", "denied: ", HOOK_HALT)
_ENDS = {"completed": "finished", "cancelled": "was cancelled", "failed": "failed"}
_LONGEST_NAME = 80


def sentence_for(kind: str, update: Json, name: str = "") -> Sentence | None:
    """Return what an update says, or None if it has no news. `name` is that of what it ends."""
    if kind in _FIXED:
        fixed = _FIXED[kind]
        return Sentence(fixed.words, _texts(update, *fixed.fields), fixed.is_trouble)
    if kind in _BUILT:
        return _BUILT[kind](update)
    if kind == "subagent_finished":
        return _subagent_end(update, name)
    if kind == "scheduled_task_deleted":
        return _job_end(update, name)
    return _unknown(kind, update)


def _unknown(kind: str, update: Json) -> Sentence:
    return Sentence(f"grok noted {_quoted(in_words(kind))}", described(update))


def _texts(update: Json, *fields: str) -> str:
    """Return the text of these fields, one a line. A field may hold a list of texts."""
    texts = []
    for field in fields:
        value = update.get(field)
        texts += [as_str(member) for member in as_list(value) or [value]]
    return "\n".join(text for text in texts if text)


def _quoted(name: str) -> str:
    line = " ".join(name.split())
    if len(line) > _LONGEST_NAME:
        line = f"{line[:_LONGEST_NAME]}…"
    return f"“{line}”"


def _retry(update: Json) -> Sentence:
    message = _texts(update, "reason", "message")
    stage = update.get("type")
    if stage == "exhausted":
        return Sentence("The request kept failing, so grok gave up", message, True)
    if stage != "retrying":
        return Sentence("The request to the model failed", message, True)
    words = "The request failed, so grok tried again"
    attempt = as_int(update.get("attempt"))
    most = as_int(update.get("max_retries"))
    if attempt and most:
        words += f" ({attempt} of {most})"
    return Sentence(words, message, True)


def _mode(update: Json) -> Sentence:
    mode = in_words(as_str(update.get("currentModeId"))) or "another"
    return Sentence(f"grok switched to {mode} mode")


def _model(update: Json) -> Sentence:
    model = _texts(update, "model_id", "new_model_id") or "another"
    words = f"The model changed to {model}"
    effort = as_str(update.get("reasoning_effort"))
    if effort:
        words += f", with {effort} effort"
    return Sentence(words, as_str(update.get("reason")))


def _goal(update: Json) -> Sentence:
    status = as_str(update.get("status"))
    objective = as_str(update.get("objective"))
    if status != "active":
        words = _GOAL_STATES.get(status) or f"The goal is now {in_words(status) or 'changed'}"
        return Sentence(words, _texts(update, "pause_message", "objective"))
    event = as_str(update.get("last_event"))
    if event in ("goal_created", ""):
        return Sentence("You set a goal", objective)
    if event == "goal_resumed":
        return Sentence("The goal was resumed", objective)
    step = in_words(event.removeprefix("goal_"))
    return Sentence(f"The goal moved on: {step}", as_str(update.get("last_event_detail")))


def _workflow(update: Json) -> Sentence:
    subject = f"The workflow {_quoted(as_str(update.get('name')))}"
    status = as_str(update.get("status"))
    phase = as_str(update.get("current_phase"))
    message = _texts(update, "result_summary", "pause_message") or _texts(update, "objective")
    if status in ("active", "running"):
        state = f"reached the phase {_quoted(phase)}" if phase else "began"
    elif status == "complete":
        state = "finished"
    elif status.endswith("paused"):
        state = "was paused"
    else:
        state = _ENDS.get(status) or f"is now {in_words(status) or 'changed'}"
    return Sentence(f"{subject} {state}", message, is_trouble=status == "failed")


def _job_created(update: Json) -> Sentence:
    words = f"A job was scheduled {as_str(update.get('human_schedule'))}"
    return Sentence(words.strip(), as_str(update.get("prompt")))


def _job_fired(update: Json) -> Sentence:
    return Sentence("A scheduled job ran", as_str(update.get("prompt")))


def _job_end(update: Json, prompt: str) -> Sentence:
    words = "A scheduled job was removed"
    reason = in_words(as_str(update.get("reason")))
    if reason not in ("deleted", ""):
        words += f" ({reason})"
    return Sentence(words, prompt)


def _task_end(update: Json) -> Sentence:
    task = as_dict(update.get("task_snapshot"))
    noun = "monitor" if task.get("kind") == "monitor" else "background task"
    command = as_str(task.get("command"))
    exit_code = as_int(task.get("exit_code"))
    signal = in_words(as_str(task.get("signal")))
    if task.get("explicitly_killed") is True:
        end = "was stopped"
    elif signal:
        end = f"was ended ({signal})"
    elif exit_code:
        end = f"failed with exit code {exit_code}"
    else:
        end = "ended" if exit_code is None else "finished"
    message = as_str(task.get("output"))
    if command not in _quoted(command):
        message = f"$ {command}\n{message}"
    return Sentence(f"The {noun} {_quoted(command)} {end}", message, bool(exit_code))


def _subagent_end(update: Json, description: str) -> Sentence:
    subject = f"The subagent {_quoted(description)}" if description else "A subagent"
    status = as_str(update.get("status"))
    end = _ENDS.get(status, "ended")
    return Sentence(f"{subject} {end}", _texts(update, "error", "output"), status == "failed")


def _hooks(update: Json) -> Sentence | None:
    """Return a sentence if a hook failed, blocked something or had something to say."""
    event = as_str(update.get("event_name"))
    moment = _HOOK_MOMENTS.get(event) or f"on {_quoted(in_words(event))}"
    runs = [run for run in as_dicts(update.get("runs")) if not is_ours(run)]
    outcomes = [as_dict(run.get("status")) for run in runs]
    failures = [outcome for outcome in outcomes if outcome.get("status") in ("failed", "blocked")]
    if not failures:
        output = "\n".join(filter(None, (as_str(run.get("output")) for run in runs)))
        return Sentence(f"A hook ran {moment}", output) if output else None
    message = "\n".join(_hook_reason(failure) for failure in failures)
    if any(as_str(failure.get("error")).startswith(HOOK_HALT) for failure in failures):
        return Sentence("A hook ended the turn", message, True)
    if any(failure.get("blocked") or failure["status"] == "blocked" for failure in failures):
        return Sentence(_HOOK_BLOCKS.get(event, f"A hook objected {moment}"), message, True)
    return Sentence(f"A hook failed {moment}", message, True)


def _hook_reason(failure: Json) -> str:
    reason = _texts(failure, "error", "detail")
    for verdict in _HOOK_VERDICTS:
        if reason.startswith(verdict):
            return reason.removeprefix(verdict)
    return reason


_BUILT: dict[str, Callable[[Json], Sentence | None]] = {
    "retry_state": _retry,
    "current_mode_update": _mode,
    "model_changed": _model,
    "model_auto_switched": _model,
    "goal_updated": _goal,
    "workflow_updated": _workflow,
    "scheduled_task_created": _job_created,
    "scheduled_task_fired": _job_fired,
    "task_completed": _task_end,
    "hook_execution": _hooks,
}
