"""What a recording remembers of the turn in progress, and how its calls look in the log."""

from dataclasses import dataclass, field, replace

from grokview.store.disk.values import Json
from grokview.store.sources.grok.snapshots import SnapshotPair
from grokview.store.sources.grok.writer.compaction import parsed_arguments
from grokview.store.sources.grok.writer.models import Call

_TOOLS = {
    "read_file": ("read", "Read", "target_file"),
    "write": ("edit", "Write", "file_path"),
    "search_replace": ("edit", "Edit", "file_path"),
    "run_terminal_command": ("execute", "Execute", "command"),
    "grep": ("search", "Search", "pattern"),
    "list_dir": ("other", "List", "target_directory"),
}


@dataclass
class Turn:
    number: int
    id: str
    started_ms: int
    response_ms: int | None = None  # set while a response is being streamed
    streamed: str = ""
    open_calls: dict[str, Call] = field(default_factory=dict)
    diffs: dict[str, list[Json]] = field(default_factory=dict)
    steps: dict[str, SnapshotPair] = field(default_factory=dict)

    def note_edit(self, call_id: str, absolute_path: str, step: SnapshotPair, exists: bool) -> None:
        first = self.steps.get(step.path, step)
        self.steps[step.path] = replace(first, after=step.after, after_at=step.after_at)
        diff: Json = {"type": "diff", "path": absolute_path, "oldText": step.before}
        if step.after is not None:
            diff |= {"newText": step.after, "_meta": {"wholeFile": True}}
        elif step.before is not None and not exists:
            diff |= {"newText": "", "_meta": {"wholeFile": True, "deletes": True}}
        else:
            return
        self.diffs.setdefault(call_id, []).append(diff)


def call_updates(call: Call) -> list[Json]:
    """A call is logged under its tool's name, and then given a title for people."""
    arguments = parsed_arguments({"arguments": call.arguments})
    declared = {"sessionUpdate": "tool_call", "toolCallId": call.id, "title": call.name}
    updates: list[Json] = [{**declared, "rawInput": arguments}]
    kind, verb, subject = _TOOLS.get(call.name, ("", "", ""))
    if isinstance(value := arguments.get(subject), str):
        places = [{"path": value}] if kind in ("read", "edit") else []
        titled = {"kind": kind, "title": f"{verb} `{value}`", "locations": places}
        updates.append({**declared, "sessionUpdate": "tool_call_update", **titled})
    return updates


def result_update(
    call_id: str, text: str, diffs: list[Json], failed: bool, exit_code: int | None
) -> Json:
    raw: Json = {"type": "Text", "text": text}
    if exit_code is not None:
        raw = {"type": "Bash", "output_for_prompt": text, "exit_code": exit_code}
        text = text.removeprefix(f"exit: {exit_code}\n")
    return {
        "sessionUpdate": "tool_call_update",
        "toolCallId": call_id,
        "status": "failed" if failed else "completed",
        "content": diffs or [{"type": "content", "content": {"type": "text", "text": text}}],
        "rawOutput": raw,
    }
