"""Cuts a transcript into spans, a record at a time, and notes what a quick look at each tells."""

from bisect import bisect_right

from grokview.store.disk.values import Json, as_dict, as_index, as_str
from grokview.store.model.conversation import TurnEnd
from grokview.store.model.entries import Compaction
from grokview.store.model.session import Session, one_line
from grokview.store.sources.claude.attachments import injected_by
from grokview.store.sources.claude.chain import Chain
from grokview.store.sources.claude.ledger import Ledger
from grokview.store.sources.claude.queue import Queue
from grokview.store.sources.claude.records import (
    blocks_of,
    is_compaction,
    is_response,
    response_id,
    results_of,
    time_ms_of,
)
from grokview.store.sources.claude.speech import Speech, speech_of
from grokview.store.sources.claude.tasks import Tasks
from grokview.store.sources.claude.todos import TODO_TOOLS, Todos
from grokview.store.sources.claude.tools import tool_named
from grokview.store.sources.foreign.spans import Range, Span

_MESSAGES = ("user", "assistant", "system", "attachment")
_BACKUPS = ("file-history-snapshot", "file-history-delta")
_PROMPTS = ("typed", "notification", "message")
_COMMANDS = ("command", "shell")  # a prompt only if the model answers it


class Outline:
    def __init__(self, session: Session) -> None:
        self.chain = Chain()
        self.ledger = Ledger()
        self.tasks = Tasks(session)
        self.todos = Todos()
        self.queue = Queue()
        self.revision = 0  # raised when a span is split, or becomes a prompt
        self._is_subagent = session.is_subagent
        self._calls: dict[str, Json] = {}  # those that have no result yet, by id
        self._early_backups: dict[str, Range] = {}  # by the uuid of a prompt that is yet to come
        self._cuts: list[int] = []  # where each response and each compaction begins
        self._response = ""  # the id of the last one
        self._command: Span | None = None  # of a command that the model may yet answer

    def take(self, record: Json, start: int, end: int) -> None:
        kind = record.get("type")
        if kind in _MESSAGES or "parentUuid" in record:
            self._take_node(record, start, end)
        elif kind in _BACKUPS:
            self._take_backups(record, start, end)
        elif kind == "cost-state":
            self.ledger.take_total(record, start)
        elif kind == "queue-operation" and self.queue.take(record, start) and self.chain.spans:
            span = self.chain.spans[-1]
            span.add(start, end)
            self._note_notification(self.queue.sent[start])

    def _take_backups(self, record: Json, start: int, end: int) -> None:
        """Give a list of saved files to its prompt's span. It may be written before the prompt."""
        snapshot = as_dict(record.get("snapshot"))
        prompt_id = as_str(record.get("snapshotMessageId") or snapshot.get("messageId"))
        place = self.chain.place_of(prompt_id)
        if place is None:
            self._early_backups.setdefault(prompt_id, (start, end))
        elif span := self.chain.span_at(place):
            span.add(start, end)

    def _take_node(self, node: Json, start: int, end: int) -> None:
        chain = self.chain
        if chain.is_repeat(node):
            return
        if node.get("isSidechain") is True and not self._is_subagent:  # an early release's subagent
            if is_response(node) and chain.spans:
                self.ledger.take_response(node, start, chain.spans[-1])
            return
        kind = node.get("type")
        speech = None if kind == "assistant" else speech_of(node)
        results = results_of(node) if kind == "user" else []
        is_within_turn = kind == "attachment" or results
        span, place = self._span_for(node, None if is_within_turn else speech, start)
        chain.put(node, place)
        self.ledger.last_node = node
        if kind == "attachment":
            self.queue.is_only_record = False
        if speech or (injected_by(node) if kind == "attachment" else kind in _MESSAGES):
            span.add(start, end)
        if speech:
            self._take_speech(speech, span)
        if kind == "assistant":
            self._take_reply(node, span, start)
        elif results:
            self._take_results(node, results, span, start)
        elif kind == "system":
            self._take_remark(node, span, start)

    def _span_for(self, node: Json, opener: Speech | None, start: int) -> tuple[Span, int]:
        """Return the span that a node belongs to, which may be a new one, and the node's place."""
        chain = self.chain
        is_prompt = opener is not None and opener.kind in _PROMPTS
        is_command = opener is not None and opener.kind in _COMMANDS
        place = chain.parent_of(node, is_prompt, is_command)
        parent = chain.span_at(place)
        if parent is not None and not is_prompt and not is_command:
            is_last = parent is chain.spans[-1]
            if not self._begins_span(node, parent, is_last):
                return parent, start if is_last else place
        if parent is not None and (is_prompt or is_command):
            self._cut_after(place, parent)
        span = Span(position=start, parent=parent, is_prompt=is_prompt, time_ms=time_ms_of(node))
        if opener is not None and (is_prompt or is_command):
            span.preview = one_line(opener.text)
            span.reason = self.reason_of(opener)
        self._command = span if is_command else None
        if backups := self._early_backups.pop(as_str(node.get("uuid")), None):
            span.add(*backups)
        chain.spans.append(span)
        return span, start

    def _begins_span(self, node: Json, parent: Span, is_last: bool) -> bool:
        """Whether a node that is no prompt and no command cannot go into its parent's span."""
        if is_compaction(node):
            return not is_last or as_dict(node.get("compactMetadata")).get("trigger") == "manual"
        return not is_last and is_response(node) and response_id(node) != self._response

    def _cut_after(self, place: int, span: Span) -> None:
        """If a rewind went back into the middle of a span, part that from its rest."""
        index = bisect_right(self._cuts, place)
        if index < len(self._cuts) and self.chain.span_at(self._cuts[index]) is span:
            rest = self.chain.split(span, self._cuts[index])
            self.ledger.split(span, rest)
            self.revision += 1

    def reason_of(self, speech: Speech) -> str | None:
        if speech.kind == "notification":
            return self.tasks.reason_of(speech.text)
        return {"shell": "direct_bash", "message": "agent_message"}.get(speech.kind)

    def _take_speech(self, speech: Speech, span: Span) -> None:
        self._note_notification(speech)
        if speech.kind == "interruption":
            span.was_interrupted = True
        elif speech.kind == "command_output":
            self._command = None

    def _note_notification(self, speech: Speech) -> None:
        if speech.kind == "notification":
            self.tasks.take_notification(speech.text)

    def _take_reply(self, node: Json, span: Span, start: int) -> None:
        if not is_response(node):
            span.was_interrupted = span.was_interrupted or node.get("isApiErrorMessage") is True
            return
        if span is self._command:
            span.is_prompt = True
            self._command = None
            self.revision += 1
        response = response_id(node)
        if response != self._response:
            self._response = response
            self._cuts.append(start)
        span.end = None  # a hook or a schedule can make a turn go on
        span.was_interrupted = False
        span.context_tokens = self.ledger.take_response(node, start, span) or span.context_tokens
        for block in blocks_of(node):
            if block.get("type") == "tool_use":
                self._calls[as_str(block.get("id"))] = block
                span.may_edit = span.may_edit or tool_named(block.get("name")).kind == "edit"

    def _take_results(self, node: Json, results: list[Json], span: Span, start: int) -> None:
        for result in results:
            call = self._calls.pop(as_str(result.get("tool_use_id")), {})
            has_failed = result.get("is_error") is True
            if tool_named(call.get("name")).kind == "execute":
                span.last_command_failed = has_failed
            if call.get("name") in TODO_TOOLS and not has_failed:
                self.todos.take(call, result, start)
            self.tasks.take_result(call, result, as_dict(node.get("toolUseResult")), span)

    def _take_remark(self, node: Json, span: Span, start: int) -> None:
        if node.get("subtype") == "turn_duration":
            span.end = TurnEnd(start, as_index(node.get("durationMs")))
        elif is_compaction(node):
            compaction = compaction_at(node, start)
            span.compactions.append(compaction)
            span.context_tokens = compaction.tokens_after or 0
            self._cuts.append(start)


def compaction_at(boundary: Json, position: int) -> Compaction:
    facts = as_dict(boundary.get("compactMetadata"))
    return Compaction(position, as_index(facts.get("preTokens")), as_index(facts.get("postTokens")))
