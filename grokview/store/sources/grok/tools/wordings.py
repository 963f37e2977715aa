"""How grok words each type of result for the model. Each is a `Wording`, or makes one."""

import json
import re

from grokview.store.disk.values import Json, as_dict, as_dicts, as_int, as_list, as_str
from grokview.store.sources.grok.tools.description import Ending, Wording

_SUBAGENT_META = r"<subagent_meta>[^<]*</subagent_meta>\n\n(?=<subagent_result>)"
_MONITOR_ADVICE = (
    "You will be notified on each event. Keep working -- do not poll or sleep.\n"
    "Events may arrive while you are waiting for the user -- an event is not their reply."
)
_PLAN_FILE_STATES = {"empty": "exists and is empty", "non_empty": "exists but is not empty"}
_PLAN_STEPS = """In plan mode, you should:
1. Thoroughly explore the codebase to understand existing patterns
2. Identify similar features, codebase architecture, and understand trade-offs
3. Use {ask_user} if you need to clarify the approach
4. Design a concrete implementation strategy
5. Write your plan to the plan file above
6. When ready, use {exit_plan} to present your plan to the user."""


def stored_at(*places: str) -> Wording:
    """Return the wording of a text that is logged whole: at the first of these dotted paths."""

    def wording(ending: Ending) -> str | None:
        for place in places:
            value: object = ending.raw
            for name in place.split("."):
                value = as_dict(value).get(name)
            if isinstance(value, str):
                return value
        return None

    return wording


def text_of_bytes(value: object) -> str:
    """Return output as text. grok logs some of it as a list of byte values."""
    if isinstance(value, str):
        return value
    try:
        return bytes(as_list(value)).decode(errors="replace")
    except (TypeError, ValueError):
        return ""


def matches(ending: Ending) -> str | None:
    return text_of_bytes(ending.raw.get("stdout")) or None


def file_read(ending: Ending) -> str | None:
    if "ImageContent" in ending.raw:
        # With other toolsets the wording differs, and cursor's adds a description of the image.
        path = as_str(ending.arguments.get("target_file"))
        return f"Read image file: {path}" if path else None
    file = as_dict(ending.raw.get("FileContent"))
    lines = as_int(file.get("total_lines"))
    if text := as_str(file.get("content")):
        return text
    if lines is None:
        return None
    if not lines:
        return "File is empty."
    return (
        "(no lines returned: the requested window is past the end of the file; "
        f"the file has {lines} lines)"
    )


def mcp_answer(ending: Ending) -> str | None:
    error = as_dict(ending.raw.get("output")).get("Error")
    if isinstance(error, str):
        return f"Failed to call {as_str(ending.raw.get('tool_name'))}: {error}"
    return stored_at("output.OkayOutput")(ending)


def web_results(ending: Ending) -> str | None:
    raw = ending.raw
    if formatted := as_str(raw.get("pre_formatted")):
        return formatted
    if not _has_texts(raw, "query", "content"):
        return None
    return f'Web search results for: "{raw["query"]}"\n\n{raw["content"]}'


def background_task(ending: Ending) -> str | None:
    raw = ending.raw
    if formatted := as_str(raw.get("pre_formatted")):
        return formatted
    lines = []
    for name in ("task_id", "task_type", "output_file", "status", "summary"):
        tag = name.replace("_", "-")
        lines.append(f"<{tag}>{as_str(raw.get(name))}</{tag}>")
    lines.append(as_str(raw.get("retrieval_hint")))
    return "\n".join(lines)


def task_output(ending: Ending) -> str | None:
    if "MultiResult" in ending.raw:
        return _several_tasks(as_dict(ending.raw["MultiResult"]))
    task = as_dict(ending.raw.get("Result"))
    if not _is_timed(task):
        return None
    facts = _task_facts(task, "Command", "Status", "Duration", "Exit Code", "Output File")
    output = as_str(task.get("output")) or "(no output)"
    lines = [f"=== Task {task.get('task_id')} ===", *facts, "", "=== Output ===", output]
    if task.get("truncated"):
        lines.append(as_str(task.get("truncation_hint")))
    return "\n".join(lines)


def _several_tasks(report: Json) -> str | None:
    tasks = as_dicts(report.get("results"))
    if not all(map(_is_timed, tasks)):
        return None
    lines = [f"=== Multi-wait ({report.get('mode')}) ==="]
    for task in tasks:
        lines.append(f"--- Task {task.get('task_id')} [{task.get('status')}] ---")
        lines += _task_facts(task, "Command", "Duration", "Exit Code")
        if output := as_str(task.get("output")):
            lines.append(output)
    return "\n".join([*lines, "", as_str(report.get("summary"))])


def _is_timed(task: Json) -> bool:
    return isinstance(task.get("duration_secs"), float)


def _task_facts(task: Json, *names: str) -> list[str]:
    facts = {
        "Command": task.get("command"),
        "Status": task.get("status"),
        "Duration": f"{task['duration_secs']:.2f}s",
        "Exit Code": task.get("exit_code"),
        "Output File": task.get("output_file") or None,
    }
    return [f"{name}: {facts[name]}" for name in names if facts[name] is not None]


def killed_task(ending: Ending) -> str | None:
    task = as_dict(ending.raw.get("Result"))
    return f"{task.get('outcome')}: {task.get('message')}" if task else None


def subagent_answer(ending: Ending) -> str | None:
    worktree = as_str(ending.raw.get("worktree_path"))
    place = f"<worktree_path>{worktree}</worktree_path>\n\n" if worktree else ""
    return re.sub(_SUBAGENT_META, lambda _meta: place, ending.shown) or None


def scheduled_job(ending: Ending) -> str | None:
    raw = ending.raw
    if not _has_texts(raw, "id", "humanSchedule"):
        return None
    deed = "updated" if raw.get("updated") else "created"
    return f"Scheduled task {deed} (ID: {raw['id']}, {raw['humanSchedule']})."


def scheduled_jobs(ending: Ending) -> str | None:
    jobs = ending.raw.get("tasks")
    if not jobs:
        return "No scheduled tasks."
    try:
        return json.dumps(jobs, indent=2, ensure_ascii=False)
    except RecursionError:
        return None


def started_monitor(ending: Ending) -> str | None:
    raw = ending.raw
    if not _has_texts(raw, "taskId"):
        return None
    limit = f"timeout {raw.get('timeoutMs')}ms"
    if raw.get("persistent"):
        limit = "persistent -- runs until kill_task or session end"
    return f"Monitor started (task {raw['taskId']}, {limit}).\n{_MONITOR_ADVICE}"


def entered_plan_mode(ending: Ending) -> str | None:
    entered = as_dict(ending.raw.get("Entered"))
    names = as_dict(entered.get("tool_hints"))
    state = _PLAN_FILE_STATES.get(as_str(entered.get("plan_file_seed")))
    if not state or not _has_texts(names, "ask_user", "exit_plan"):
        return None
    place = f"Write your plan to {entered.get('plan_file_path')}. The file {state}."
    return "\n\n".join([as_str(entered.get("message")), place, _PLAN_STEPS.format_map(names)])


def left_plan_mode(ending: Ending) -> str | None:
    plan = as_dict(ending.raw.get("PlanReady"))
    if not _has_texts(plan, "message", "plan_file_path", "plan_content"):
        return stored_at("EmptyPlan.message")(ending)
    place = f"Your plan has been saved at: {plan['plan_file_path']}"
    return f"{plan['message']}\n\n{place}\n\n## Plan:\n{plan['plan_content']}"


def _has_texts(fields: Json, *names: str) -> bool:
    return all(isinstance(fields.get(name), str) for name in names)
