"""Claude Code's tools, one row each."""

from typing import NamedTuple

from grokview.store.disk.values import Json, as_str, leaves
from grokview.store.model.entries import ToolKind


class Tool(NamedTuple):
    kind: ToolKind
    verb: str
    subject: tuple[str, ...] = ()  # the arguments that may follow the verb; the first present does


_TOOLS = {
    "Bash": Tool("execute", "Execute", ("command",)),
    "PowerShell": Tool("execute", "Execute", ("command",)),
    "Read": Tool("read", "Read", ("file_path",)),
    "NotebookRead": Tool("read", "Read", ("notebook_path",)),
    "Edit": Tool("edit", "Edit", ("file_path",)),
    "MultiEdit": Tool("edit", "Edit", ("file_path",)),
    "Write": Tool("edit", "Write", ("file_path",)),
    "NotebookEdit": Tool("edit", "Edit", ("notebook_path",)),
    "LS": Tool("other", "List", ("path",)),
    "Grep": Tool("search", "Search", ("pattern",)),
    "Glob": Tool("search", "Find", ("pattern",)),
    "TodoWrite": Tool("think", "Update the todo list"),
    "TaskCreate": Tool("think", "Update the todo list"),
    "TaskUpdate": Tool("think", "Update the todo list"),
    "TaskList": Tool("other", "List the todos"),
    "TaskGet": Tool("other", "Look up todo", ("taskId",)),
    "ToolSearch": Tool("other", "Find tools for", ("query",)),
    "WebSearch": Tool("search", "Search the web for", ("query",)),
    "web_search": Tool("search", "Search the web for", ("query",)),
    "WebFetch": Tool("fetch", "Fetch", ("url",)),
    "web_fetch": Tool("fetch", "Fetch", ("url",)),
    "Agent": Tool("other", "Delegate", ("description", "prompt")),
    "Task": Tool("other", "Delegate", ("description", "prompt")),
    "SendMessage": Tool("other", "Message", ("to", "recipient")),
    "TaskOutput": Tool("other", "Check on", ("task_id",)),
    "BashOutput": Tool("other", "Check on", ("bash_id",)),
    "TaskStop": Tool("other", "Stop", ("task_id", "shell_id")),
    "KillShell": Tool("other", "Stop", ("shell_id",)),
    "Monitor": Tool("other", "Monitor", ("command",)),
    "CronCreate": Tool("other", "Schedule", ("prompt",)),
    "CronDelete": Tool("other", "Unschedule", ("id",)),
    "CronList": Tool("other", "List the scheduled jobs"),
    "Skill": Tool("other", "Load the skill", ("skill", "command")),
    "AskUserQuestion": Tool("other", "Ask", ("question",)),
    "EnterPlanMode": Tool("switch_mode", "Enter plan mode"),
    "ExitPlanMode": Tool("switch_mode", "Present the plan"),
}
_UNKNOWN = Tool("", "")
_SUBJECT_LENGTH = 200  # in the title of an unknown tool's call


def tool_named(name: object) -> Tool:
    """Return a tool's row. That of an unknown tool has no kind and no verb."""
    return _TOOLS.get(as_str(name), _UNKNOWN)


def subject_of(name: str, arguments: Json) -> str:
    """Return what a call is about, such as its command or its file."""
    for wanted in tool_named(name).subject:
        texts = [as_str(value) for key, value in leaves(arguments) if key == wanted]
        if any(texts):
            return ", ".join(texts)
    return ""


def _short_subject(name: str, arguments: Json, cwd: str) -> str:
    subject = subject_of(name, arguments)
    is_file = tool_named(name).kind in ("read", "edit")
    return subject.removeprefix(f"{cwd}/") if is_file and cwd else subject


def in_words(name: str, arguments: Json, cwd: str) -> str:
    """Return a command or a question by itself, and any other call as a verb with its subject."""
    tool = tool_named(name)
    subject = _short_subject(name, arguments, cwd)
    if not subject:
        return tool.verb or name
    is_bare = tool.kind == "execute" or name == "AskUserQuestion"
    return subject if is_bare else f"{tool.verb} {subject}"


def title_of(name: str, arguments: Json, cwd: str) -> str:
    """Return a call's title by the table; failing that, its name and its first text argument."""
    tool = tool_named(name)
    if tool.verb and not tool.subject:
        return tool.verb
    if subject := _short_subject(name, arguments, cwd):
        return f"{tool.verb} `{subject}`"
    first_text = next(filter(None, map(as_str, arguments.values())), "")
    return f"{name} `{first_text[:_SUBJECT_LENGTH]}`" if first_text else name
