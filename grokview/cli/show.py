import sys
from argparse import Namespace
from textwrap import indent

from grokview.cli.output import Json, progress_line, say, say_json, warn
from grokview.render.labels import author_of, label_of, tool_mark, tool_outcome
from grokview.render.safe import safe_line, safe_output
from grokview.store.api import Store
from grokview.store.model.conversation import Conversation
from grokview.store.model.entries import Entry
from grokview.store.model.sent import ModelView


def run(options: Namespace, store: Store) -> None:
    session = store.find(options.session)
    with progress_line("Reading") as progress:
        conversation = store.conversation(session, progress=progress)
    facts = {"id": session.id, "title": session.title}
    head: Json = {**facts, "prompt_count": conversation.prompt_count}
    if options.model_view:
        _show_model_view(conversation.model_view(), conversation, head, options.json)
        return
    items, damaged = [], []
    if not options.json:
        say(f"{session.title}  ({session.id})")
    with progress_line("Reading", options.json or not sys.stdout.isatty()) as progress:
        for entry in conversation.everything(progress):
            damaged += [entry] if entry.kind == "warning" else []
            if options.json:
                items.append(_item(entry))
            else:
                _print_entry(entry, author_of(session.is_subagent))
    warnings = conversation.warnings_with(damaged)
    if options.json:
        say_json({**head, "warnings": warnings, "items": items})
    else:
        warn(warnings)


def _item(entry: Entry) -> Json:
    item: Json = {
        "kind": entry.kind,
        "text": entry.full_text(),
        "prompt_index": entry.prompt_index,
        "synthetic_reason": entry.synthetic_reason,
        "abandoned": entry.abandoned,
    }
    if call := entry.tool:
        item |= {"name": call.name, "status": call.status or None, "exit_code": call.exit_code}
    elif subagent := entry.subagent:
        item |= {"text": f"{entry.label}\n{entry.text}".strip(), "session_id": subagent.session_id}
    elif entry.kind == "event":
        item["text"] = f"{entry.label}: {entry.text}"
    return item


def _print_entry(entry: Entry, author: str) -> None:
    label, body = safe_line(label_of(entry, author)), entry.full_text()
    if call := entry.tool:
        label = f"{tool_mark(call)} {label}  {tool_outcome(call)}".rstrip()
        body = body.removeprefix(call.heading).lstrip("\n")
    elif entry.kind == "branch":
        body = ""
    text = f"\n[{label}]\n{indent(safe_output(body), '  ')}".rstrip()
    say(indent(text, "┆ ") if entry.abandoned else text)


def _show_model_view(view: ModelView, conversation: Conversation, head: Json, json: bool) -> None:
    warnings = list(dict.fromkeys(conversation.warnings() + view.warnings))
    if json:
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
        totals = {"tokens": view.tokens, "context_window": view.window, "fill": view.breakdown()}
        say_json({**head, "warnings": warnings, **totals, "items": items})
        return
    for sent in view.items:
        notes = [sent.synthetic_reason or sent.kind, f"{sent.tokens} tokens"]
        notes += [sent.state] * (sent.state != "whole")
        say(f"[{safe_line(' · '.join(notes))}]\n{indent(safe_output(sent.text), '  ')}\n")
    fill = ", ".join(f"{name} {tokens:,}" for name, tokens in view.breakdown().items())
    say(f"About {view.tokens:,} tokens of {view.window:,}: {fill}")
    warn(warnings)
