"""Records an agent's turns into the log, the chat history and the rewind points at once."""

import contextlib
import json
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Self

from grokview.store.disk import writing
from grokview.store.disk.places import StrPath
from grokview.store.disk.states import read_content
from grokview.store.disk.values import Json, encode_document
from grokview.store.model.clock import rfc3339
from grokview.store.model.errors import UsageError
from grokview.store.model.reasons import is_injected
from grokview.store.model.session import Session
from grokview.store.model.usage import TICKS_PER_DOLLAR
from grokview.store.sources.grok.chat.items import Item, result_item, user_item
from grokview.store.sources.grok.chat.pruning import Pruning
from grokview.store.sources.grok.chat.tokens import estimate_tools
from grokview.store.sources.grok.layout import LOG, POINTS, SIGNALS, TOOL_DEFINITIONS
from grokview.store.sources.grok.log.records import RecordKind, encode_record
from grokview.store.sources.grok.snapshots import SnapshotPair, encode_point
from grokview.store.sources.grok.usage import add_turn
from grokview.store.sources.grok.wrappers import wrap_query
from grokview.store.sources.grok.writer.actor import ChatState
from grokview.store.sources.grok.writer.compaction import (
    compacted_history,
    compaction_document,
    compaction_update,
    write_compaction,
)
from grokview.store.sources.grok.writer.events import EventFile, EventType
from grokview.store.sources.grok.writer.history import OwnedHistory
from grokview.store.sources.grok.writer.models import Call, SamplingConfig
from grokview.store.sources.grok.writer.persistence import Persistence, patch_summary
from grokview.store.sources.grok.writer.publishing import new_id
from grokview.store.sources.grok.writer.turn import Turn, call_updates, result_update


@dataclass
class Opened:
    """A session as a recording finds it."""

    session: Session
    items: list[Item]
    prompts: int = 0
    log_lines: int = 0


