"""Codex's tools as calls: their titles, kinds, outputs and diffs."""

from urllib.parse import unquote

from grokview.store.disk.values import (
    Json,
    as_dict,
    as_dicts,
    as_int,
    as_json_text,
    as_str,
    leaves,
)
from grokview.store.model.entries import Diff, ToolKind
from grokview.store.sources.codex.messages import readable
from grokview.store.sources.codex.patches import (
    absolute,
    changed_files,
    patched_files,
    patched_names,
)
from grokview.store.sources.codex.records import Item, command_line, object_in, text_of
from grokview.store.sources.codex.results import Result
from grokview.store.sources.foreign.entries import ForeignCall

COMMAND_TOOLS = ("exec_command", "shell_command", "shell", "container.exec", "local_shell_call")

# By name: the kind, the verb, and the arguments that may follow the verb.
_TOOLS: dict[str, tuple[ToolKind, str, tuple[str, ...]]] = {
    "view_image": ("read", "View", ("path",)),
    "read_file": ("read", "Read", ("file_path",)),
    "list_dir": ("other", "List", ("dir_path",)),
    "grep_files": ("search", "Search", ("pattern",)),
    "update_plan": ("think", "Update the todo list", ()),
    "write_stdin": ("other", "Check on process", ("session_id",)),
    "wait": ("other", "Wait for", ("cell_id", "ids")),
    "spawn_agent": ("other", "Delegate", ("task_name", "message")),
    "wait_agent": ("other", "Wait for subagents", ()),
    "send_input": ("other", "Message", ("target", "id")),
    "send_message": ("other", "Message", ("target",)),
    "followup_task": ("other", "Message", ("target",)),
    "close_agent": ("other", "Stop", ("target", "id")),
    "interrupt_agent": ("other", "Interrupt", ("target",)),
    "request_user_input": ("other", "Ask", ("question",)),
    "tool_search_call": ("other", "Find tools for", ("query",)),
}
_SUBJECT_LENGTH = 200


def asked_call(item: Item, cwd: str) -> ForeignCall:
    """Return the call that the model made, as yet without a result."""
    body = item.body
    name = as_str(body.get("name") or body.get("type"))
    stored = body.get("arguments") or body.get("action") or body.get("input")
    arguments = object_in(stored) or ({"input": stored} if as_str(stored).strip("{ }") else {})
    if "message" in arguments:
        arguments["message"] = readable(as_str(arguments["message"])) or arguments["message"]
    call = ForeignCall(item.call_id, name, status="in_progress", arguments=arguments)
    namespace = as_str(body.get("namespace"))
    if namespace.startswith("mcp__"):
        call.name = f"{namespace.removesuffix('__')}__{name}"
    describe(call, call.name, arguments, cwd)
    return call


def describe(call: ForeignCall, tool: str, arguments: Json, cwd: str) -> None:
    """Give a call the title, kind and paths of a tool with these arguments."""
    command = command_line(arguments.get("cmd") or arguments.get("command"))
    if tool in COMMAND_TOOLS and command:
        call.kind = "execute"
        call.title = f"Execute `{command}`"
        call.arguments = {**as_dict(call.arguments), "command": command}
    elif tool == "apply_patch":
        names = patched_names(as_str(arguments.get("input")))
        _describe_patch(call, [absolute(name, cwd) for name in names], cwd)
    elif tool in _TOOLS:
        call.kind, verb, keys = _TOOLS[tool]
        subject = _subject(arguments, keys)
        call.title = f"{verb} `{subject[:_SUBJECT_LENGTH]}`" if subject else verb
        if call.kind == "read" and subject:
            call.paths = [absolute(subject, cwd)]
    elif tool.startswith("mcp__"):
        call.kind = "other"
        call.title = f"Call `{tool.removeprefix('mcp__')}`"
    else:
        subject = next(filter(None, map(as_str, arguments.values())), "")
        call.title = f"{tool} `{subject[:_SUBJECT_LENGTH]}`" if subject else tool


def _subject(arguments: Json, keys: tuple[str, ...]) -> str:
    for key in keys:
        values = [str(value) for name, value in leaves(arguments) if name == key]
        if values:
            return ", ".join(values)
    return ""


def _describe_patch(call: ForeignCall, paths: list[str], cwd: str) -> None:
    call.kind = "edit"
    call.paths = list(dict.fromkeys(paths))
    names = ", ".join(path.removeprefix(f"{cwd}/") for path in call.paths)
    call.title = f"Patch `{names}`" if names else "Patch"


