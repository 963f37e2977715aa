"""Writes another tool's turns as grok's: into the log, and into the model's history."""

from collections import Counter

from grokview.store.disk.values import Json
from grokview.store.model.reasons import family_of
from grokview.store.operations.into_grok import messages
from grokview.store.operations.into_grok.calls import (
    DELEGATING_TOOLS,
    MappedCall,
    delegation,
    has_failed,
    mapped_calls,
    result_of,
    todo_update,
)
from grokview.store.operations.into_grok.compacting import Compactor
from grokview.store.operations.into_grok.draft import Draft
from grokview.store.operations.into_grok.history import History, Step
from grokview.store.operations.into_grok.left_out import Loss
from grokview.store.operations.into_grok.messages import Message
from grokview.store.operations.into_grok.pictures import as_accepted
from grokview.store.operations.into_grok.responses import Response
from grokview.store.sources.foreign.entries import ForeignCall, ForeignEntry, Todo
from grokview.store.sources.foreign.picture import Picture
from grokview.store.sources.foreign.spans import Span
from grokview.store.sources.grok.chat.items import Item
from grokview.store.sources.grok.log.records import IMPORTED_FIELD
from grokview.store.sources.grok.writer.publishing import new_id

_OF_THE_MODEL = ("assistant", "reasoning", "tool")
_NO_IMAGE = "[An image is left out.]"