class Recording:
    """Made by `Store.record` or `Store.continue_recording`.

    Only `flush` and `close` wait for the disk, and they raise if a write has failed.
    """

    def __init__(
        self, opened: Opened, rules: Pruning, context_window: int, clock: Callable[[], float]
    ) -> None:
        self.session = opened.session
        self._clock = clock
        self._last_ms = 0  # the latest time that was given out
        self._response_ms = 0  # when the latest response began
        self._prompts = opened.prompts
        self._log_lines = opened.log_lines
        self._turn: Turn | None = None
        self._disk = Persistence(self.session.directory)
        config = SamplingConfig(model=self.session.model, context_window=context_window)
        history = OwnedHistory(opened.items, opened.prompts, rules, config, self._disk)
        self.chat = ChatState._stored(history, self._disk)
        self._events = EventFile(self.session)

    def prompt(self, text: str, *, reason: str | None = None) -> int:
        """Begin a turn, and return its number. With a `reason`, it is a wake-up."""
        if not text.strip():
            raise UsageError("A prompt needs some text: grok does not count an empty one.")
        if self._turn:
            self.end_turn("cancelled")
        number = self._prompts
        self._prompts += 1
        flags: Json = {"modelId": self.session.model, "promptIndex": number}
        if reason:
            flags["hideFromScrollback"] = True
        self._user_chunk(text, flags)
        self._turn = Turn(number, new_id(), started_ms=self._last_ms)
        sent = text if reason else wrap_query(text)
        self._push(user_item(sent, synthetic_reason=reason, prompt_index=number))
        self._event("turn_started", session_id=self.session.id, turn_number=number)
        return number

    @property
    def prompt_id(self) -> str:
        """Provisional. The id of the open turn, as grok's hooks are told it."""
        return self._current().id

    def inject(self, text: str, reason: str = "system_reminder") -> None:
        """Add a user item that begins no turn: a reminder, say, or an `interjection`."""
        if not is_injected(reason):
            self._current()  # the user can speak only within a turn
            self._user_chunk(text, {"interjection": True})
        self._push(user_item(text, synthetic_reason=reason))

    def stream(self, text: str) -> None:
        """Show part of a reply at once. The next `respond` completes it."""
        turn = self._current()
        self._begin_response(turn)
        if text and not turn.streamed:
            self._event("phase_changed", phase="streaming_text")
        turn.streamed += text
        self._chunk("agent_message_chunk", text)

    def respond(self, text: str = "", *, thought: str = "", calls: Iterable[Call] = ()) -> None:
        """Record one response of the model. `text` follows whatever was streamed."""
        turn = self._current()
        calls = list(calls)
        if thought:
            self._begin_response(turn)
            self._chunk("agent_thought_chunk", thought)
            summary = [{"type": "summary_text", "text": thought}]
            self._push(Item({"type": "reasoning", "id": "", "summary": summary}))
        self.stream(text)
        for call in calls:
            turn.open_calls[call.id] = call
            for update in call_updates(call):
                self.log(update)
            self._event("tool_started", tool_name=call.name)
        data: Json = {"type": "assistant", "content": turn.streamed}
        if calls:
            data["tool_calls"] = [call.model_dump() for call in calls]
        if calls or turn.streamed:
            self._push(Item({**data, "model_id": self.session.model}))
        turn.streamed = ""
        turn.response_ms = None

    @contextlib.contextmanager
    def editing(self, call: Call, path: StrPath) -> Iterator[None]:
        """Snapshot a file before and after the block, so that the edit can be rewound."""
        turn = self._current()
        absolute = os.path.join(self.session.cwd, path)
        before_at = rfc3339(self._clock())
        before = read_content(os.path.realpath(absolute))
        try:
            yield
        finally:
            after = read_content(os.path.realpath(absolute))
            pair = SnapshotPair(
                path=os.path.relpath(absolute, self.session.cwd),
                before=None if before is None else before.decode(errors="replace"),
                after=_after_snapshot(after),
                before_at=before_at,
                after_at=rfc3339(self._clock()),
                origin="",
            )
            turn.note_edit(call.id, absolute, pair, exists=after is not None)

    def tool_result(
        self, call: Call, text: str, *, failed: bool = False, exit_code: int | None = None
    ) -> None:
        turn = self._current()
        if turn.open_calls.pop(call.id, None) is None:
            raise UsageError(f"No call {call.id} is waiting for a result. `respond` declares one.")
        diffs = turn.diffs.pop(call.id, [])
        self.log(result_update(call.id, text, diffs, failed, exit_code))
        self._push(result_item(call.id, text))
        self._event("tool_completed", tool_name=call.name, tool_call_id=call.id)
        if not turn.open_calls:
            self._event("loop_started")

    @contextlib.contextmanager
    def asking_permission(self, call: Call) -> Iterator[None]:
        """Provisional. Show, during the block, that the last call waits to be allowed."""
        self._event("permission_requested", tool_name=call.name)
        yield
        self._event("permission_resolved", tool_name=call.name, decision="allow")

    def end_turn(
        self,
        stop_reason: str = "end_turn",
        *,
        input_tokens: int | None = None,
        output_tokens: int = 0,
        cost: float | None = None,
        cached_tokens: int = 0,
    ) -> None:
        """End the turn, and halt any call that has no result yet. `cost` is in US dollars."""
        turn = self._current()
        if turn.streamed:
            self.respond()
        if turn.open_calls:
            self.chat.halt()
        point = {"prompt_index": turn.number, "created_at": rfc3339(turn.started_ms / 1000)}
        line = encode_point(point, list(turn.snapshots.values()), keep_apart=False)
        self._in_order(lambda: self._disk.append(POINTS, line))
        update: Json = {
            "sessionUpdate": "turn_completed",
            "prompt_id": turn.id,
            "stop_reason": stop_reason,
            "elapsed_ms": self._now_ms(distinct=True) - turn.started_ms,
        }
        if input_tokens is not None:
            usage = _usage(input_tokens, output_tokens, cached_tokens, cost)
            update["usage"] = usage
            row = {"endedAt": rfc3339(self._now_ms() / 1000), **usage, "turnCount": 1}
            self._in_order(lambda: self._disk.run(lambda: add_turn(self.session, row)))
        self._turn = None
        self.log(update)
        self._event("turn_ended", outcome="completed" if stop_reason == "end_turn" else stop_reason)

    def compact(self, summary: str) -> None:
        """Replace the model's history by a summary. The log keeps everything."""
        if self._turn and self._turn.open_calls:
            raise UsageError("A call is still waiting for its result. Record that first.")
        compaction_id = new_id()
        prompts = self._prompts
        time_ms = self._now_ms(distinct=True)
        self._log_lines += 2  # the two records below

        def compact(history: OwnedHistory) -> None:
            before = list(history.items)
            tokens_before = history.facts.total_tokens
            after = compacted_history(before, summary)
            document = compaction_document(compaction_id, prompts, after, rfc3339(time_ms / 1000))
            self._disk.run(
                lambda: write_compaction(self._disk.directory, document, before, summary)
            )
            meta = {"agentTimestampMs": time_ms}
            self._write(compaction_update(document), meta)
            history.replace(after)
            history.facts.last_compaction_prompt_index = prompts
            completed = {
                "sessionUpdate": "auto_compact_completed",
                "tokens_before": tokens_before,
                "tokens_after": history.facts.total_tokens,
            }
            self._write(completed, meta)

        self.chat._tell(compact)

    def log(self, update: Json) -> None:
        """Append any other update to the log, such as a `plan`."""
        if not isinstance(update.get("sessionUpdate"), str):
            raise UsageError("An update needs its kind, as text, under `sessionUpdate`.")
        meta: Json = {"agentTimestampMs": self._now_ms()}
        if self._turn:
            meta["promptId"] = self._turn.id
            if self._turn.response_ms:
                meta["streamStartMs"] = self._turn.response_ms
        self._log_lines += 1
        frozen = dict(update)
        self.chat._tell(
            lambda history: self._write(frozen, {**meta, "totalTokens": history.facts.total_tokens})
        )

    def link_subagent(self, child: Session, description: str, output: str) -> None:
        """Provisional. Record that a finished session was a subagent of the current turn."""
        patch_summary(child.directory, {"session_kind": "subagent"})
        names = {"subagent_id": child.id, "child_session_id": child.id}
        spawned = {
            **names,
            "parent_session_id": self.session.id,
            "subagent_type": "general-purpose",
            "description": description,
        }
        folder = self.session.directory / "subagents" / child.id
        writing.make_private_directory(folder)
        started_at = rfc3339(child.created_at)
        meta = {"prompt": description, "status": "completed", "started_at": started_at}
        writing.replace(folder / "meta.json", encode_document(spawned | meta))
        self.log({"sessionUpdate": "subagent_spawned", **spawned})
        finished = {**names, "status": "completed", "output": output}
        self.log({"sessionUpdate": "subagent_finished", **finished})

    def offer_tools(self, definitions: list[Json]) -> None:
        """Provisional. Record the tools that each request carries, and the model's window."""

        def offer(history: OwnedHistory) -> None:
            tokens = estimate_tools(definitions)
            history.report_tokens(history.facts.total_tokens - history.tool_tokens + tokens)
            history.tool_tokens = tokens
            window = history.facts.sampling_config.context_window
            self._disk.replace(SIGNALS, encode_document({"contextWindowTokens": window}))
            self._disk.replace(TOOL_DEFINITIONS, json.dumps(definitions).encode())

        self.chat._tell(offer)

    def set_summary(self, **fields: object) -> None:
        """Provisional. Set fields of the session's `summary.json`."""
        self._in_order(lambda: self._disk.update_summary(**fields))

    def _write(self, update: Json, meta: Json) -> None:
        self._disk.append(LOG, encode_record(self.session.id, update, meta))
        now = rfc3339(meta["agentTimestampMs"] / 1000)
        self._disk.update_summary(num_messages=self._log_lines, updated_at=now, last_active_at=now)

    async def flush(self) -> None:
        await self.chat.flush()

    async def close(self) -> None:
        """A turn that is still open ends as cancelled."""
        with contextlib.closing(self._events):
            if self._turn:
                self.end_turn("cancelled")
            await self.chat.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def _current(self) -> Turn:
        """Return the open turn, or raise `UsageError`."""
        if self._turn is None:
            raise UsageError("No turn is open. Begin one with `prompt`.")
        return self._turn

    def _now_ms(self, distinct: bool = False) -> int:
        """Return the time, which never goes back. If `distinct`, it is later than the last.

        Readers need distinct times to tell turns and compactions apart.
        """
        earliest = self._last_ms + 1 if distinct else self._last_ms
        self._last_ms = max(earliest, int(self._clock() * 1000))
        return self._last_ms

    def _begin_response(self, turn: Turn) -> None:
        if turn.response_ms is None:  # readers use this time as the response's id
            self._response_ms = max(self._response_ms + 1, self._now_ms())
            turn.response_ms = self._response_ms

    def _in_order(self, write: Callable[[], None]) -> None:
        """Pass a write through the actor, so that the files keep the order of the calls."""
        self.chat._tell(lambda _history: write())

    def _event(self, kind: EventType, **fields: object) -> None:
        time_ms = self._now_ms()
        self._in_order(lambda: self._disk.run(lambda: self._events.add(kind, time_ms, fields)))

    def _push(self, item: Item) -> None:
        self.chat._tell(lambda history: history.push(item))

    def _chunk(self, kind: RecordKind, text: str) -> None:
        if text:
            self.log({"sessionUpdate": kind, "content": {"type": "text", "text": text}})

    def _user_chunk(self, text: str, flags: Json) -> None:
        content = {"type": "text", "text": text}
        self.log({"sessionUpdate": "user_message_chunk", "content": content, "_meta": flags})


def _after_snapshot(content: bytes | None) -> str | None:
    """Return a file's text after an edit. As in grok, None means missing or not UTF-8."""
    if content is None:
        return None
    try:
        return content.decode()
    except UnicodeDecodeError:
        return None


def _usage(input_tokens: int, output_tokens: int, cached_tokens: int, cost: float | None) -> Json:
    """Return the usage of a turn with one model call, in grok's fields."""
    usage = {
        "inputTokens": input_tokens,
        "outputTokens": output_tokens,
        "modelCalls": 1,
        "totalTokens": input_tokens + output_tokens,
        "cachedReadTokens": cached_tokens,
    }
    if cost is not None:
        usage["costUsdTicks"] = round(cost * TICKS_PER_DOLLAR)
    return usage
