"""Makes the entries of one span from its records."""

from pathlib import Path

from grokview.store.disk.values import Json, as_dict, as_list, as_str
from grokview.store.model.entries import SubagentRun
from grokview.store.model.session import Session, one_line
from grokview.store.sources.claude.attachments import injected_by
from grokview.store.sources.claude.calls import (
    asked_call,
    finish_call,
    finish_server_call,
    finish_shell_call,
    shell_call,
)
from grokview.store.sources.claude.outline import Outline, compaction_at
from grokview.store.sources.claude.records import (
    AGENT,
    blocks_of,
    is_compaction,
    is_response,
    response_id,
    results_of,
    tagged,
    time_ms_of,
)
from grokview.store.sources.claude.remarks import own_reply_entry, remark_entry
from grokview.store.sources.claude.speech import Speech, speech_of
from grokview.store.sources.claude.tasks import SPAWNING_TOOLS
from grokview.store.sources.foreign.entries import (
    ForeignCall,
    ForeignEntry,
    add_pictures,
    todo_entry,
)
from grokview.store.sources.foreign.reader import Record
from grokview.store.sources.foreign.spans import Span
from grokview.store.sources.said import without_colours

_CALL_BLOCKS = ("tool_use", "server_tool_use", "mcp_tool_use")
_CONTEXT = ("system_reminder", "project_instructions")


