"""What a line of a rollout is, whichever release wrote it.

Most things are written twice: as the model's item, and as an event for the user's screen.
"""

import os
import shlex
from typing import Literal, NamedTuple

from grokview.store.disk.values import Json, as_dict, as_dicts, as_list, as_str, parse_leniently
from grokview.store.model.clock import parse_time

Kind = Literal[
    # The model's items.
    "user_message",  # typed or injected
    "instructions",
    "reply",
    "summary",  # a reply that only became a compaction's summary
    "reasoning",
    "call",
    "result",
    "server_call",
    "mail",  # from another agent
    # Events.
    "prompt",
    "shown_reply",
    "command",
    "file_change",
    "image_view",
    "mcp_call",
    "extension",
    "subagent_activity",
    "subagent_call",
    "plan",
    "review_start",
    "error",
    "task_start",
    "task_end",
    "abort",
    "rollback",
    "token_count",
    # The rest.
    "header",
    "settings",
    "mail_notice",
    "compaction",
    "usage",
    "other",
]

RECORD_START = b'{"timestamp":'
MODEL_OUTPUT = frozenset[Kind](("reply", "shown_reply", "reasoning", "call", "server_call"))
RAN = frozenset[Kind](("command", "file_change", "image_view", "mcp_call", "extension"))

_LINES: dict[str, Kind] = {
    "session_meta": "header",
    "turn_context": "settings",
    "inter_agent_communication_metadata": "mail_notice",
    "compacted": "compaction",
    "token_usage_record": "usage",
}
_MODEL_ITEMS: dict[str, Kind] = {
    "reasoning": "reasoning",
    "function_call": "call",
    "custom_tool_call": "call",
    "local_shell_call": "call",
    "tool_search_call": "call",
    "function_call_output": "result",
    "custom_tool_call_output": "result",
    "tool_search_output": "result",
    "web_search_call": "server_call",
    "image_generation_call": "server_call",
    "agent_message": "mail",
}
_ROLES: dict[str, Kind] = {
    "user": "user_message",
    "assistant": "reply",
    "developer": "instructions",
    "system": "instructions",
}
# A capitalised name is that of a completed item, which newer releases write in the event's place.
_EVENTS: dict[str, Kind] = {
    "user_message": "prompt",
    "UserMessage": "prompt",
    "agent_message": "shown_reply",
    "AgentMessage": "shown_reply",
    "exec_command_end": "command",
    "CommandExecution": "command",
    "patch_apply_end": "file_change",
    "FileChange": "file_change",
    "view_image_tool_call": "image_view",
    "ImageView": "image_view",
    "mcp_tool_call_end": "mcp_call",
    "McpToolCall": "mcp_call",
    "Extension": "extension",
    "sub_agent_activity": "subagent_activity",
    "SubAgentActivity": "subagent_activity",
    "CollabAgentToolCall": "subagent_call",
    "Plan": "plan",
    "entered_review_mode": "review_start",
    "EnteredReviewMode": "review_start",
    "error": "error",
    "task_started": "task_start",
    "turn_started": "task_start",
    "task_complete": "task_end",
    "turn_complete": "task_end",
    "turn_aborted": "abort",
    "thread_rolled_back": "rollback",
    "token_count": "token_count",
}
_SHELLS = ("sh", "bash", "zsh", "dash", "fish", "pwsh", "powershell.exe")
_INJECTED_EVENTS = ("user_instructions", "environment_context")  # early kinds of `user_message`


class Item(NamedTuple):
    position: int
    kind: Kind
    body: Json
    line: Json

    @property
    def time_ms(self) -> int:
        seconds = parse_time(self.line.get("timestamp")) or 0
        return round(seconds * 1000)

    @property
    def turn_id(self) -> str:
        """The turn that an event belongs to, which may be long over."""
        return as_str(as_dict(self.line.get("payload")).get("turn_id"))

    @property
    def call_id(self) -> str:
        body = self.body
        return as_str(body.get("call_id") or body.get("id") or body.get("event_id"))


def read_item(position: int, line: Json) -> Item:
    line_type = as_str(line.get("type"))
    body = line.get("payload")
    if not isinstance(body, dict):  # the earliest rollouts have bare items
        return Item(position, _model_kind(line, line), line, line)
    if line_type in ("response_item", ""):
        return Item(position, _model_kind(body, line), body, line)
    if line_type != "event_msg":
        return Item(position, _LINES.get(line_type, "other"), body, line)
    if body.get("type") == "item_completed":
        body = as_dict(body.get("item"))
    elif body.get("kind") in _INJECTED_EVENTS:
        return Item(position, "other", body, line)
    return Item(position, _EVENTS.get(as_str(body.get("type")), "other"), body, line)


def _model_kind(body: Json, line: Json) -> Kind:
    if as_dict(line.get("metadata")).get("compaction_output") is True:
        return "summary"
    if body.get("type") == "message":
        return _ROLES.get(as_str(body.get("role")), "other")
    return _MODEL_ITEMS.get(as_str(body.get("type")), "other")


def is_answer(item: Item) -> bool:
    """Whether it is a reply that may be the last of its turn."""
    return item.kind == "reply" and item.body.get("phase") != "commentary"


def parts_of(content: object) -> list[Json]:
    """Return content as a list of parts, though it may be one part, or plain text."""
    if isinstance(content, str):
        return [{"text": content}]
    return [content] if isinstance(content, dict) else as_dicts(content)


def text_of(content: object, between: str = "\n") -> str:
    texts = [as_str(part.get("text")) for part in parts_of(content)]
    return between.join(filter(None, texts))


def object_in(value: object) -> Json:
    """Return an object that may be stored as JSON text; an empty one if it is neither."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        return parse_leniently(value.encode()) or {}
    return as_dict(value)


def command_line(command: object) -> str:
    """Return a command as one would type it, without the shell that Codex wraps it in."""
    words = [as_str(word) for word in as_list(command)]
    match words:
        case []:
            return as_str(command)
        case [shell, "-lc" | "-c" | "-Command", line] if os.path.basename(shell) in _SHELLS:
            return line
    return shlex.join(words)