class TurnWriter:
    def __init__(self, draft: Draft, history: History, preamble: str, model: str, cwd: str) -> None:
        """`cwd` is where the turns ran."""
        self.history = history
        self.losses: Counter[Loss] = Counter()
        self.warnings: list[str] = []  # about damage
        self.todos: list[Todo] = []
        self.late_reports: list[str] = []  # the prompts that tell of a subagent's end
        self._draft = draft
        self._model = model
        self._cwd = cwd
        self._compactor = Compactor(draft, history, preamble, self.losses)
        self._prompts_begun = 0
        self._prompt = ""  # the last one, as the model got it
        self._prompt_id = ""  # of the turn that is open, if one is
        self._edits: list[Json] = []  # that the turn's last record will carry
        self._elapsed_ms: int | None = None
        self._early_end: ForeignEntry | None = None
        self._was_cancelled = False
        self._response: Response | None = None

    def write(self, span: Span, entries: list[ForeignEntry], edits: list[Json]) -> None:
        self._edits += edits
        self.losses["edits"] += bool(edits)
        self._elapsed_ms = span.end.elapsed_ms if span.end else None
        prompt = None
        if span.is_prompt:
            prompt = _prompt_among(entries, span.reason)
            self._draft.begin_prompt(span.time_ms)
            self._begin_turn(prompt)
        for place, entry in enumerate(entries):
            if entry.kind not in _OF_THE_MODEL:
                self._draft.move_on(entry.time_ms)
            if entry is not prompt:
                self._take(entry, entries, place)
        self._end_turn()

    def _take(self, entry: ForeignEntry, entries: list[ForeignEntry], place: int) -> None:
        match entry.kind:
            case "user":
                self._take_message(entry)
            case "assistant" if entry.text.strip():
                self._respond(entry).say(entry.text)
            case "event" if entry.is_reply and entry.text.strip():
                self._respond(entry).say(entry.text)
            case "reasoning" if entry.text.strip():
                self._respond(entry).think(entry.text)
                self.losses["thoughts"] += 1
            case "tool" if entry.tool and entry.tool.by_user:
                self._take_users_command(entry, entry.tool)
            case "tool" if entry.tool:
                self._take_call(entry, entry.tool, entries[place + 1 :])
            case "todo":
                self._take_todos(entry)
            case "compaction":
                goes_on = any(later.kind in _OF_THE_MODEL for later in entries[place + 1 :])
                self._take_compaction(entry, goes_on)
            case "subagent":
                self.losses["subagents"] += 1
            case "interruption":
                self._early_end = entry
            case "system":
                self.losses["injected"] += 1
            case "warning":
                self.warnings.append(entry.text)

    def _begin_turn(self, prompt: ForeignEntry) -> None:
        reason = prompt.synthetic_reason
        text, pictures = self._said(prompt)
        self._prompt_id = new_id()
        if prompt.tool:
            message = messages.numbered(self._command(prompt.tool), self._prompts_begun)
        elif reason is None or family_of(reason) == "own words":
            message = messages.prompt(text, pictures, self._prompts_begun, self._was_cancelled)
        else:
            reason = reason if family_of(reason) == "wake-up" else "notification_drain"
            message = messages.wake_up(text, reason, self._prompts_begun)
            self._prompt_id = f"{reason.replace('_', '-')}-{new_id()}"  # as grok tells the reason
        self._prompts_begun += 1
        self._prompt = message.item.text
        self._compactor.prompts[prompt.position] = self._prompt
        self._send(message, prompt)

    def _take_message(self, entry: ForeignEntry) -> None:
        reason = entry.synthetic_reason
        if reason in (None, "interjection"):
            text, pictures = self._said(entry)
            message = messages.interjection(text, pictures)
            self._compactor.prompts[entry.position] = message.item.text
            self._send(message, entry)
        elif reason == "command_body" or family_of(reason or "") == "wake-up":
            self._send(messages.reminder(entry.text), entry)
        elif reason not in ("direct_bash", "compaction_meta", "project_instructions"):
            self.losses["injected"] += 1

    def _take_users_command(self, entry: ForeignEntry, call: ForeignCall) -> None:
        """In grok it is a turn of its own, though no prompt."""
        self._end_turn()
        self._draft.move_on(0, distinct=True)
        self._prompt_id = new_id()
        self._send(self._command(call), entry)

    def _command(self, call: ForeignCall) -> Message:
        call_id = self._draft.call_id(f"bash-mode-{call.id}")
        return messages.command(call, call_id, self._draft.output_of(call, call_id), self._cwd)

    def _send(self, message: Message, entry: ForeignEntry) -> None:
        self._end_response()
        item = message.item
        for update in message.updates:
            is_chunk = update["sessionUpdate"] == "user_message_chunk"
            if is_chunk:
                update["_meta"]["modelId"] = self._model
            if self._prompts_begun or not is_chunk:
                self._draft.log(update)
        if not self._prompts_begun:  # grok would count any message of the user's as the first
            item = Item(item.data | {"synthetic_reason": "system_reminder"})
        text, *images = item.data["content"]
        capped = text | {"text": self.history.capped(text["text"])}
        self._add_step([item.with_content([capped, *images])], {entry.position})

    def _said(self, entry: ForeignEntry) -> tuple[str, list[Picture]]:
        """Return a message's text, which is never empty, and the pictures that can be sent."""
        pictures = self._accepted(entry.pictures, len(entry.images))
        text = entry.text
        if not text.strip():
            text = "[image]" if entry.images else "[no text]"
        if len(pictures) < len(entry.images):
            text += f"\n{_NO_IMAGE}"
        return text, pictures

    def _accepted(self, pictures: list[Picture], shown: int) -> list[Picture]:
        accepted = list(filter(None, map(as_accepted, pictures)))
        self.losses["images"] += max(shown, len(pictures)) - len(accepted)
        return accepted

    def _take_call(self, entry: ForeignEntry, call: ForeignCall, later: list[ForeignEntry]) -> None:
        todos = later[0] if later and later[0].kind == "todo" else None
        calls: list[MappedCall]
        if todos and call.kind == "think" and not has_failed(call):
            self.todos = todos.todos
            calls = [todo_update(todos.todos, result_of(call))]
        elif call.name in DELEGATING_TOOLS:
            calls = [delegation(call, self._report_in(later))]
        else:
            calls = mapped_calls(call)
        pictures = self._accepted(call.pictures, 0)
        if len(pictures) < len(call.pictures):
            calls[0].result += f"\n{_NO_IMAGE}"
        response = self._respond(entry)
        for mapped in calls:
            response.call(mapped, call, pictures)

    def _report_in(self, later: list[ForeignEntry]) -> str:
        """Return the report of the subagent just begun, unless only a later turn tells of it."""
        report = later[0].text if later and later[0].subagent else ""
        return "" if any(report in text for text in self.late_reports) else report

    def _take_todos(self, entry: ForeignEntry) -> None:
        """Make up the call, if the other tool recorded only the list that came of it."""
        if entry.todos != self.todos:
            self.todos = entry.todos
            call = ForeignCall("todos", status="completed")
            self._respond(entry).call(todo_update(entry.todos, entry.text or "Done."), call, [])

    def _take_compaction(self, entry: ForeignEntry, goes_on: bool) -> None:
        if not entry.text.strip():
            self.losses["unreadable summaries"] += 1
            return
        self._end_response()
        open_prompt = self._prompt if goes_on and self._prompt_id else ""
        if not goes_on:
            self._end_turn()
        self._draft.move_on(entry.time_ms, distinct=True)
        self._compactor.as_recorded(entry, open_prompt, self._prompts_begun)

    def _respond(self, entry: ForeignEntry) -> Response:
        """Return the response that an entry is part of."""
        if self._response is None or not self._response.is_continued_by(entry):
            self._end_response()
            self._draft.move_on(0, distinct=True)  # it began as soon as the last thing was over
            self._prompt_id = self._prompt_id or new_id()
            meta = {"promptId": self._prompt_id}
            self._response = Response(self._draft, self.history, meta, self._cwd)
        self._draft.move_on(entry.time_ms)
        self._early_end = None  # the turn went on
        self._response.note(entry)
        return self._response

    def _end_response(self) -> None:
        response = self._response
        self._response = None
        if response and (items := response.items()):
            self._add_step(items, response.positions)

    def _add_step(self, items: list[Item], positions: set[int]) -> None:
        self.history.add(Step(items, frozenset(positions), self._prompts_begun, self._prompt))
        self._compactor.if_full(self._prompts_begun)

    def _end_turn(self) -> None:
        self._end_response()
        early_end = self._early_end
        self._early_end = None
        if not self._prompt_id and not self._edits:
            return
        update = messages.turn_end(self._prompt_id or new_id(), early_end, self._elapsed_ms)
        self._draft.log(update, {IMPORTED_FIELD: self._edits})
        self._was_cancelled = update["stop_reason"] == "cancelled"
        self._prompt_id = ""
        self._edits = []
        self._elapsed_ms = None


def _prompt_among(entries: list[ForeignEntry], reason: str | None) -> ForeignEntry:
    """Return the entry that begins a turn. That of a `!` command is its call."""
    found = [entry for entry in entries if entry.starts_turn]
    if reason == "direct_bash":
        found = [entry for entry in entries if entry.tool and entry.tool.by_user] or found
    return found[0] if found else ForeignEntry("user", "[The prompt cannot be read.]")
