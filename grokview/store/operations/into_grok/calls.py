"""Another tool's calls as calls of grok's own tools, as far as it has their like."""

import re
from dataclasses import dataclass

from grokview.store.disk.values import Json, as_dict, as_dicts, as_int, as_str
from grokview.store.model.entries import FINISHED, Diff
from grokview.store.sources.foreign.entries import ForeignCall, Todo

# Of the tools that grok always has, those that calls are mapped to; with what each must be given.
_REQUIRED_ARGUMENTS = {
    "run_terminal_command": ("command", "description"),
    "read_file": ("target_file",),
    "search_replace": ("file_path", "old_string", "new_string"),
    "write": ("file_path", "content"),
    "grep": ("pattern",),
    "web_search": ("query",),
    "todo_write": ("todos",),
    "spawn_subagent": ("prompt", "description"),
}
_GREP_ARGUMENTS = (
    *("pattern", "path", "glob", "type", "multiline", "head_limit"),
    *("-i", "-A", "-B", "-C"),
)
_TODO_STATUSES = ("pending", "in_progress", "completed", "cancelled")
_NUMBERED_LINE = re.compile(r" *(\d{1,9})[\t→](.*)", re.DOTALL)
_REMINDER_OPENING = "<system-reminder>"
_REMINDER_CLOSING = "</system-reminder>"
_LONGEST_NAME = 64
_LONGEST_WHOLE_OUTPUT = 30_000
_NEVER_ENDED = "The call was interrupted, and has no result."
_NOT_RECORDED = "(no output was recorded)"
_PART_OF_A_CHANGE = "Done."
_DELEGATED = "The subagent went to work in the background."

DELEGATING_TOOLS = ("Agent", "Task", "spawn_agent")


@dataclass
class MappedCall:
    name: str
    arguments: Json
    result: str  # as the model gets it
    diff: Diff | None = None  # to show. grok shows no more than one
    title: str = ""  # if its tool's would say too little
    id: str = ""


def mapped_calls(call: ForeignCall) -> list[MappedCall]:
    """Return the calls that stand for one. A patch takes one for each hunk."""
    arguments = _as_object(call.arguments)
    result = result_of(call)
    if call.kind == "execute" and call.command:
        return [_command(call, arguments, result)]
    if call.kind == "read" and call.paths:
        return [_read(call.paths[0], arguments, result)]
    edits = _edits(call, arguments, result)
    if not has_failed(call):
        for edit in edits[1:]:  # the one result names every file
            edit.result = _PART_OF_A_CHANGE
    return edits or [MappedCall(*_name_and_arguments(call, arguments), result)]


def as_declared(name: str, arguments: Json) -> tuple[str, Json]:
    """Return a call that names a tool of grok's. Any other goes the way of its MCP tools.

    A model imitates its history, and would else call tools that it does not have.
    """
    if name in _REQUIRED_ARGUMENTS and all(key in arguments for key in _REQUIRED_ARGUMENTS[name]):
        return name, arguments
    return "use_tool", {"tool_name": name, "tool_input": arguments}


def delegation(call: ForeignCall, report: str) -> MappedCall:
    """`report` is empty unless the subagent ended within the call's turn."""
    arguments = _as_object(call.arguments)
    task = as_str(arguments.get("prompt") or arguments.get("message"))
    description = as_str(arguments.get("description") or arguments.get("task_name"))
    receipt = result_of(call)
    result = receipt if has_failed(call) else report or _DELEGATED
    if receipt.startswith("{") and receipt != result:  # later calls use the name that it gives
        result += f"\n\n{receipt}"
    title = f"Agent: {description or task}"  # grok hides a call that is titled as its own are
    asked = {"prompt": task, "description": description}
    return MappedCall("spawn_subagent", asked, result, title=title)


def todo_update(todos: list[Todo], result: str) -> MappedCall:
    listed = [
        {
            "id": todo.id or str(number),
            "content": todo.content,
            "status": todo.status if todo.status in _TODO_STATUSES else "pending",
        }
        for number, todo in enumerate(todos, start=1)
    ]
    return MappedCall("todo_write", {"merge": False, "todos": listed}, result)


def has_failed(call: ForeignCall) -> bool:
    """As in grok, a command that ends with an exit code has not failed, whatever the code."""
    return call.status != "completed" and call.exit_code is None


def result_of(call: ForeignCall) -> str:
    text = without_reminders(call.told or call.output)
    if text.strip():
        return text
    if call.pictures:
        return "[image]"
    return _NOT_RECORDED if call.status in FINISHED else _NEVER_ENDED


def without_reminders(text: str) -> str:
    """Return a text without the instructions that the other tool has put after it."""
    while text.rstrip().endswith(_REMINDER_CLOSING) and _REMINDER_OPENING in text:
        text, _, _ = text.rpartition(_REMINDER_OPENING)
        text = text.rstrip("\n")
    return text


