"""Recovers the text that the model got for a tool call, from the log's `rawOutput`."""

import re
from collections.abc import Callable

from grokview.store.disk.values import Json, as_dict, as_int, as_list, as_str
from grokview.store.sources.grok.entries import GrokCall

# Where some tools keep the text: a key of `rawOutput`, and a field under it.
_STORED_AT = (
    ("EditsApplied", "tool_output_for_prompt"),
    ("FileContent", "content"),
    ("Content", "content"),
    ("TodosUpdated", "summary_for_prompt"),
)
_SUBAGENT_META = r"<subagent_meta>[^<]*</subagent_meta>\n\n(?=<subagent_result>)"


def model_result(call: GrokCall, raw: Json, shown: str) -> tuple[str, bool]:
    """Return the result, and whether it is known to be word for word.

    `shown` is what the user saw, which has to do if `raw` does not tell.
    """
    text = raw.get("output_for_prompt")
    if isinstance(text, str):
        return text, True
    for variant, name in _STORED_AT:
        text = as_str(as_dict(raw.get(variant)).get(name))
        if text:
            return text, True
    if raw.get("type") == "SubagentCompleted":
        return re.sub(_SUBAGENT_META, "", shown), True
    wording = _WORDINGS.get(as_str(raw.get("type")))
    text = wording(call, raw) if wording else ""
    if text:
        return text, True
    messages = [value for name, value in raw.items() if name != "type"]
    if len(messages) == 1 and isinstance(messages[0], str):  # an error, or plain text
        return messages[0], True
    is_bare_failure = call.status == "failed" and not raw
    return shown, is_bare_failure


def text_of_bytes(value: object) -> str:
    """Return output as text. grok logs some of it as a list of byte values."""
    if isinstance(value, str):
        return value
    try:
        return bytes(as_list(value)).decode(errors="replace")
    except (TypeError, ValueError):
        return ""


def _file_without_text(call: GrokCall, raw: Json) -> str:
    if "ImageContent" in raw:
        return f"Read image file: {as_str(as_dict(call.arguments).get('target_file'))}"
    lines = as_int(as_dict(raw.get("FileContent")).get("total_lines"))
    if lines is None:
        return ""
    if not lines:
        return "File is empty."
    return (
        "(no lines returned: the requested window is past the end of the file; "
        f"the file has {lines} lines)"
    )


def _background_task(_call: GrokCall, raw: Json) -> str:
    lines = []
    for name in ("task_id", "task_type", "output_file", "status", "summary"):
        tag = name.replace("_", "-")
        lines.append(f"<{tag}>{as_str(raw.get(name))}</{tag}>")
    lines.append(as_str(raw.get("retrieval_hint")))
    return "\n".join(lines)


def _task_output(_call: GrokCall, raw: Json) -> str:
    task = as_dict(raw.get("Result"))
    seconds = task.get("duration_secs")
    if not isinstance(seconds, float):
        return ""
    facts = {
        "Command": task.get("command"),
        "Status": task.get("status"),
        "Duration": f"{seconds:.2f}s",
        "Exit Code": task.get("exit_code"),
        "Output File": task.get("output_file") or None,
    }
    lines = "".join(f"{name}: {value}\n" for name, value in facts.items() if value is not None)
    output = as_str(task.get("output"))
    return f"=== Task {task.get('task_id')} ===\n{lines}\n=== Output ===\n{output}"


def _killed_task(_call: GrokCall, raw: Json) -> str:
    task = as_dict(raw.get("Result"))
    return f"{task.get('outcome')}: {task.get('message')}" if task else ""


# How grok words a result for the model, by the type of `rawOutput`. Empty if we cannot tell.
_WORDINGS: dict[str, Callable[[GrokCall, Json], str]] = {
    "GrepSearch": lambda _call, raw: text_of_bytes(raw.get("stdout")),
    "SearchTool": lambda _call, raw: as_str(raw.get("content")),
    "SchedulerList": lambda _call, raw: "" if raw.get("tasks") else "No scheduled tasks.",
    "ReadFile": _file_without_text,
    "BackgroundTaskStarted": _background_task,
    "TaskOutput": _task_output,
    "KillTask": _killed_task,
}
