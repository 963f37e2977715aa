"""Builds one tool call from the lines that patch it."""

from typing import get_args

from grokview.store.disk.values import Json, as_dict, as_dicts, as_int, as_str
from grokview.store.model.entries import Diff, Placement, ToolKind, ToolStatus
from grokview.store.sources.grok.entries import GrokCall
from grokview.store.sources.grok.log.results import model_result, text_of_bytes

FINISHED = ("completed", "failed")
_KINDS: dict[str, ToolKind] = {kind: kind for kind in get_args(ToolKind)}
_STATUSES: dict[str, ToolStatus] = {status: status for status in get_args(ToolStatus)}


def patch_call(call: GrokCall, update: Json) -> None:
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
    if kind := as_str(update.get("kind")):
        call.kind = _KINDS.get(kind, "other")
    if status := as_str(update.get("status")):
        call.status = _STATUSES.get(status, "in_progress")
    if "locations" in update and (places := as_dicts(update["locations"])):
        call.paths = [path for place in places if (path := as_str(place.get("path")))]
    if not call.status and "content" not in update and "rawOutput" not in update:
        return
    blocks = as_dicts(update.get("content"))
    if diffs := [_diff(block) for block in blocks if block.get("type") == "diff"]:
        call.diffs = _patched_files(as_dict(update.get("rawOutput"))) or diffs
    # Until a call has a status, its content is a description of it, not output.
    if call.status or "rawOutput" in update:
        _patch_output(call, blocks, update.get("rawOutput"))


def _patch_output(call: GrokCall, blocks: list[Json], raw_output: object) -> None:
    parts = [as_dict(block.get("content")) for block in blocks]
    shown = "\n".join(as_str(part.get("text")) for part in parts if part.get("text"))
    if not shown and raw_output is None and (call.result is not None or not blocks):
        if call.result is None and call.status in FINISHED:
            call.result = call.output
        return
    raw = as_dict(raw_output)
    if call.on_server:
        call.server_item = raw
        action = as_dict(raw.get("action"))
        subject = as_str(action.get("query") or action.get("url") or raw.get("input"))
        call.title = call.title if subject in call.title else f"{call.title} {subject}"
        call.output = "\n".join(as_str(hit.get("url")) for hit in as_dicts(action.get("sources")))
        return
    result, exact = model_result(call, raw, shown or as_str(raw_output))
    if raw.get("type") == "Bash":
        call.exit_code = as_int(raw.get("exit_code"))
        call.output = shown or text_of_bytes(raw.get("output")) or call.output
    else:
        call.output = result if raw.get("type") == "GrepSearch" else shown or result
    if call.status in FINISHED:
        call.result, call.result_is_exact = result, exact
        call.result_images = [image_part(part) for part in parts if part.get("type") == "image"]


def image_part(block: Json) -> Json:
    """A log's image block as a chat item holds it."""
    url = f"data:{as_str(block.get('mimeType'))};base64,{as_str(block.get('data'))}"
    return {"type": "image", "url": url if block.get("data") else as_str(block.get("uri"))}


def _diff(block: Json) -> Diff:
    notes = as_dict(block.get("_meta"))
    placements = tuple(
        Placement(
            as_int(detail.get("new_line")) or 1,
            as_str(detail.get("line_prefix")),
            as_str(detail.get("context_before")),
            as_str(detail.get("context_after")),
        )
        for detail in as_dicts(notes.get("details"))
    )
    old, new = as_str(block.get("oldText")), as_str(block.get("newText"))
    whole = notes.get("wholeFile") is True
    creates = whole and block.get("oldText") is None
    deletes = whole and notes.get("deletes") is True
    return Diff(as_str(block.get("path")), old, new, placements, whole, creates, deletes)


def _patched_files(raw: Json) -> list[Diff]:
    """The diffs of `apply_patch` tell neither a deletion nor a move, but its output does."""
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
    return diffs if raw.get("type") == "ApplyPatch" else []
