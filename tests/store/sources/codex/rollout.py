"""Writes small rollouts by hand, and reads them back."""

import json
from pathlib import Path

from grokview.store.model.clock import rfc3339
from grokview.store.model.progress import finish
from grokview.store.model.session import Session
from grokview.store.sources.codex import CodexSource
from grokview.store.sources.codex.rollouts import rollout_named

START = 1_790_000_000


def uuid(number):
    return f"01a2acf5-0000-7000-8000-{number:012}"


def item(type, **fields):
    return {"type": "response_item", "payload": {"type": type, **fields}}


def event(type, **fields):
    return {"type": "event_msg", "payload": {"type": type, **fields}}


def done(type, turn="", **fields):
    return event("item_completed", turn_id=turn, item={"type": type, **fields})


def message(role, text):
    return item("message", role=role, content=[{"type": "input_text", "text": text}])


def call(name, call_id="c", **arguments):
    return item("function_call", name=name, call_id=call_id, arguments=json.dumps(arguments))


def script(source, call_id="c"):
    return item("custom_tool_call", name="exec", call_id=call_id, input=source)


def result(output, call_id="c"):
    return item("function_call_output", call_id=call_id, output=output)


def old_prompt(text):
    return [message("user", text), event("user_message", message=text)]


def old_turn(text, *middle):
    return [*old_prompt(text), *middle, message("assistant", f"re {text}")]


def turn(text, *middle):
    usage = {"response_id": text, "model": "m", "usage": {"input_tokens": 10}}
    return [
        event("task_started", turn_id=text),
        message("user", text),
        done("UserMessage", text, content=[{"type": "text", "text": text}]),
        *middle,
        message("assistant", f"re {text}"),
        {"type": "token_usage_record", "payload": usage},
        event("task_complete", turn_id=text),
    ]


def write(home, records, thread=1, part=0, base=None, day=2, seconds_apart=1.0, **meta):
    """`base` is the number of a thread or a part, and an ordinal."""
    first = base[1] if base else 0
    began = START + 100 * max(thread, part)
    meta = {"id": uuid(thread), "cwd": str(home), "timestamp": rfc3339(began), **meta}
    if base:
        meta["history_base"] = {"thread_id": uuid(base[0]), "end_ordinal_exclusive": first}
    lines = [
        json.dumps({"timestamp": rfc3339(began + at * seconds_apart), "ordinal": first + at, **one})
        for at, one in enumerate([{"type": "session_meta", "payload": meta}, *records])
    ]
    ids = f"{uuid(thread)}_{uuid(part)}" if part else uuid(thread)
    name = f"rollout-2026-01-{day:02}T03-04-05-{ids}.jsonl"
    path = home / f".codex/sessions/2026/01/{day:02}" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n")
    return path


def source():
    return CodexSource(Path("/nowhere"), 30, 50)


def session_of(path, **fields):
    thread_id = rollout_named(str(path)).thread_id
    return Session(thread_id, "", "", str(path), 0, "codex", **fields)


def read(path, **fields):
    conversation = source().open(session_of(path, **fields))
    finish(conversation.refresh())
    return conversation


def typed(conversation, abandoned=False):
    return [
        entry.text
        for entry in conversation.everything()
        if entry.kind == "user" and not entry.synthetic_reason and entry.abandoned == abandoned
    ]


def of_kind(conversation, kind):
    return [entry for entry in conversation.everything() if entry.kind == kind]


def calls(conversation):
    return [entry.tool for entry in of_kind(conversation, "tool")]
