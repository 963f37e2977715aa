"""Rebuilds chat items from the log, for turns that no stored history holds."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from grokview.store.disk.values import Json, as_json_text, as_str
from grokview.store.model.reasons import UNTAGGED
from grokview.store.sources.grok.chat.items import Item, user_item
from grokview.store.sources.grok.chat.repair import cancelled, halted
from grokview.store.sources.grok.entries import GrokCall, GrokEntry
from grokview.store.sources.grok.history.logged import ImageChanges
from grokview.store.sources.grok.history.losses import Lack
from grokview.store.sources.grok.history.pairing import Answered, answered_by
from grokview.store.sources.grok.log.spans import Span
from grokview.store.sources.grok.log.tools import image_part
from grokview.store.sources.grok.wrappers import COMMAND_OPENING, has_query_tag, wrap_query

# The log does not name a server's tool, but each has a field that the others lack.
_SERVER_TOOLS = {"action": "web_search", "input": "x_search", "code": "code_interpreter"}
_NAMES_SKILL_OR_FILE = re.compile(r"(?:^|\s)(?:@\S|/[\w:-]+(?:\s|$))")

# Returns the result of a call, given the filler for one that never had any.
ResultOf = Callable[[Answered, Item], Item]


@dataclass
class Replay:
    """The rebuilt items, and how they fall short of the originals."""

    items: list[Item] = field(default_factory=list)
    lacks: set[Lack] = field(default_factory=set)


@dataclass
class _Response:
    """One response of the model, gathered from several entries."""

    id: int | None
    text: str = ""
    call_entries: list[GrokEntry] = field(default_factory=list)

    @property
    def calls(self) -> list[GrokCall]:
        return [entry.tool for entry in self.call_entries if entry.tool]

    def is_continued_by(self, entry: GrokEntry) -> bool:
        if self.id is not None and entry.response is not None:
            return self.id == entry.response
        # Without ids: text precedes a response's calls, and its calls precede their results.
        if entry.tool is None:
            return not self.calls
        return not any(0 < call.finished_at < entry.position for call in self.calls)


def replay(
    span: Span,
    entries: list[GrokEntry],
    result_of: ResultOf,
    images: ImageChanges,
    after_interruption: bool,
) -> Replay:
    """Return the chat items for a span's entries. The turn before may have been interrupted."""
    return _Replayer(span, entries, result_of, images, after_interruption).run()


def unfinished_result(span: Span, entries: list[GrokEntry], call: GrokCall) -> Item:
    """Return the result that grok gave to a call that never finished."""
    stored_call: Json = {"id": call.id, "name": call.name}
    # The grok that began to time its turns also began to word this differently.
    if span.stop_reason == "cancelled" and any(entry.is_timed for entry in entries):
        return halted("user_cancel")(stored_call)
    return cancelled(stored_call)


class _Replayer:
    def __init__(
        self,
        span: Span,
        entries: list[GrokEntry],
        result_of: ResultOf,
        images: ImageChanges,
        after_interruption: bool,
    ) -> None:
        self._span = span
        self._entries = entries
        self._result_of = result_of
        self._images = images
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
            return  # the log has its text, but not what the API needs back
        if call is None:
            self._response.text += entry.text
        elif call.on_server:
            item = _server_call_item(call)
            if item:
                self._result.items.append(item)
        elif entry.is_declared:
            self._response.call_entries.append(entry)

    def _close_response(self) -> None:
        """Add the open response, if any: its item, its results, then fillers for the rest."""
        response = self._response
        if response is None:
            return
        self._response = None
        items = self._result.items
        stored_calls = [
            {"id": call.id, "name": call.name, "arguments": _stored_arguments(call)}
            for call in response.calls
        ]
        data: Json = {"type": "assistant", "content": response.text}
        if stored_calls:
            data["tool_calls"] = stored_calls
        if stored_calls or response.text:
            items.append(Item(data))
        for answered in _in_order_of_results(response.call_entries):
            filler = unfinished_result(self._span, self._entries, answered.calls[-1])
            items.append(self._result_of(answered, filler))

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
        item.data["content"] += self._image_parts(entry)
        if reason is None and _had_attachments(entry):
            self._result.lacks.add("attachments")
        return item

    def _image_parts(self, entry: GrokEntry) -> list[Json]:
        """Return a message's images, less those that grok did not send."""
        blocks = [block for block in entry.blocks if block.get("type") == "image"]
        parts = [
            image_part(block)
            for number, block in enumerate(blocks, start=1)
            if number not in self._images.dropped
        ]
        if parts and self._images.has_resized:
            self._result.lacks.add("resized images")
        return parts

    def _command_item(self, typed: str) -> Item:
        """Return the item in which grok tells the model of a `!` command and its output."""
        runs = [entry.tool for entry in self._entries if entry.tool and entry.tool.by_user]
        run = runs[0] if runs else GrokCall("")
        command = run.command or typed.removeprefix("! ")
        return user_item(
            f"{COMMAND_OPENING}`{command}`\n\nOutput:\n"
            f"```\n{run.result or ''}\n```\n\n[exit code: {run.exit_code or 0}]"
        )


def _stored_arguments(call: GrokCall) -> str:
    """Return a call's arguments as the JSON text that a chat item holds."""
    if isinstance(call.arguments, str):
        return call.arguments
    return as_json_text({} if call.arguments is None else call.arguments)


def _in_order_of_results(call_entries: list[GrokEntry]) -> list[Answered]:
    """Return a response's calls, one for each id, as they finished. The unfinished come last."""
    by_id: dict[str, list[GrokEntry]] = {}
    for entry in call_entries:
        assert entry.tool
        by_id.setdefault(entry.tool.id, []).append(entry)

    def finished_at(answered: Answered) -> float:
        call = answered.last_finished
        return call.finished_at if call else math.inf

    return sorted(map(answered_by, by_id.values()), key=finished_at)


def _had_attachments(prompt: GrokEntry) -> bool:
    """Whether grok may have added a skill's or a file's text to a prompt, which it does not log."""
    if any(block.get("type") not in ("text", "image") for block in prompt.blocks):
        return True
    return _NAMES_SKILL_OR_FILE.search(prompt.text) is not None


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
