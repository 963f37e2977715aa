"""Rebuilds chat items from the log, for turns that no stored history holds."""

from dataclasses import dataclass, field

from grokview.store.disk.values import Json, as_str
from grokview.store.model.reasons import UNTAGGED
from grokview.store.sources.grok.chat.items import Item, result_item, user_item
from grokview.store.sources.grok.chat.repair import cancelled, halted
from grokview.store.sources.grok.entries import GrokCall, GrokEntry
from grokview.store.sources.grok.log.spans import Span
from grokview.store.sources.grok.log.tools import image_part
from grokview.store.sources.grok.wrappers import COMMAND_OPENING, wrap_query


@dataclass
class Replay:
    items: list[Item] = field(default_factory=list)
    lost_reasoning: bool = False
    approximate_results: int = 0


@dataclass
class _Response:
    id: int | None
    text: str = ""
    calls: list[GrokCall] = field(default_factory=list)

    def is_continued_by(self, entry: GrokEntry) -> bool:
        if self.id is not None and entry.response is not None:
            return self.id == entry.response
        if entry.tool is None:
            return not self.calls
        return not any(0 < call.finished_at < entry.position for call in self.calls)


def replay(span: Span, entries: list[GrokEntry], after_interruption: bool = False) -> Replay:
    result = Replay()
    response: _Response | None = None
    for entry in entries:
        if entry.is_from_host or (entry.tool and entry.tool.by_user):
            continue  # slash commands never reach the model, and `!` is a user item
        from_model = entry.kind in ("assistant", "reasoning", "tool")
        interrupts = entry.kind == "user" or entry.objections
        if response and (interrupts or (from_model and not response.is_continued_by(entry))):
            _close(response, span, entries, result)
            response = None
        if from_model:
            response = response or _Response(entry.response)
            _extend(response, entry, result)
        elif entry.kind == "user":
            result.items.append(_user_item(entry, span, entries, after_interruption))
        elif objections := entry.objections:
            text = "Stop hook feedback:\n" + "".join(f"- {reason}\n" for reason in objections)
            result.items.append(user_item(text, synthetic_reason="stop_hook_feedback"))
    if response:
        _close(response, span, entries, result)
    return result


def _extend(response: _Response, entry: GrokEntry, result: Replay) -> None:
    call = entry.tool
    if entry.kind == "reasoning":
        result.lost_reasoning = True  # the log has its text, but not what the API needs back
    elif call is None:
        response.text += entry.text
    elif not call.on_server:
        response.calls += [call] if entry.is_declared else []
    elif kind := _server_tool(call.server_item):
        body = {"tool_type": kind, "id": call.id, **call.server_item}
        result.items.append(Item({"type": "backend_tool_call", "kind": body}))


def _server_tool(body: Json) -> str | None:
    shapes = {"action": "web_search", "input": "x_search", "code": "code_interpreter"}
    return next((tool for key, tool in shapes.items() if key in body), None)


def _close(response: _Response, span: Span, entries: list[GrokEntry], result: Replay) -> None:
    calls = [
        {"id": call.id, "name": call.name, "arguments": call.arguments_text()}
        for call in response.calls
    ]
    if calls or response.text:
        data = {"type": "assistant", "content": response.text}
        result.items.append(Item({**data, "tool_calls": calls} if calls else data))
    for call in sorted(response.calls, key=lambda call: call.finished_at):
        if call.result is not None:
            result.items.append(result_item(call.id, call.result, call.result_images))
            result.approximate_results += not call.result_is_exact
    # The grok that began to time its turns also began to word this filler differently.
    timed = any(entry.is_timed for entry in entries)
    fill = halted("user_cancel") if span.stop_reason == "cancelled" and timed else cancelled
    pairs = zip(response.calls, calls, strict=True)
    result.items += [fill(stored) for call, stored in pairs if call.result is None]


def _user_item(
    entry: GrokEntry, span: Span, entries: list[GrokEntry], after_interruption: bool
) -> Item:
    blocks = entry.blocks
    text = " ".join(as_str(block["text"]) for block in blocks if "text" in block)
    reason = entry.synthetic_reason
    if reason == "direct_bash":
        run = next((e.tool for e in entries if e.tool and e.tool.by_user), GrokCall(""))
        return user_item(
            f"{COMMAND_OPENING}`{run.command or text.removeprefix('! ')}`\n\nOutput:\n"
            f"```\n{run.result or ''}\n```\n\n[exit code: {run.exit_code or 0}]"
        )
    if reason == UNTAGGED:
        reason = "notification_drain" if entry.starts_turn else "system_reminder"
    interrupted = after_interruption and entry.starts_turn and reason is None
    item = user_item(
        text if reason or "<user_query>" in text else wrap_query(text),
        synthetic_reason=reason,
        prior_turn_interrupt="mid_turn_abort" if interrupted else None,
        prompt_index=span.grok_index if entry.starts_turn else None,
    )
    item.data["content"] += [image_part(block) for block in blocks if block.get("type") == "image"]
    return item
