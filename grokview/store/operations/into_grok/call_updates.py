"""How a call looks in the log, so that grok's own screen shows it as it would one of its own."""

import re
from typing import NamedTuple

from grokview.store.disk.values import Json, as_dicts, as_str
from grokview.store.model.entries import Diff
from grokview.store.operations.into_grok.calls import MappedCall, has_failed, lines_read, result_of
from grokview.store.sources.foreign.entries import ForeignCall
from grokview.store.sources.foreign.picture import Picture
from grokview.store.sources.grok.tools.table import title_of, tool_named

_MATCH = re.compile(r"(.+?):(\d{1,9}):(.*)")


class Output(NamedTuple):
    """What a command printed."""

    text: str  # or its beginning
    file: str = ""  # set if it is cut, to the file that has all of it
    size: int = 0  # of that file


def call_updates(
    mapped: MappedCall, call: ForeignCall, pictures: list[Picture], output: Output, cwd: str
) -> list[Json]:
    """Return the update that declares a call, the one that ends it, and any todo list."""
    tool = tool_named(mapped.name)
    title = mapped.title or tool.title(mapped.arguments) or call.title
    declaration = {
        "sessionUpdate": "tool_call",
        "toolCallId": mapped.id,
        "title": mapped.name,
        "rawInput": mapped.arguments,
    }
    ending: Json = {
        "sessionUpdate": "tool_call_update",
        "toolCallId": mapped.id,
        "title": title or title_of(mapped.name, mapped.arguments),
        "status": "failed" if has_failed(call) else "completed",
        "content": [_text_block(mapped.result), *map(_image_block, pictures)],
        "rawOutput": {"type": "Text", "text": mapped.result},
    }
    if path := tool.path_in(mapped.arguments):
        ending |= {"kind": tool.kind, "locations": [{"path": path}]}
    if mapped.name == "run_terminal_command":
        return [declaration, ending | _command(mapped, call, output, cwd)]
    if has_failed(call):
        return [declaration, ending]
    if mapped.name == "todo_write":
        todos = todo_state(mapped)
        plan = {"sessionUpdate": "plan", "entries": list(map(_plan_entry, todos.values()))}
        return [declaration, ending | _todos(mapped, todos), plan]
    if mapped.diff:
        ending |= _edit(mapped, mapped.diff)
    elif mapped.name == "read_file":
        ending |= _read(mapped, call, pictures)
    elif mapped.name == "grep":
        ending |= _search(mapped)
    return [declaration, ending]


def _text_block(text: str) -> Json:
    return {"type": "content", "content": {"type": "text", "text": text}}


def _image_block(picture: Picture) -> Json:
    return {"type": "content", "content": image_content(picture)}


def image_content(picture: Picture) -> Json:
    return {"type": "image", "data": picture.data, "mimeType": picture.media_type}


def _command(mapped: MappedCall, call: ForeignCall, output: Output, cwd: str) -> Json:
    fields: Json = {"kind": "execute", "rawInput": {"variant": "Bash", **mapped.arguments}}
    if has_failed(call):
        return fields
    raw = {
        "type": "Bash",
        "output": list(output.text.encode(errors="replace")),
        "output_for_prompt": mapped.result,
        "exit_code": call.exit_code or 0,
        "command": call.command,
        "truncated": bool(output.file),
        "signal": None,
        "timed_out": False,
        "description": mapped.arguments["description"],
        "current_dir": cwd,
        "output_file": output.file,
        "total_bytes": output.size or len(output.text),
    }
    return fields | {"content": [_text_block(output.text)], "rawOutput": raw}


def _edit(mapped: MappedCall, diff: Diff) -> Json:
    variant = "Write" if mapped.name == "write" else "SearchReplace"
    return {"content": [_diff_block(diff)], "rawInput": {"variant": variant, **mapped.arguments}}


def _diff_block(diff: Diff) -> Json:
    block: Json = {"type": "diff", "path": diff.path, "oldText": diff.old, "newText": diff.new}
    details = [
        {
            "old_string": diff.old,
            "old_line": placement.line,
            "new_string": diff.new,
            "new_line": placement.line,
            "context_before": placement.context_before,
            "context_after": placement.context_after,
            "line_prefix": placement.prefix,
        }
        for placement in diff.placements
    ]
    return block | {"_meta": {"details": details}} if details else block


def _read(mapped: MappedCall, call: ForeignCall, pictures: list[Picture]) -> Json:
    if pictures:
        image = {"data": pictures[0].data, "mime_type": pictures[0].media_type}
        return {"rawOutput": {"type": "ReadFile", "ImageContent": image}}
    lines = lines_read(result_of(call))
    if not lines:
        return {}
    first_number, _ = lines[0]
    last_number, _ = lines[-1]
    file = {
        "content": mapped.result,
        "absolute_path": mapped.arguments["target_file"],
        "offset": first_number - 1 or None,  # the lines that are passed over
        "raw_output": "\n".join(text for _, text in lines),
        "total_lines": last_number,
    }
    return {"rawOutput": {"type": "ReadFile", "FileContent": file}}


def _search(mapped: MappedCall) -> Json:
    """Without matches that it can list, grok would say of a search that it found none."""
    by_path: dict[str, list[Json]] = {}
    for match in filter(None, map(_MATCH.fullmatch, mapped.result.splitlines())):
        path, number, text = match.groups()
        by_path.setdefault(path, []).append({"line_number": int(number), "content": text})
    if not by_path:
        return {}
    raw = {
        "type": "GrepSearch",
        "stdout": list(mapped.result.encode(errors="replace")),
        "stderr": [],
        "exit_code": 0,
        "match_count": sum(map(len, by_path.values())),
        "file_matches": [{"path": path, "matches": found} for path, found in by_path.items()],
    }
    return {
        "kind": "search",
        "title": as_str(mapped.arguments.get("pattern")),
        "rawInput": {"variant": "Grep", **mapped.arguments},
        "rawOutput": raw,
    }


def todo_state(mapped: MappedCall) -> dict[str, Json]:
    return {
        todo["id"]: {"content": todo["content"], "priority": "medium", "status": todo["status"]}
        for todo in as_dicts(mapped.arguments.get("todos"))
    }


def _plan_entry(todo: Json) -> Json:
    if todo["status"] == "cancelled":  # the protocol has no such status
        return todo | {"status": "completed", "_meta": {"cancelled": True}}
    return todo


def _todos(mapped: MappedCall, todos: dict[str, Json]) -> Json:
    updated = {
        "summary_for_prompt": mapped.result,
        "todos": list(todos.values()),
        "state": {"todos": todos},
    }
    return {
        "kind": "think",
        "title": "Updating plan",
        "rawInput": {"variant": "TodoWrite", **mapped.arguments},
        "rawOutput": {"type": "Todo", "TodosUpdated": updated},
    }