class ClaudeBuilder:
    def __init__(self, span: Span, outline: Outline, session: Session) -> None:
        self._span = span
        self._outline = outline
        self._transcript = Path(session.path)
        self._cwd = session.cwd
        self._entries: list[ForeignEntry] = []
        self._calls: dict[str, ForeignEntry] = {}  # by id
        self._todos: dict[ForeignEntry, ForeignEntry] = {}  # the list that follows a call
        self._record = Record(0, {})  # that is being taken
        self._awaits_body = False  # of the slash command that is the prompt

    def take(self, record: Record) -> None:
        self._record = record
        data = record.data
        kind = data.get("type")
        if kind == "user":
            for result in results_of(data):
                self._take_result(result)
        if speech := speech_of(data) or self._outline.queue.sent.get(record.position):
            self._take_speech(speech)
        elif is_response(data):
            for block in blocks_of(data):
                self._take_block(block)
        elif is_compaction(data):
            self._take_compaction(data)
        elif kind == "attachment" and (injected := injected_by(data)):
            context = self._add_injected(injected.text, injected.reason)
            context.rules |= injected.rules
        elif kind == "assistant" and (entry := own_reply_entry(data)):
            self._add(entry)
        elif kind == "system" and (remark := remark_entry(data)):
            self._add(remark)

    def entries(self, is_running: bool) -> list[ForeignEntry]:
        entries = []
        for entry in self._entries:
            entries.append(entry)
            if entry in self._todos:
                entries.append(self._todos[entry])
            elif entry.tool and entry.tool.in_background:
                self._mark_outcome(entry.tool)
            elif entry.tool and entry.tool.name in SPAWNING_TOOLS:
                entries += self._subagent_of(entry, entry.tool, is_running)
        return entries

    def _add(self, entry: ForeignEntry) -> ForeignEntry:
        entry.position = self._record.position
        entry.time_ms = time_ms_of(self._record.data)
        self._entries.append(entry)
        return entry

    def _last(self, kind: str) -> ForeignEntry | None:
        return next((entry for entry in reversed(self._entries) if entry.kind == kind), None)

    def _take_block(self, block: Json) -> None:
        kind = as_str(block.get("type"))
        response = response_id(self._record.data)
        self._awaits_body = False
        if kind == "text" and as_str(block.get("text")).strip():
            self._add(ForeignEntry("assistant", block["text"], label=AGENT, response=response))
        elif kind == "thinking" and as_str(block.get("thinking")).strip():
            self._add(ForeignEntry("reasoning", block["thinking"], response=response))
        elif kind in _CALL_BLOCKS:
            call = asked_call(block, self._cwd)
            self._calls[call.id] = self._add(ForeignEntry("tool", tool=call, response=response))
        elif kind.endswith("tool_result"):
            _, call = self._call_of(block)
            finish_server_call(call, block)

    def _call_of(self, result: Json) -> tuple[ForeignEntry, ForeignCall]:
        """Return the call that a result answers. If its record was lost, add one."""
        call_id = as_str(result.get("tool_use_id"))
        entry = self._calls.pop(call_id, None)
        if entry is not None and entry.tool is not None:
            return entry, entry.tool
        call = ForeignCall(call_id)
        return self._add(ForeignEntry("tool", tool=call)), call

    def _take_result(self, result: Json) -> None:
        position, data = self._record
        entry, call = self._call_of(result)
        finish_call(call, result, data, self._transcript)
        todos = self._outline.todos.after.get(position)
        if todos is not None and call.kind == "think":
            self._todos[entry] = todo_entry(todos)
            self._todos[entry].position = position
            self._todos[entry].time_ms = time_ms_of(data)
        plan = as_str(as_dict(data.get("toolUseResult")).get("plan"))
        if call.name == "ExitPlanMode" and plan.strip():
            self._add(ForeignEntry("event", plan, label="Claude proposed a plan", is_markdown=True))

    def _take_compaction(self, boundary: Json) -> None:
        preserved = as_dict(as_dict(boundary.get("compactMetadata")).get("preservedMessages"))
        places = map(self._outline.chain.place_of, as_list(preserved.get("uuids")))
        kept = tuple(place for place in places if place is not None)
        compaction = compaction_at(boundary, self._record.position)
        entry = self._add(ForeignEntry("compaction", compaction=compaction, kept=kept))
        # What is kept hangs from the summary, but after "summarize from here" from the boundary.
        entry.follows_kept = bool(kept) and preserved.get("anchorUuid") == boundary.get("uuid")

    def _take_speech(self, speech: Speech) -> None:
        match speech.kind:
            case "typed" | "shell" | "notification" | "message":
                self._add_words(speech)
            case "command" if self._is_prompt():
                self._add_words(speech)
            case "command":
                self._add(ForeignEntry("event", label=f"You ran {one_line(speech.text)}"))
            case "command_output":
                self._take_command_output(speech.text)
            case "shell_output":
                _, call = self._call_of({"tool_use_id": "!"})
                finish_shell_call(call, speech.text, self._transcript)
            case "interruption":
                text = "The turn was cancelled."
                self._add(ForeignEntry("interruption", text, label="interrupted"))
            case "summary":
                self._take_summary(speech.text)
            case "injected":
                self._take_injected(speech)
        if speech.added:
            self._add_injected(speech.added, "system_reminder")

    def _is_prompt(self) -> bool:
        return self._span.is_prompt and self._record.position == self._span.position

    def _add_words(self, speech: Speech) -> None:
        entry = self._add(ForeignEntry("user", speech.text, starts_turn=self._is_prompt()))
        entry.synthetic_reason = self._outline.reason_of(speech)
        if not entry.starts_turn:
            entry.synthetic_reason = entry.synthetic_reason or "interjection"
        add_pictures(entry, speech.pictures)
        self._awaits_body = entry.starts_turn and speech.text.startswith("/")
        if speech.kind == "shell":
            call = shell_call(speech.text, as_str(self._record.data.get("uuid")))
            self._calls["!"] = self._add(ForeignEntry("tool", tool=call))

    def _take_command_output(self, text: str) -> None:
        streams = [tagged(name, text) for name in ("local-command-stdout", "local-command-stderr")]
        output = "\n".join(streams) if text.lstrip().startswith("<local-command-") else text
        output = without_colours(output).strip()
        command = self._last("event")
        if command and command.position == self._span.position and not command.text:
            command.text = output
        elif output:
            self._add(ForeignEntry("event", output, label="A command printed"))

    def _take_summary(self, text: str) -> None:
        compaction = self._last("compaction")
        if compaction is None or compaction.text:  # the earliest releases write no boundary
            compaction = self._add(ForeignEntry("compaction"))
        compaction.text = text

    def _take_injected(self, speech: Speech) -> None:
        is_body = self._awaits_body and not speech.text.startswith(("<", "[Image"))
        if is_body or "sourceToolUseID" in self._record.data:  # the second is a skill's text
            reason = "command_body"
        elif speech.text.startswith("Stop hook feedback:"):
            reason = "stop_hook_feedback"
        else:
            reason = "system_reminder"
        add_pictures(self._add_injected(speech.text, reason), speech.pictures)

    def _add_injected(self, text: str, reason: str) -> ForeignEntry:
        """Those of one kind that come together share an entry, since a prompt may get a dozen."""
        for entry in reversed(self._entries):
            if entry.starts_turn or entry.synthetic_reason not in _CONTEXT:
                break
            if entry.synthetic_reason == reason:
                entry.text += f"\n{text}"
                return entry
        return self._add(ForeignEntry("user", text, synthetic_reason=reason))

    def _mark_outcome(self, call: ForeignCall) -> None:
        task = self._outline.tasks.by_call.get(call.id)
        if task is not None and task.status:
            call.exit_code = task.exit_code
            call.was_stopped = task.exit_code is None and task.status != "completed"

    def _subagent_of(
        self, entry: ForeignEntry, call: ForeignCall, is_running: bool
    ) -> list[ForeignEntry]:
        """Return the row that opens a call's subagent, if it has begun one."""
        tasks = self._outline.tasks
        task = tasks.by_call.get(call.id)
        agent_id = task.id if task else tasks.agent_begun_by(call.id)
        if not agent_id:
            return []
        so_far = "running" if is_running else "unfinished"
        row = ForeignEntry(
            "subagent",
            task.report if task else "",
            label=as_str(as_dict(call.arguments).get("description")),
            time_ms=entry.time_ms,
            position=entry.position,
            subagent=SubagentRun(agent_id, task.status if task and task.status else so_far),
        )
        return [row]