def answer(call: ForeignCall, result: Result) -> None:
    """Give a call what the model was told of it."""
    call.output = result.output
    call.was_refused = result.outcome == "refused"
    call.in_background = result.outcome == "running"
    call.exit_code = result.exit_code if call.kind == "execute" or result.exit_code else None
    has_failed = result.outcome in ("failed", "aborted", "refused")
    # A patch that was applied, and a command that ran, always have a header.
    never_ran = result.outcome == "plain" and call.kind == "edit"
    call.status = "failed" if has_failed or never_ran else "completed"


def asked_diffs(call: ForeignCall, result: Result, cwd: str) -> list[Diff]:
    """Return the diffs of a patch that its result says was applied. Old releases log no others."""
    if not result.output.startswith("Success. Updated the following files") or result.exit_code:
        return []
    arguments = as_dict(call.arguments)
    if call.name == "apply_patch":
        return patched_files(as_str(arguments.get("input")), cwd)
    if call.command.startswith(("apply_patch ", "apply_patch<")):
        return patched_files(call.command, absolute(as_str(arguments.get("workdir")), cwd))
    return []


def ran_call(item: Item, cwd: str) -> ForeignCall:
    """Return a call for an event that says what really ran."""
    body = item.body
    status = body.get("status")
    has_failed = status in ("failed", "declined") or body.get("success") is False
    call = ForeignCall(item.call_id, status="failed" if has_failed else "completed")
    call.was_refused = status == "declined"
    match item.kind:
        case "command":
            _fill_command(call, body)
        case "file_change":
            _fill_patch(call, body, cwd)
        case "image_view":
            call.name = "view_image"
            call.arguments = {"path": _local_path(as_str(body.get("path")))}
            describe(call, call.name, call.arguments, cwd)
        case "mcp_call":
            _fill_mcp_call(call, body)
        case _:
            _fill_server_call(call, body)
    return call


def _local_path(address: str) -> str:
    return unquote(address.removeprefix("file://")) if address.startswith("file://") else address


def _fill_command(call: ForeignCall, body: Json) -> None:
    call.name = "exec_command"
    call.arguments = {}
    describe(call, call.name, {"command": body.get("command")}, "")
    streams = as_str(body.get("stdout")) + as_str(body.get("stderr"))
    call.output = as_str(body.get("aggregated_output")) or streams
    call.exit_code = None if call.was_refused else as_int(body.get("exit_code"))
    call.by_user = body.get("source") == "user_shell"
    if call.exit_code:
        call.status = "failed"


def _fill_patch(call: ForeignCall, body: Json, cwd: str) -> None:
    call.name = "apply_patch"
    call.diffs = changed_files(as_dict(body.get("changes")), cwd)
    call.output = as_str(body.get("stdout")) + as_str(body.get("stderr"))
    named = [absolute(name, cwd) for name in as_dict(body.get("changes"))]
    _describe_patch(call, [diff.path for diff in call.diffs] or named, cwd)


def _fill_mcp_call(call: ForeignCall, body: Json) -> None:
    asked = as_dict(body.get("invocation")) or body
    call.name = f"mcp__{as_str(asked.get('server'))}__{as_str(asked.get('tool'))}"
    call.arguments = asked.get("arguments")
    describe(call, call.name, {}, "")
    stored = as_dict(body.get("result"))
    result = as_dict(stored.get("Ok")) or stored
    error = as_str(stored.get("Err") or as_dict(body.get("error")).get("message"))
    structured = result.get("structuredContent")
    call.output = error or text_of(result.get("content"))
    if structured and not call.output:
        call.output = as_json_text(structured)
    if error or result.get("isError") is True:
        call.status = "failed"


def _fill_server_call(call: ForeignCall, body: Json) -> None:
    action = as_dict(body.get("action"))
    call.name = "web_search" if action else as_str(body.get("kind") or body.get("type"))
    call.arguments = action
    call.on_server = True
    if query := _subject(action, ("query", "queries")) or as_str(body.get("query")):
        call.kind = "search"
        call.title = f"Search the web for `{query}`"
    elif address := as_str(action.get("url")):
        call.kind = "fetch"
        call.title = f"Fetch `{address}`"
    elif drawing := as_str(body.get("revised_prompt")):
        call.title = f"Draw `{drawing}`"
    hits = as_dicts(body.get("results") or action.get("sources"))
    call.output = "\n".join(as_str(hit.get("url")) for hit in hits)