def lines_read(result: str) -> list[tuple[int, str]]:
    """Return the numbered lines with which the result of a read begins."""
    lines = []
    for line in result.split("\n"):
        match = _NUMBERED_LINE.fullmatch(line)
        if match is None:
            break
        lines.append((int(match[1]), match[2]))
    return lines


def _renumbered(result: str) -> str:
    """grok numbers the first line and every tenth."""
    lines = result.split("\n")
    for place, (number, text) in enumerate(lines_read(result)):
        lines[place] = f"{number}→{text}" if place == 0 or number % 10 == 0 else text
    return "\n".join(lines)


def _as_object(arguments: object) -> Json:
    """grok sends any other arguments as an empty object."""
    if arguments is None:
        return {}
    return arguments if isinstance(arguments, dict) else {"input": arguments}


def _command(call: ForeignCall, arguments: Json, result: str) -> MappedCall:
    if call.exit_code is not None and not call.in_background:
        # What the model was told has the other tool's own heading, and may lack the end.
        is_cut = call.saved or len(call.output) > _LONGEST_WHOLE_OUTPUT
        result = f"exit: {call.exit_code}\n{result if is_cut else without_reminders(call.output)}"
    description = as_str(arguments.get("description"))
    named = {"command": call.command, "description": description}
    return MappedCall("run_terminal_command", named, result)


def _read(path: str, arguments: Json, result: str) -> MappedCall:
    asked: Json = {"target_file": path}
    asked |= {name: arguments[name] for name in ("offset", "limit") if as_int(arguments.get(name))}
    if pages := as_str(arguments.get("pages")):
        asked["pages"] = pages
    return MappedCall("read_file", asked, _renumbered(result))


def _edits(call: ForeignCall, arguments: Json, result: str) -> list[MappedCall]:
    path = as_str(arguments.get("file_path"))
    if call.kind == "edit" and path:
        if "content" in arguments:
            content = as_str(arguments["content"])
            diff = next((one for one in call.diffs if one.whole_file), Diff(path, "", content))
            return [MappedCall("write", {"file_path": path, "content": content}, result, diff)]
        edits = [arguments] if "old_string" in arguments else as_dicts(arguments.get("edits"))
        if edits:
            shown = call.diffs[0] if len(edits) == len(call.diffs) == 1 else None
            return [_replacement_asked(path, edit, shown, result) for edit in edits]
    return [mapped for diff in call.diffs for mapped in _of_diff(diff, call.output or result)]


def _replacement_asked(path: str, edit: Json, shown: Diff | None, result: str) -> MappedCall:
    asked = Diff(path, as_str(edit.get("old_string")), as_str(edit.get("new_string")))
    mapped = _replacement(asked, result)
    mapped.diff = shown or asked
    if edit.get("replace_all") is True:
        mapped.arguments["replace_all"] = True
    return mapped


def _replacement(diff: Diff, result: str) -> MappedCall:
    arguments = {"file_path": diff.path, "old_string": diff.old, "new_string": diff.new}
    return MappedCall("search_replace", arguments, result, diff)


def _of_diff(diff: Diff, result: str) -> list[MappedCall]:
    if diff.deletes:
        return [_patch(f"*** Delete File: {diff.path}", f"Delete `{diff.path}`", result)]
    if diff.creates:
        return [MappedCall("write", {"file_path": diff.path, "content": diff.new}, result, diff)]
    calls = []
    if diff.moved_from:
        move = f"*** Update File: {diff.moved_from}\n*** Move to: {diff.path}"
        calls.append(_patch(move, f"Move `{diff.moved_from}` to `{diff.path}`", result))
    if diff.old != diff.new:
        calls.append(_replacement(diff, result))
    return calls


def _patch(lines: str, title: str, result: str) -> MappedCall:
    """grok's usual tools neither delete nor move, but its screen knows this one."""
    patch = f"*** Begin Patch\n{lines}\n*** End Patch"
    return MappedCall("apply_patch", {"patch": patch}, result, title=title)


def _name_and_arguments(call: ForeignCall, arguments: Json) -> tuple[str, Json]:
    action = as_dict(arguments.get("action")) or arguments
    match call.name:
        case "Grep":
            return "grep", {name: arguments[name] for name in _GREP_ARGUMENTS if name in arguments}
        case "WebSearch" | "web_search" | "web_search_call" if "query" in action:
            return "web_search", {"query": action["query"]}
        case "WebFetch":
            return "web_fetch", {"url": arguments.get("url")}
        case "apply_patch" if "input" in arguments:
            return call.name, {"patch": arguments["input"]}
    return re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:_LONGEST_NAME] or "tool", arguments
