"""The events of grok's that the hook is registered for, and what it keeps of each."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Literal

    Kind = Literal[
        "session_start",
        "prompt",
        "before_tool",
        "after_tool",
        "stop",
        "subagent_stop",
        "cancelled",
        "failed",
        "session_end",
        "before_rewind",
        "after_rewind",
        "upkeep",
    ]

MODULE = "grokview.hook"
UNWAITED_TIMEOUT = 600  # seconds

_TIMEOUT = 30  # the hook gives up by itself well before this
_COMMANDS = "^(run_terminal_command|monitor|use_tool)$|__"  # the name of an MCP tool has `__`


class Hook:
    def __init__(self, event: str, matcher: str | None = None, timeout: int = _TIMEOUT) -> None:
        self.event = event
        self.matcher = matcher
        self.timeout = timeout


HOOKS = (
    Hook("SessionStart", timeout=UNWAITED_TIMEOUT),
    Hook("UserPromptSubmit"),
    Hook("PreToolUse", _COMMANDS),
    Hook("PostToolUse", _COMMANDS),
    Hook("PostToolUseFailure", _COMMANDS),
    Hook("Stop"),
    Hook("SubagentStop"),
    Hook("StopCancelled"),
    Hook("StopFailure"),
    Hook("SessionEnd"),  # all that a cancelled subagent gets
)

# By `hookEventName`. The last three are grokview's own.
KINDS: dict[str, Kind] = {
    "session_start": "session_start",
    "user_prompt_submit": "prompt",
    "pre_tool_use": "before_tool",
    "post_tool_use": "after_tool",
    "post_tool_use_failure": "after_tool",
    "stop": "stop",
    "subagent_stop": "subagent_stop",
    "stop_cancelled": "cancelled",
    "stop_failure": "failed",
    "session_end": "session_end",
    "before_rewind": "before_rewind",
    "after_rewind": "after_rewind",
    "upkeep": "upkeep",
}


class Event:
    """The ids in a hook's payload. No text of a prompt, command or result is kept."""

    def __init__(self, payload: Mapping[str, object]) -> None:
        self.kind = KINDS.get(_text(payload, "hookEventName") or "")
        self.cwd = _path(payload, "cwd")
        self.workspace_root = _path(payload, "workspaceRoot") or self.cwd
        self.session_id = _text(payload, "sessionId") or ""
        self.is_subagent = bool(payload.get("subagentType"))
        self.prompt_id = _text(payload, "promptId")
        self.tool_use_id = _text(payload, "toolUseId")
        self.tool = _text(payload, "toolName")
        self.sent_at = _text(payload, "timestamp")
        self.duration_ms = _duration(payload.get("durationMs"))
        self.started_task = _started_task(payload.get("toolResult"), self.tool_use_id)
        self.running_tasks = _task_ids(payload.get("backgroundTasks"))

    @property
    def leaves_mark(self) -> bool:
        """grok works on during the others, so what they see is the state of no one moment."""
        return self.kind not in ("session_start", "upkeep")

    @property
    def is_exit(self) -> bool:
        """Whether grok itself is closing. Its last turn has had its own event by then."""
        if self.is_subagent:
            return False
        return self.kind == "session_end" or (self.kind == "stop" and not self.prompt_id)


def _text(fields: Mapping[str, object], name: str) -> str | None:
    value = fields.get(name)
    if not isinstance(value, str) or not value:
        return None
    return value.encode(errors="replace").decode()  # SQLite refuses half of a surrogate pair


def _path(fields: Mapping[str, object], name: str) -> str | None:
    value = fields.get(name)
    is_usable = isinstance(value, str) and value.startswith("/") and "\0" not in value
    return str(value) if is_usable else None


def _duration(value: object) -> int | None:
    return int(value) if isinstance(value, int | float) and 0 <= value < 2**53 else None


def _started_task(result: object, tool_use_id: str | None) -> str | None:
    if not isinstance(result, dict):
        return None
    if result.get("type") not in ("BackgroundTaskStarted", "Monitor"):
        return None
    return _text(result, "task_id") or _text(result, "taskId") or tool_use_id


def _task_ids(tasks: object) -> list[str]:
    if not isinstance(tasks, list):
        return []
    return [_text(task, "id") or "unknown" for task in tasks if isinstance(task, dict)]
