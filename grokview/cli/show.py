"""`grokview show`: print a conversation, or the model's view of it."""

import sys
from argparse import Namespace
from textwrap import indent

from grokview.cli.arguments import Parser
from grokview.cli.output import Json, progress_line, say, say_json, tell, warn
from grokview.render.context_fill import fullness, ingredients, item_name, size_note
from grokview.render.labels import author_of, label_of, tool_mark, tool_outcome
from grokview.render.phrases import count, size
from grokview.render.safe import safe_line, safe_output
from grokview.render.wording import SENT_STATES, as_sentence
from grokview.store.api import Store
from grokview.store.model.conversation import Conversation
from grokview.store.model.entries import Entry
from grokview.store.model.reasons import family_of
from grokview.store.model.sent import ModelView

EXAMPLE = "01a2abe3 --model-view"


def add_arguments(parser: Parser) -> None:
    parser.session()
    parser.flag("--model-view", "what the model would be sent next")
    parser.flag("--all", "with the system prompt and the opening context, in full")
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
        _print_timeline(conversation, options.all)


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


def _print_timeline(conversation: Conversation, with_opening: bool) -> None:
    session = conversation.session
    author = author_of(session.is_subagent)
    damaged = []
    say(f"{session.title}  ({session.id})")
    with progress_line("Reading", wanted=not sys.stdout.isatty()) as progress:
        is_in_opening = not with_opening
        left_out = []
        for entry in conversation.everything(progress):
            if is_in_opening and _is_preamble(entry):
                left_out.append(entry)
                continue
            is_in_opening = is_in_opening and not entry.starts_turn
            _print_entry(entry, author)
            if entry.kind == "warning":
                damaged.append(entry)
    warn(conversation.warnings_with(damaged))
    if left_out:
        length = size(sum(len(entry.text.encode(errors="replace")) for entry in left_out))
        tell(f"--all also prints the system prompt and the opening context ({length}).")


def _is_preamble(entry: Entry) -> bool:
    """Whether it is text that grok gives the model by itself, and begins no turn."""
    is_context = entry.kind == "user" and family_of(entry.synthetic_reason or "") == "context"
    return entry.kind == "system" or (is_context and not entry.starts_turn)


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
    view = conversation.model_view()
    for sent in view.items:
        notes = [item_name(sent), count(sent.tokens, "token"), SENT_STATES[sent.state]]
        label = safe_line(" · ".join(filter(None, notes)))
        say(f"[{label}]\n{indent(safe_output(sent.text), '  ')}\n")
    say(as_sentence(fullness(view)))
    for ingredient in ingredients(view)[1:]:
        say(f"{ingredient.tokens:>10,}  {safe_line(ingredient.name)}")
    if note := size_note(view):
        say(note)
    warn(_all_warnings(conversation, view))


def _all_warnings(conversation: Conversation, view: ModelView) -> list[str]:
    return list(dict.fromkeys(conversation.warnings() + view.warnings))  # each only once
