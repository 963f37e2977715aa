"""What a recording remembers of the turn in progress, and how its calls look in the log."""

from dataclasses import dataclass, field, replace

from grokview.store.disk.values import Json
from grokview.store.sources.grok.chat.items import parsed_arguments
from grokview.store.sources.grok.snapshots import SnapshotPair
from grokview.store.sources.grok.tools.table import tool_named
from grokview.store.sources.grok.writer.models import Call


@dataclass
class Turn:
    number: int
    id: str
    started_ms: int
    response_ms: int | None = None  # set while a response is being streamed
    streamed: str = ""
    open_calls: dict[str, Call] = field(default_factory=dict)  # by call id
    diffs: dict[str, list[Json]] = field(default_factory=dict)  # by call id
    snapshots: dict[str, SnapshotPair] = field(default_factory=dict)  # by path

    def note_edit(self, call_id: str, absolute_path: str, pair: SnapshotPair, exists: bool) -> None:
        """Keep a file's first and latest snapshots, and a diff for the call's result."""
        first = self.snapshots.get(pair.path, pair)
        self.snapshots[pair.path] = replace(first, after=pair.after, after_at=pair.after_at)
        if pair.after is not None:
            new_text = pair.after
            notes = {"wholeFile": True}
        elif pair.before is not None and not exists:
            new_text = ""
            notes = {"wholeFile": True, "deletes": True}
        else:  # it is not UTF-8, or it never existed
            return
        diff = {
            "type": "diff",
            "path": absolute_path,
            "oldText": pair.before,
            "newText": new_text,
            "_meta": notes,
        }
        self.diffs.setdefault(call_id, []).append(diff)


def call_updates(call: Call) -> list[Json]:
    """Return the update that declares a call and, for a known tool, one that gives it a title."""
    arguments = parsed_arguments(call.arguments)
    declaration = {
        "sessionUpdate": "tool_call",
        "toolCallId": call.id,
        "title": call.name,
        "rawInput": arguments,
    }
    tool = tool_named(call.name)
    title = tool.title(arguments)
    if not title:
        return [declaration]
    path = tool.path_in(arguments)
    titling = {
        "sessionUpdate": "tool_call_update",
        "toolCallId": call.id,
        "title": title,
        "kind": tool.kind,
        "locations": [{"path": path}] if path else [],
    }
    return [declaration, titling]


def result_update(
    call_id: str, text: str, diffs: list[Json], failed: bool, exit_code: int | None
) -> Json:
    """Return the update that ends a call. With an exit code, it is logged as a command."""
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
