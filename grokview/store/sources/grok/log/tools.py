"""Builds one tool call from the lines that patch it."""

from typing import get_args

from grokview.store.disk.values import Json, as_dict, as_dicts, as_int, as_str
from grokview.store.model.entries import Diff, Placement, ToolKind, ToolStatus
from grokview.store.sources.grok.entries import GrokCall
from grokview.store.sources.grok.log.results import model_result, text_of_bytes

FINISHED: tuple[ToolStatus, ...] = ("completed", "failed")
_KINDS: dict[str, ToolKind] = {kind: kind for kind in get_args(ToolKind)}
_STATUSES: dict[str, ToolStatus] = {status: status for status in get_args(ToolStatus)}


def patch_call(call: GrokCall, update: Json) -> None:
    """Apply a `tool_call` or a `tool_call_update` to a call."""
    title = as_str(update.get("title"))
    if update.get("sessionUpdate") == "tool_call":
        notes = as_dict(update.get("_meta"))
        call.name = as_str(as_dict(notes.get("x.ai/tool")).get("name")) or title
        call.arguments = update.get("rawInput")
        call.by_user = notes.get("bash_mode") is True
        call.on_server = notes.get("backend") is True
    elif call.arguments is None:
        call.arguments = update.get("rawInput")
    call.title = title or call.title
    kind = as_str(update.get("kind"))
    if kind:
        call.kind = _KINDS.get(kind, "other")
    status = as_str(update.get("status"))
    if status:
        call.status = _STATUSES.get(status, "in_progress")
    if "locations" in update:
        _patch_paths(call, as_dicts(update["locations"]))
    if not call.status and "content" not in update and "rawOutput" not in update:
        return
    blocks = as_dicts(update.get("content"))
    diffs = [_diff(block) for block in blocks if block.get("type") == "diff"]
    if diffs:
        call.diffs = _patched_files(as_dict(update.get("rawOutput"))) or diffs
    # Until a call has a status, its content is a description of it, not output.
    if call.status or "rawOutput" in update:
        _patch_output(call, blocks, update.get("rawOutput"))


def _patch_paths(call: GrokCall, locations: list[Json]) -> None:
    if not locations:
        return
    call.paths = []
    for location in locations:
        path = as_str(location.get("path"))
        if path:
            call.paths.append(path)


def _patch_output(call: GrokCall, blocks: list[Json], raw_output: object) -> None:
    """Set what the user saw of a call and, once it has finished, what the model got."""
    parts = [as_dict(block.get("content")) for block in blocks]
    shown = "\n".join(as_str(part.get("text")) for part in parts if part.get("text"))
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
    result, is_exact = model_result(call, raw, shown or as_str(raw_output))
    output_type = raw.get("type")
    if output_type == "Bash":
        call.exit_code = as_int(raw.get("exit_code"))
        call.output = shown or text_of_bytes(raw.get("output")) or call.output
    elif output_type == "GrepSearch":
        call.output = result
    else:
        call.output = shown or result
    if call.status in FINISHED:
        call.result = result
        call.result_is_exact = is_exact
        call.result_images = [image_part(part) for part in parts if part.get("type") == "image"]


def _patch_server_output(call: GrokCall, raw: Json) -> None:
    call.server_item = raw
    action = as_dict(raw.get("action"))
    subject = as_str(action.get("query") or action.get("url") or raw.get("input"))
    if subject not in call.title:
        call.title = f"{call.title} {subject}"
    call.output = "\n".join(as_str(hit.get("url")) for hit in as_dicts(action.get("sources")))


def image_part(block: Json) -> Json:
    """Return a log's image block as a chat item holds it."""
    if block.get("data"):
        url = f"data:{as_str(block.get('mimeType'))};base64,{as_str(block.get('data'))}"
    else:
        url = as_str(block.get("uri"))
    return {"type": "image", "url": url}


def _diff(block: Json) -> Diff:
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
