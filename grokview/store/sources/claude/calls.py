"""Makes a tool call from its block, and finishes it from its result."""

import os
import re
from pathlib import Path

from grokview.store.disk.values import Json, as_dict, as_dicts, as_str, leaves
from grokview.store.model.entries import Image
from grokview.store.sources.claude.diffs import applied_diffs, asked_diffs
from grokview.store.sources.claude.records import as_blocks, pictures_in, tagged
from grokview.store.sources.claude.tools import subject_of, title_of, tool_named
from grokview.store.sources.foreign.entries import ForeignCall

_REFUSAL = "The user doesn't want to proceed with this tool use."
_STOPPED = "[Request interrupted by user for tool use]"  # the next record says it again
_REMINDER = "\n<system-reminder>"
_EXIT_CODE = re.compile(r"Exit code (-?\d{1,9})(?:\n|$)")
_SAVED_FILE = re.compile(r"[/\\]([\w-]+)[/\\]([\w-]+)[/\\]tool-results[/\\](\w[\w.-]*)$", re.M)
_STUB_LENGTH = 5000  # within which a stub names its file
_READABLE_FIELDS = ("title", "url", "text", "stdout", "stderr", "error_code", "tool_name")


def asked_call(block: Json, cwd: str = "") -> ForeignCall:
    name = as_str(block.get("name"))
    arguments = as_dict(block.get("input"))
    call = ForeignCall(
        as_str(block.get("id")),
        name,
        title_of(name, arguments, cwd),
        tool_named(name).kind,
        status="in_progress",
        arguments=arguments,
        on_server=block.get("type") != "tool_use",
    )
    path = subject_of(name, arguments) if call.kind in ("read", "edit") else ""
    if path:
        call.paths = [path]
    if path and call.kind == "edit":
        call.diffs = asked_diffs(name, path, arguments)
    return call


def shell_call(command: str, call_id: str) -> ForeignCall:
    """Return the call of a `!` command."""
    call = asked_call(
        {"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": command}}
    )
    call.by_user = True
    return call


def finish_shell_call(call: ForeignCall, text: str, transcript: Path) -> None:
    """Its exit code is not recorded."""
    streams = [tagged(name, text) for name in ("bash-stdout", "bash-stderr")]
    call.output = "\n".join(stream.rstrip("\n") for stream in streams if stream)
    call.status = "completed"
    call.has_unknown_outcome = True
    _note_saved(call, call.output, transcript)


def finish_server_call(call: ForeignCall, block: Json) -> None:
    content = block.get("content")
    members = as_dicts(content) or [as_dict(content)]
    call.output = as_str(content) or "\n".join(map(_readable, members))
    has_failed = block.get("is_error") is True or "error_code" in as_dict(content)
    call.status = "failed" if has_failed else "completed"


def finish_call(call: ForeignCall, result: Json, record: Json, transcript: Path) -> None:
    facts = as_dict(record.get("toolUseResult"))
    blocks = as_blocks(result.get("content"))
    call.pictures = pictures_in(blocks)
    told = "\n".join(_text_of(block) for block in blocks if block.get("type") != "image")
    output = _without_reminders(told, as_str(facts.get("stdout")))
    if result.get("is_error") is True:
        output = _fail(call, output, record)
    else:
        _complete(call, facts)
    images = [f"[{Image.of_base64(*picture)}]" for picture in call.pictures]
    call.output = "\n".join(filter(None, [output, *images]))
    call.told = None if told == call.output else told
    _note_saved(call, told, transcript)


def _fail(call: ForeignCall, output: str, record: Json) -> str:
    """Mark the call, and return its output without what the mark already says."""
    call.status = "failed"
    was_running = record.get("toolCallEnded") == "stopped_during_run"
    call.was_refused = output.startswith(_REFUSAL) and not was_running
    output = output.removesuffix(_STOPPED).rstrip("\n")
    code = _EXIT_CODE.match(output)
    if code and call.kind == "execute":
        call.exit_code = int(code[1])
        return output[code.end() :]
    return output.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")


def _complete(call: ForeignCall, facts: Json) -> None:
    call.status = "completed"
    call.in_background = "backgroundTaskId" in facts
    # Claude Code takes some other codes for success, such as grep's 1, and then says only that.
    has_other_code = facts.get("returnCodeInterpretation") or facts.get("interrupted")
    if call.kind == "execute" and not call.in_background and not has_other_code:
        call.exit_code = 0
    if call.kind == "edit" and call.paths:
        call.diffs = applied_diffs(call.name, call.paths[0], call.diffs, facts) or call.diffs


def _text_of(block: Json) -> str:
    if block.get("type") == "text":
        return as_str(block.get("text"))
    return _readable(block) or f"[{as_str(block.get('type'))}]"


def _readable(block: Json) -> str:
    """Return the texts of a block of any kind, but none of its encoded data."""
    return " ".join(as_str(value) for name, value in leaves(block) if name in _READABLE_FIELDS)


def _without_reminders(text: str, printed: str) -> str:
    """Cut off the reminders that were added to a result, but none that a command printed."""
    while text.rstrip().endswith("</system-reminder>"):
        before, tag, rest = text.rpartition(_REMINDER)
        if not before.strip() or f"{tag}{rest}".strip() in printed:
            break
        text = before.rstrip("\n")
    return text


def _note_saved(call: ForeignCall, told: str, transcript: Path) -> None:
    """The stub's first line stays, since it tells that the model did not get all of the output."""
    call.saved = _saved_file(told, transcript)
    if call.saved:
        first_line, _, _ = tagged("persisted-output", told).strip().partition("\n")
        call.saved_remark = f"[{first_line}]\n"


def _saved_file(output: str, transcript: Path) -> Path | None:
    """Return the file that a stub names, if it is in this store. A fork names its parent's."""
    is_stub = output.startswith("<persisted-output>")
    named = _SAVED_FILE.search(output, 0, _STUB_LENGTH) if is_stub else None
    projects = next((each for each in transcript.parents if each.name == "projects"), None)
    if named is None or projects is None:
        return None
    named_project, session_id, name = named.groups()
    own_project = transcript.relative_to(projects).parts[0]
    for project in (own_project, named_project):
        folder = os.path.realpath(projects / project)
        path = Path(folder, session_id, "tool-results", name)
        if os.path.realpath(path) == str(path) and os.path.isfile(path):
            return path
    return None
