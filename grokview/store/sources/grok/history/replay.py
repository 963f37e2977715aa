"""Rebuilds chat items from the log, for turns that no stored history holds."""

from dataclasses import dataclass, field

from grokview.store.disk.values import Json, as_str
from grokview.store.model.reasons import UNTAGGED
from grokview.store.sources.grok.chat.items import Item, result_item, user_item
from grokview.store.sources.grok.chat.repair import cancelled, halted
from grokview.store.sources.grok.entries import GrokCall, GrokEntry
from grokview.store.sources.grok.log.spans import Span
from grokview.store.sources.grok.log.tools import image_part
from grokview.store.sources.grok.wrappers import COMMAND_OPENING, has_query_tag, wrap_query

# The log does not name a server's tool, but each has a field that the others lack.
_SERVER_TOOLS = {"action": "web_search", "input": "x_search", "code": "code_interpreter"}


@dataclass
class Replay:
    """The rebuilt items, and how they fall short of the originals."""

    items: list[Item] = field(default_factory=list)
    lost_reasoning: bool = False
    approximate_results: int = 0


@dataclass
class _Response:
    """One response of the model, gathered from several entries."""

    id: int | None
    text: str = ""
    calls: list[GrokCall] = field(default_factory=list)

    def is_continued_by(self, entry: GrokEntry) -> bool:
        if self.id is not None and entry.response is not None:
            return self.id == entry.response
        # Without ids: text precedes a response's calls, and its calls precede their results.
        if entry.tool is None:
            return not self.calls
        return not any(0 < call.finished_at < entry.position for call in self.calls)


def replay(span: Span, entries: list[GrokEntry], after_interruption: bool = False) -> Replay:
    """Return the chat items for a span's entries. The turn before may have been interrupted."""
    return _Replayer(span, entries, after_interruption).run()


class _Replayer:
    def __init__(self, span: Span, entries: list[GrokEntry], after_interruption: bool) -> None:
        self._span = span
        self._entries = entries
        self._after_interruption = after_interruption
        self._result = Replay()
        self._response: _Response | None = None

    def run(self) -> Replay:
        for entry in self._entries:
            if entry.is_from_host or (entry.tool and entry.tool.by_user):
                continue  # slash commands never reach the model, and `!` is a user item
            if entry.kind in ("assistant", "reasoning", "tool"):
                self._add_to_response(entry)
            elif entry.kind == "user":
                self._close_response()
                self._result.items.append(self._user_item(entry))
            elif entry.objections:
                self._close_response()
                self._result.items.append(_hook_feedback(entry.objections))
        self._close_response()
        return self._result

    def _add_to_response(self, entry: GrokEntry) -> None:
        if self._response is None or not self._response.is_continued_by(entry):
            self._close_response()
            self._response = _Response(entry.response)
        call = entry.tool
        if entry.kind == "reasoning":
            # The log has its text, but not what the API needs back.
            self._result.lost_reasoning = True
        elif call is None:
            self._response.text += entry.text
        elif call.on_server:
            item = _server_call_item(call)
            if item:
                self._result.items.append(item)
        elif entry.is_declared:
            self._response.calls.append(call)

    def _close_response(self) -> None:
        """Add the open response, if any: its item, its results, then fillers for the rest."""
        response = self._response
        if response is None:
            return
        self._response = None
        items = self._result.items
        stored_calls = [
            {"id": call.id, "name": call.name, "arguments": call.arguments_text()}
            for call in response.calls
        ]
        data: Json = {"type": "assistant", "content": response.text}
        if stored_calls:
            data["tool_calls"] = stored_calls
        if stored_calls or response.text:
            items.append(Item(data))
        for call in sorted(response.calls, key=lambda call: call.finished_at):
            if call.result is not None:
                items.append(result_item(call.id, call.result, call.result_images))
                if not call.result_is_exact:
                    self._result.approximate_results += 1
        for call, stored_call in zip(response.calls, stored_calls, strict=True):
            if call.result is None:
                items.append(self._filler(stored_call))

    def _filler(self, call: Json) -> Item:
        """Return the result that grok gave to a call that never finished."""
        # The grok that began to time its turns also began to word this differently.
        is_timed = any(entry.is_timed for entry in self._entries)
        if is_timed and self._span.stop_reason == "cancelled":
            return halted("user_cancel")(call)
        return cancelled(call)

    def _user_item(self, entry: GrokEntry) -> Item:
        text = " ".join(as_str(block["text"]) for block in entry.blocks if "text" in block)
        reason = entry.synthetic_reason
        if reason == "direct_bash":
            return self._command_item(text)
        if reason == UNTAGGED:
            reason = "notification_drain" if entry.starts_turn else "system_reminder"
        if not reason and not has_query_tag(text):
            text = wrap_query(text)
        interrupted = self._after_interruption and entry.starts_turn and reason is None
        item = user_item(
            text,
            synthetic_reason=reason,
            prior_turn_interrupt="mid_turn_abort" if interrupted else None,
            prompt_index=self._span.grok_index if entry.starts_turn else None,
        )
        for block in entry.blocks:
            if block.get("type") == "image":
                item.data["content"].append(image_part(block))
        return item

    def _command_item(self, typed: str) -> Item:
        """Return the item in which grok tells the model of a `!` command and its output."""
        runs = [entry.tool for entry in self._entries if entry.tool and entry.tool.by_user]
        run = runs[0] if runs else GrokCall("")
        command = run.command or typed.removeprefix("! ")
        return user_item(
            f"{COMMAND_OPENING}`{command}`\n\nOutput:\n"
            f"```\n{run.result or ''}\n```\n\n[exit code: {run.exit_code or 0}]"
        )


def _hook_feedback(objections: tuple[str, ...]) -> Item:
    text = "Stop hook feedback:\n" + "".join(f"- {objection}\n" for objection in objections)
    return user_item(text, synthetic_reason="stop_hook_feedback")


def _server_call_item(call: GrokCall) -> Item | None:
    """Return the item for a call that the model's server ran; None if its tool is unknown."""
    for telling_field, tool in _SERVER_TOOLS.items():
        if telling_field in call.server_item:
            body = {"tool_type": tool, "id": call.id, **call.server_item}
            return Item({"type": "backend_tool_call", "kind": body})
    return None
