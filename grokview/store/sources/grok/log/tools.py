"""Builds one tool call from the lines that patch it."""

import re
from typing import get_args

from grokview.store.disk.values import Json, as_dict, as_dicts, as_int, as_str
from grokview.store.model.entries import FINISHED, Diff, Placement, ToolKind, ToolStatus
from grokview.store.sources.grok.entries import GrokCall
from grokview.store.sources.grok.log.results import exact_result, readable, text_held
from grokview.store.sources.grok.saved_output import SavedOutput
from grokview.store.sources.grok.tools.description import Ending
from grokview.store.sources.grok.tools.table import title_of, tool_named
from grokview.store.sources.grok.tools.wordings import text_of_bytes

_KINDS: dict[str, ToolKind] = {kind: kind for kind in get_args(ToolKind)}
_STATUSES: dict[str, ToolStatus] = {status: status for status in get_args(ToolStatus)}
_ITEM_BOOKKEEPING = ("id", "call_id", "status", "name", "input")
_EMPTY_TITLES = ("", "Tool call", "Dynamic tool call")
_REFUSAL = "User rejected the execution"
_MCP_FILE = r"(/sessions/[^/\s]+/[^/\s]+/mcp/[^/]+?\.(?:txt|json))\b"
_MCP_REMARK_LENGTH = 3000  # at the end of a result that grok cut


def patch_call(call: GrokCall, update: Json) -> None:
    """Apply a `tool_call` or a `tool_call_update` to a call."""
    if update.get("sessionUpdate") == "tool_call":
        _declare(call, update)
    elif call.arguments is None:
        call.arguments = update.get("rawInput")
    if "title" in update:
        _patch_title(call, as_str(update["title"]))
    if "kind" in update and not tool_named(call.name).kind and (kind := as_str(update["kind"])):
        call.kind = _KINDS.get(kind, "other")
    if "status" in update and (status := as_str(update["status"])):
        call.status = _STATUSES.get(status, "in_progress")
    if "locations" in update:
        _patch_paths(call, as_dicts(update["locations"]))
    if not call.status and "content" not in update and "rawOutput" not in update:
        return
    blocks = as_dicts(update.get("content"))
    diffs = [_diff(block, call) for block in blocks if block.get("type") == "diff"]
    if diffs:
        call.diffs = _patched_files(as_dict(update.get("rawOutput"))) or diffs
    # Until a call has a status, its content is a description of it, not output.
    if call.status or "rawOutput" in update:
        _patch_output(call, blocks, update.get("rawOutput"))


def _declare(call: GrokCall, update: Json) -> None:
    notes = as_dict(update.get("_meta"))
    call.name = as_str(as_dict(notes.get("x.ai/tool")).get("name")) or as_str(update.get("title"))
    call.arguments = update.get("rawInput")
    call.by_user = notes.get("bash_mode") is True
    call.on_server = notes.get("backend") is True
    tool = tool_named(call.name)
    call.kind = tool.kind or call.kind
    if tool.kind == "read" and (path := tool.path_in(call.arguments)):
        call.paths = [path]
    if call.kind == "execute":  # if it is cancelled, only this file has what it printed
        call.saved = SavedOutput(f"terminal/{call.id}.log", "execute")


def _patch_title(call: GrokCall, logged: str) -> None:
    """Take the table's title if it has one, and otherwise grok's if that says anything."""
    if call.on_server:
        call.title = logged or call.title
    elif title := tool_named(call.name).title(call.arguments):
        call.title = title
    elif logged not in (*_EMPTY_TITLES, call.name):
        call.title = logged
    elif not call.title:
        call.title = title_of(call.name, call.arguments)


def _patch_paths(call: GrokCall, locations: list[Json]) -> None:
    if not locations:
        return
    call.paths = []
    for location in locations:
        path = as_str(location.get("path"))
        if path:
            call.paths.append(path)


