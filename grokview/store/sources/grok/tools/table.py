"""grok's tools, one row each. Titles, kinds, results, edits and the writer all read this table."""

from grokview.store.disk.values import as_dict, as_str
from grokview.store.sources.grok.tools import wordings
from grokview.store.sources.grok.tools.description import Editing, Result, Tool, Wording
from grokview.store.sources.grok.tools.wordings import stored_at

# The results that several tools give.
_COMMAND = (
    Result("Bash", stored_at("output_for_prompt")),
    Result("BackgroundTaskStarted", wordings.background_task),
)
_FILE = (Result("ReadFile", wordings.file_read),)
_EDIT = (
    Result(
        "SearchReplace", stored_at("EditsApplied.tool_output_for_prompt", "NoMatchesFound.message")
    ),
)
_MATCHES = (Result("GrepSearch", wordings.matches),)
_TODOS = (Result("Todo", stored_at("TodosUpdated.summary_for_prompt")),)
_MCP = (Result("MCP", wordings.mcp_answer),)
_WEB = (Result("WebSearch", wordings.web_results),)
_TASKS = (Result("TaskOutput", wordings.task_output),)
_ANSWER = (Result("AskUserQuestion", stored_at("UserAnswered.message")),)

_MCP_SUBJECT = ("tool_name", "file")
_PATCHED_FILE = r"(?m)^\*\*\* (?:Add|Update|Delete) File: (.+)"

