"""`grokview show`: print a conversation, or the model's view of it."""

import sys
from argparse import Namespace
from textwrap import indent

from grokview.cli.arguments import Parser
from grokview.cli.output import Json, progress_line, say, say_json, warn
from grokview.render.labels import author_of, label_of, tool_mark, tool_outcome
from grokview.render.safe import safe_line, safe_output
from grokview.store.api import Store
from grokview.store.model.conversation import Conversation
from grokview.store.model.entries import Entry
from grokview.store.model.sent import ModelView

EXAMPLE = "01a2abe3 --model-view"


def add_arguments(parser: Parser) -> None:
    parser.session()
    parser.flag("--model-view", "what the model would be sent next")
    parser.json_flag()


def run(options: Namespace, store: Store) -> None:
    session = store.find(options.session)
    with progress_line("Reading") as progress:
        conversation = store.conversation(session, progress=progress)
    if options.model_view and options.json:
        say_json(_model_view_json(conversation))
    elif options.model_view:
        _print_model_view(conversation)
    elif options.json:
        say_json(_timeline_json(conversation))
    else:
        _print_timeline(conversation)


def _facts(conversation: Conversation) -> Json:
    session = conversation.session
    return {"id": session.id, "title": session.title, "prompt_count": conversation.prompt_count}


def _timeline_json(conversation: Conversation) -> Json:
    items = []
    damaged = []
    with progress_line("Reading") as progress:
        for entry in conversation.everything(progress):
            items.append(_entry_json(entry))
            if entry.kind == "warning":
                damaged.append(entry)
    warnings = conversation.warnings_with(damaged)
    return {**_facts(conversation), "warnings": warnings, "items": items}


def _print_timeline(conversation: Conversation) -> None:
    session = conversation.session
    author = author_of(session.is_subagent)
    damaged = []
    say(f"{session.title}  ({session.id})")
    with progress_line("Reading", wanted=not sys.stdout.isatty()) as progress:
        for entry in conversation.everything(progress):
            _print_entry(entry, author)
            if entry.kind == "warning":
                damaged.append(entry)
    warn(conversation.warnings_with(damaged))


def _entry_json(entry: Entry) -> Json:
    item: Json = {
        "kind": entry.kind,
        "text": entry.full_text(),
        "prompt_index": entry.prompt_index,
        "synthetic_reason": entry.synthetic_reason,
        "abandoned": entry.abandoned,
    }
    if call := entry.tool:
        item["name"] = call.name
        item["status"] = call.status or None
        item["exit_code"] = call.exit_code
    elif subagent := entry.subagent:
        item["text"] = f"{entry.label}\n{entry.text}".strip()
        item["session_id"] = subagent.session_id
    elif entry.kind == "event":
        item["text"] = f"{entry.label}: {entry.text}" if entry.text else entry.label
    return item


def _print_entry(entry: Entry, author: str) -> None:
    label = safe_line(label_of(entry, author))
    parts = entry.text_parts()
    body = next(parts)
    if call := entry.tool:
        label = f"{tool_mark(call)} {label}  {tool_outcome(call)}".rstrip()
        body = body.removeprefix(call.heading).lstrip("\n")
        if call.command in call.heading and call.command not in label:  # a label is one short line
            body = f"$ {call.command}\n{body}"
    elif entry.kind == "branch":
        body = ""
    margin = "┆ " if entry.abandoned else ""
    say(indent(f"\n[{label}]\n{indent(safe_output(body), '  ')}".rstrip(), margin))
    for part in parts:
        say(indent(safe_output(part), f"{margin}  ").removesuffix("\n"))


def _model_view_json(conversation: Conversation) -> Json:
    view = conversation.model_view()
    items = [
        {
            "kind": sent.kind,
            "text": sent.text,
            "prompt_index": sent.prompt_index,
            "synthetic_reason": sent.synthetic_reason,
            "abandoned": False,
            "tokens": sent.tokens,
            "state": sent.state,
        }
        for sent in view.items
    ]
    return {
        **_facts(conversation),
        "warnings": _all_warnings(conversation, view),
        "tokens": view.tokens,
        "reported_tokens": view.reported_tokens,
        "tool_tokens": view.tool_tokens,
        "context_window": view.window,
        "fill": view.breakdown(),
        "items": items,
    }


def _print_model_view(conversation: Conversation) -> None:
    from grokview.render.model_view import size_note  # it loads Rich

    view = conversation.model_view()
    for sent in view.items:
        notes = [sent.synthetic_reason or sent.kind, f"{sent.tokens} tokens"]
        if sent.state != "whole":
            notes.append(sent.state)
        say(f"[{safe_line(' · '.join(notes))}]\n{indent(safe_output(sent.text), '  ')}\n")
    fill = ", ".join(f"{name} {tokens:,}" for name, tokens in view.breakdown().items())
    say(f"About {view.tokens:,} tokens of {view.window:,}: {fill}")
    if note := size_note(view):
        say(note)
    warn(_all_warnings(conversation, view))


def _all_warnings(conversation: Conversation, view: ModelView) -> list[str]:
    return list(dict.fromkeys(conversation.warnings() + view.warnings))  # each only once
