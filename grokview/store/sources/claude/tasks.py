"""Subagents and background commands, which may end long after the turn that began them."""

import re
from dataclasses import dataclass
from pathlib import Path

from grokview.store.disk.values import Json, as_dict, as_str, read_object
from grokview.store.model.session import Session
from grokview.store.sources.claude.records import as_blocks, tagged, text_in
from grokview.store.sources.foreign.spans import Span

SPAWNING_TOOLS = ("Agent", "Task")
_STOPPING_TOOLS = ("TaskStop", "KillShell", "KillBash")
_ID_TAGS = ("task-id", "shell-id", "agent-id")


@dataclass(slots=True)
class Task:
    id: str
    span: Span  # that began it
    is_subagent: bool
    status: str = ""  # empty until it has ended
    report: str = ""
    exit_code: int | None = None


class Tasks:
    def __init__(self, session: Session) -> None:
        self.by_call: dict[str, Task] = {}
        self._by_id: dict[str, Task] = {}
        self._last_command: Task | None = None  # if the last one went into the background
        path = Path(session.path)
        self._folder = path.parent if session.is_subagent else path.with_suffix("") / "subagents"

    def take_result(self, call: Json, result: Json, facts: Json, span: Span) -> None:
        call_id = as_str(call.get("id"))
        name = call.get("name")
        if name == "Bash":
            self._last_command = None
        if name in SPAWNING_TOOLS:
            self._take_spawn(call_id, result, facts, span)
        elif task_id := as_str(facts.get("backgroundTaskId")):
            self._last_command = self._add(call_id, Task(task_id, span, is_subagent=False))
        elif name in _STOPPING_TOOLS and result.get("is_error") is not True:
            arguments = as_dict(call.get("input"))
            task = self._by_id.get(as_str(arguments.get("task_id") or arguments.get("shell_id")))
            if task and not task.status:
                task.status = "cancelled"
                task.span.revision += 1

    def _take_spawn(self, call_id: str, result: Json, facts: Json, span: Span) -> None:
        agent_id = as_str(facts.get("agentId")) or self.agent_begun_by(call_id)
        if not agent_id:
            return
        task = self._add(call_id, Task(agent_id, span, is_subagent=True))
        span.subagent_ids.append(agent_id)
        told = text_in(as_blocks(result.get("content")))
        if result.get("is_error") is True:
            task.status = "failed"
        elif facts.get("isAsync") is not True and not told.startswith("Async agent launched"):
            task.status = as_str(facts.get("status")) or "completed"
            task.report = text_in(as_blocks(facts.get("content"))) or told

    def _add(self, call_id: str, task: Task) -> Task:
        self.by_call[call_id] = task
        self._by_id[task.id] = task
        return task

    def agent_begun_by(self, call_id: str) -> str:
        """Return the id of the subagent of a call that has failed, or has no result yet."""
        for path in self._folder.glob("agent-*.meta.json"):
            if (read_object(path) or {}).get("toolUseId") == call_id:
                return path.name.removeprefix("agent-").removesuffix(".meta.json")
        return ""

    def take_notification(self, text: str) -> None:
        task = self._named_in(text)
        status = tagged("status", text)
        if task is None or not status:  # a monitor's event has none
            return
        task.status = status
        _, _, report = text.partition("<result>")
        task.report = report.rpartition("</result>")[0] or task.report
        if code := re.search(r"exit code (-?\d{1,9})\)?\.?$", tagged("summary", text)):
            task.exit_code = int(code[1])
        if task is self._last_command:
            task.span.last_command_failed = bool(task.exit_code)
        task.span.revision += 1

    def reason_of(self, notification: str) -> str:
        task = self._named_in(notification)
        is_subagent = task.is_subagent if task else "<result>" in notification
        return "subagent_completed" if is_subagent else "task_completed"

    def _named_in(self, notification: str) -> Task | None:
        task_id = next(filter(None, (tagged(tag, notification) for tag in _ID_TAGS)), "")
        return self._by_id.get(task_id) or self.by_call.get(tagged("tool-use-id", notification))