# fmt: off
TOOLS = {
    # The default toolset. codex has some of these names, with other arguments.
    "run_terminal_command": Tool("execute", "Execute", ("command",), _COMMAND),
    "read_file": Tool("read", "Read", ("target_file", "file_path"), _FILE),
    "search_replace": Tool("edit", "Edit", ("file_path",), _EDIT, Editing(evens_line_ends=True)),
    "write": Tool("edit", "Write", ("file_path", "filePath"), _EDIT,
        Editing(logs_whole_file=True, blank_old_text=None)),
    "list_dir": Tool("other", "List", ("target_directory", "dir_path"),
        (Result("ListDir", stored_at("Content.content")),)),
    "grep": Tool("search", "Search", ("pattern",), _MATCHES),
    "todo_write": Tool("think", "Update the todo list", (), _TODOS),
    "search_tool": Tool("other", "Find tools for", ("query",),
        (Result("SearchTool", stored_at("content")),)),
    "use_tool": Tool("other", "Call", _MCP_SUBJECT, _MCP),
    "web_search": Tool("search", "Search the web for", ("query",), _WEB),
    "web_fetch": Tool("fetch", "Fetch", ("url",)),
    "get_command_or_subagent_output": Tool("other", "Check on", ("task_ids", "task_id"), _TASKS),
    "wait_commands_or_subagents": Tool("other", "Wait for", ("task_ids",), _TASKS),
    "kill_command_or_subagent": Tool("other", "Stop", ("task_id",),
        (Result("KillTask", wordings.killed_task),)),
    "spawn_subagent": Tool("other", "Delegate", ("description", "prompt"),
        (Result("SubagentCompleted", wordings.subagent_answer),)),
    "scheduler_create": Tool("other", "Schedule", ("prompt", "task_id"),
        (Result("SchedulerCreate", wordings.scheduled_job),)),
    "scheduler_delete": Tool("other", "Unschedule", ("id",),
        (Result("SchedulerDelete", stored_at("message")),)),
    "scheduler_list": Tool("other", "List the scheduled jobs", (),
        (Result("SchedulerList", wordings.scheduled_jobs),)),
    "monitor": Tool("other", "Monitor", ("command",),
        (Result("Monitor", wordings.started_monitor),)),
    "workflow": Tool("other", "Run a workflow", (), (Result("Workflow", stored_at("message")),)),
    "enter_plan_mode": Tool("switch_mode", "Enter plan mode", (),
        (Result("EnterPlanMode", wordings.entered_plan_mode),)),
    "exit_plan_mode": Tool("switch_mode", "Present the plan", (),
        (Result("ExitPlanMode", wordings.left_plan_mode),), need="plan"),
    "ask_user_question": Tool("other", "Ask", ("questions",), _ANSWER, need="question"),
    "memory_search": Tool("other", "Search memory for", ("query",)),
    "memory_get": Tool("read", "Recall", ("path",)),
    "image_gen": Tool("other", "Draw", ("prompt",)),
    "image_edit": Tool("other", "Redraw", ("prompt",)),
    "image_to_video": Tool("other", "Animate", ("prompt", "image")),
    "reference_to_video": Tool("other", "Make a video of", ("prompt",)),
    "send_feedback": Tool("other", "Draft feedback", ("title",)),
    # hashline
    "hashline_read": Tool("read", "Read", ("target_file",), _FILE),
    "hashline_grep": Tool("search", "Search", ("pattern",), _MATCHES),
    "hashline_edit": Tool("edit", "Edit", ("file_path",), _EDIT,
        Editing(logs_whole_file=True, blank_old_text="or_empty", takes_snapshots=False)),
    # codex
    "apply_patch": Tool("edit", "Patch", ("patch",),
        (Result("ApplyPatch", stored_at("Success.tool_output_for_prompt")),),
        Editing(logs_whole_file=True, blank_old_text="unless_known", adds_over_files=True),
        subject_pattern=_PATCHED_FILE),
    "grep_files": Tool("search", "Search", ("pattern",),
        (Result("CodexGrepFiles", stored_at("Matches.content")),)),
    # opencode
    "bash": Tool("execute", "Execute", ("command",), _COMMAND),
    "read": Tool("read", "Read", ("filePath",), _FILE),
    "edit": Tool("edit", "Edit", ("filePath",), _EDIT, Editing(blank_old_text="or_empty")),
    "glob": Tool("search", "Find", ("pattern",)),
    "todowrite": Tool("think", "Update the todo list", (), _TODOS),
    "skill": Tool("other", "Load the skill", ("name",),
        (Result("Skill", stored_at("skill_message", "tool_result")),)),
    # concise
    "run_terminal_cmd": Tool("execute", "Execute", ("command",), _COMMAND),
    # cursor
    "Shell": Tool("execute", "Execute", ("command",), _COMMAND),
    "AwaitShell": Tool("other", "Wait for shell", ("shell_id",), _TASKS),
    "Read": Tool("read", "Read", ("path",), _FILE),
    "StrReplace": Tool("edit", "Edit", ("path",), _EDIT),
    "Write": Tool("edit", "Write", ("path",), _EDIT,
        Editing(logs_whole_file=True, blank_old_text="or_empty")),
    "Delete": Tool("delete", "Delete", ("path",), (), Editing(silent_action="delete")),
    "EditNotebook": Tool("edit", "Edit", ("target_notebook",), (),
        Editing(silent_action="unknown")),
    "Grep": Tool("search", "Search", ("pattern",), _MATCHES),
    "Glob": Tool("search", "Find", ("glob_pattern",), _MATCHES),
    "Task": Tool("other", "Delegate", ("description", "prompt")),
    "TodoWrite": Tool("think", "Update the todo list", (), _TODOS),
    "WebSearch": Tool("search", "Search the web for", ("search_term",), _WEB),
    "SwitchMode": Tool("switch_mode", "Switch mode to", ("target_mode_id",)),
    "AskQuestion": Tool("other", "Ask", ("title", "questions"), _ANSWER, need="question"),
    "CallMcpTool": Tool("other", "Call", ("toolName", *_MCP_SUBJECT), _MCP),
    "ListMcpResources": Tool("other", "List MCP resources"),
    "FetchMcpResource": Tool("fetch", "Fetch", ("uri",)),
    "GenerateImage": Tool("other", "Draw", ("description",)),
}
# fmt: on

_UNKNOWN = Tool("", "")
_SUBJECT_LENGTH = 200  # in the title of an unknown tool's call

# By type, not by tool, because a result can be read without the line that names its tool.
WORDINGS: dict[str, Wording] = {
    "Text": stored_at("text"),
    **{result.type: result.wording for tool in TOOLS.values() for result in tool.results},
}


def tool_named(name: str) -> Tool:
    """Return a tool's row. That of an unknown tool has no kind and no verb."""
    return TOOLS.get(name, _UNKNOWN)


def title_of(name: str, arguments: object) -> str:
    """Return a call's title by the table; failing that, its name and its first text argument."""
    title = tool_named(name).title(arguments)
    if title:
        return title
    subject = next(filter(None, map(as_str, as_dict(arguments).values())), "")
    return f"{name} `{subject[:_SUBJECT_LENGTH]}`" if subject else name