def _patch_output(call: GrokCall, blocks: list[Json], raw_output: object) -> None:
    """Set what is shown of a call and, once it has finished, what the model got."""
    parts = [as_dict(block.get("content")) for block in blocks]
    shown = "\n".join(filter(None, map(_text_of_part, parts)))
    if not shown and raw_output is None:
        if call.result is not None:
            return
        if not blocks:  # only a status, so the output so far is all there is
            if call.status in FINISHED:
                call.result = call.output
            return
    raw = as_dict(raw_output)
    if call.on_server:
        _patch_server_output(call, raw)
        return
    ending = Ending(raw, shown or as_str(raw_output), as_dict(call.arguments))
    exact = exact_result(ending, has_failed=call.status == "failed")
    if raw.get("type") == "Bash":
        call.exit_code = as_int(raw.get("exit_code"))
        call.output = shown or text_of_bytes(raw.get("output")) or call.output
        command = as_str(raw.get("command"))
        if command and command != call.command:  # a hook has rewritten it
            call.title = tool_named(call.name).title({"command": command}) or call.title
    elif raw.get("type") == "BackgroundTaskStarted":
        call.output = shown or as_str(raw.get("summary"))
    else:
        call.output = readable(text_held(raw_output, shown) if exact is None else exact, raw)
    _patch_saved(call, raw)
    # The command says more than the id that the call asked for.
    if "Result" in raw and (command := as_str(as_dict(raw["Result"]).get("command"))):
        call.title = tool_named(call.name).title({"task_ids": command}) or call.title
    if call.status in FINISHED:
        call.result = (shown or call.output) if exact is None else exact
        call.was_refused = call.status == "failed" and not raw and shown.startswith(_REFUSAL)
        call.result_is_exact = exact is not None
        call.result_images = [image_part(part) for part in parts if part.get("type") == "image"]


def _text_of_part(part: Json) -> str:
    if part.get("type") in ("text", "image"):
        return as_str(part.get("text"))
    return text_held(part)


def _patch_saved(call: GrokCall, raw: Json) -> None:
    """Note the file that has the rest of a call's output, if there is one."""
    path = as_str(raw.get("output_file"))
    match raw.get("type"):
        case "Bash" if raw.get("truncated"):
            call.saved = SavedOutput(path, "execute", size=as_int(raw.get("total_bytes")) or 0)
        case "Bash":
            call.saved = None
        case "BackgroundTaskStarted":
            call.in_background = True
            call.saved = SavedOutput(path, "execute", follows_result=True)
        case "Monitor":
            call.in_background = True
            call.saved = SavedOutput(
                f"terminal/monitor-{call.id}.log", "other", follows_result=True
            )
        case "MCP":
            paths = re.findall(_MCP_FILE, call.output[-_MCP_REMARK_LENGTH:])
            call.saved = SavedOutput(paths[-1], "other") if paths else None
        case _ if call.saved and call.status in FINISHED:  # the result only says why it failed
            call.saved = call.saved._replace(follows_result=True)


def _patch_server_output(call: GrokCall, raw: Json) -> None:
    call.server_item = raw
    action = as_dict(raw.get("action"))
    subject = as_str(action.get("query") or action.get("url") or raw.get("input"))
    if subject not in call.title:
        call.title = f"{call.title} {subject}"
    call.output = "\n".join(as_str(hit.get("url")) for hit in as_dicts(action.get("sources")))
    if not action:  # a kind of server tool that we do not know
        said = {name: value for name, value in raw.items() if name not in _ITEM_BOOKKEEPING}
        call.output = text_held(said)


def image_part(block: Json) -> Json:
    """Return a log's image block as a chat item holds it."""
    if block.get("data"):
        url = f"data:{as_str(block.get('mimeType'))};base64,{as_str(block.get('data'))}"
    else:
        url = as_str(block.get("uri"))
    return {"type": "image", "url": url}


def _diff(block: Json, call: GrokCall) -> Diff:
    notes = as_dict(block.get("_meta"))
    placements = tuple(
        Placement(
            line=as_int(detail.get("new_line")) or 1,
            prefix=as_str(detail.get("line_prefix")),
            context_before=as_str(detail.get("context_before")),
            context_after=as_str(detail.get("context_after")),
        )
        for detail in as_dicts(notes.get("details"))
    )
    whole_file = notes.get("wholeFile") is True
    return Diff(
        path=as_str(block.get("path")),
        old=as_str(block.get("oldText")),
        new=as_str(block.get("newText")),
        placements=placements,
        whole_file=whole_file,
        creates=whole_file and block.get("oldText") is None,
        deletes=whole_file and notes.get("deletes") is True,
        has_all_lines=tool_named(call.name).editing.logs_whole_file or not block.get("oldText"),
    )


def _patched_files(raw: Json) -> list[Diff]:
    """Return the diffs in the output of `apply_patch`. Only these tell of deletions and moves."""
    if raw.get("type") != "ApplyPatch":
        return []
    diffs = []
    for file in as_dicts(as_dict(raw.get("Success")).get("files")):
        path = as_str(file.get("path"))
        moved_to = as_str(file.get("move_to"))
        diff = Diff(
            moved_to or path,
            old=as_str(file.get("old_text")),
            new=as_str(file.get("new_text")),
            whole_file=True,
            creates=file.get("action") == "added",
            deletes=file.get("action") == "deleted",
            moved_from=path if moved_to and moved_to != path else "",
        )
        diffs.append(diff)
    return diffs
