"""What is said to the model, as grok would record it: in the history, and in the log."""

import re
from typing import NamedTuple

from grokview.store.disk.values import Json
from grokview.store.operations.into_grok.call_updates import Output, call_updates, image_content
from grokview.store.operations.into_grok.calls import MappedCall, result_of
from grokview.store.operations.into_grok.responses import image_part
from grokview.store.sources.foreign.entries import ForeignCall, ForeignEntry
from grokview.store.sources.foreign.picture import Picture
from grokview.store.sources.grok.chat.items import Item, user_item
from grokview.store.sources.grok.wrappers import COMMAND_OPENING, wrap_query

_INTERJECTION_OPENING = "The user sent a message while you were working:\n"
# The lines of a notification that are about the other tool's own tasks and tools.
_BOOKKEEPING = re.compile(
    r"(?m)^(?:</?task-notification>|<(task-id|tool-use-id|note|usage)>.*</\1>)$\n?"
)


class Message(NamedTuple):
    item: Item
    updates: list[Json]


def prompt(text: str, pictures: list[Picture], number: int, after_cancel: bool) -> Message:
    interrupt = "mid_turn_abort" if after_cancel else None
    item = user_item(wrap_query(text), prior_turn_interrupt=interrupt, prompt_index=number)
    item.data["content"] += map(image_part, pictures)
    # Text after an image would count as one more prompt.
    contents = [_text(text), *map(image_content, pictures)]
    return Message(item, [_chunk(content, promptIndex=number) for content in contents])


def wake_up(text: str, reason: str, number: int) -> Message:
    item = user_item(_as_reminder(text), synthetic_reason=reason, prompt_index=number)
    return Message(item, [_chunk(_text(item.text), promptIndex=number, hideFromScrollback=True)])


def reminder(text: str) -> Message:
    """grok logs none of these."""
    return Message(user_item(_as_reminder(text), synthetic_reason="system_reminder"), [])


def interjection(text: str, pictures: list[Picture]) -> Message:
    item = user_item(_INTERJECTION_OPENING + wrap_query(text), synthetic_reason="interjection")
    contents = [_text(item.text) | {"_meta": {"displayText": text}}, *map(image_content, pictures)]
    item.data["content"] += map(image_part, pictures)
    chunks = [_chunk(content, interjection=True) for content in contents]
    # Any other line ends the message, which would else be joined with one that follows at once.
    return Message(item, [*chunks, {"sessionUpdate": "background_tasks", "tasks": []}])


def command(call: ForeignCall, call_id: str, output: Output, cwd: str) -> Message:
    """A `!` command."""
    result = call.output or result_of(call)
    told = f"{COMMAND_OPENING}`{call.command}`\n\nOutput:\n```\n{result}\n```"
    if call.exit_code is not None:
        told += f"\n\n[exit code: {call.exit_code}]"
    typed = _text(f"! {call.command}") | {"_meta": {"bash_command": call.command}}
    arguments = {"command": call.command, "description": call.command}
    mapped = MappedCall("run_terminal_command", arguments, result, id=call_id)
    declaration, ending = call_updates(mapped, call, [], output, cwd)
    notes = {"bash_mode": True, "x.ai/tool": {"name": mapped.name}}
    declaration |= {"title": ending["title"], "kind": "execute", "_meta": notes}
    return Message(user_item(told), [_chunk(typed), declaration, ending])


def numbered(command: Message, number: int) -> Message:
    """Make a `!` command a prompt, as it is in the origin. grok counts it only as a wake-up."""
    chunk, *others = command.updates
    item = user_item(command.item.text, synthetic_reason="direct_bash", prompt_index=number)
    content = _text(item.text) | {"_meta": {"displayText": chunk["content"]["text"]}}
    return Message(item, [_chunk(content, promptIndex=number, hideFromScrollback=True), *others])


def turn_end(prompt_id: str, early_end: ForeignEntry | None, elapsed_ms: int | None) -> Json:
    update: Json = {
        "sessionUpdate": "turn_completed",
        "prompt_id": prompt_id,
        "stop_reason": "end_turn",
    }
    if elapsed_ms is not None:
        update["elapsed_ms"] = elapsed_ms
    if early_end is None:
        return update
    if early_end.label == "error" or early_end.is_trouble:
        why = early_end.text.removeprefix("The turn failed: ")
        return update | {"stop_reason": "error", "agent_result": why}
    return update | {"stop_reason": "cancelled"}


def _as_reminder(text: str) -> str:
    news = _BOOKKEEPING.sub("", text).strip()
    return f"<system-reminder>\n{news}\n</system-reminder>"


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def _chunk(content: Json, **flags: object) -> Json:
    return {"sessionUpdate": "user_message_chunk", "content": content, "_meta": flags}
