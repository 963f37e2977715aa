"""`grokview search`: search every session."""

import sys
from argparse import Namespace

from grokview.cli.arguments import Parser
from grokview.cli.output import Json, progress_line, say, say_json, tell, warn
from grokview.render import phrases
from grokview.render.bounds import unsearched_sentence
from grokview.render.safe import safe, safe_line
from grokview.store.api import Store
from grokview.store.model.errors import StoreError
from grokview.store.model.search import Hit

_BOLD = "\x1b[1m"
_PLAIN = "\x1b[0m"

EXAMPLE = "'\"negative total\" file:cart.py since:2w'"


def add_arguments(parser: Parser) -> None:
    text = 'words, "phrases", project: file: tool: source: since: until:'
    parser.value("query", "QUERY", text, nargs="+")
    parser.number("-n --limit", "N", "at most N sessions (default: 20)", default=20)
    parser.flag("--remote", "add the results of `grok sessions search`")
    parser.foreign_flags()
    parser.json_flag()


def run(options: Namespace, store: Store) -> None:
    query = " ".join(options.query)
    with progress_line("Indexing") as progress:
        answer = store.answer(query, options.limit, progress=progress)
    hits = answer.hits
    warn(answer.warnings)
    if not options.json:
        _print(hits, store)
        sys.stdout.flush()  # local results never wait for remote ones
    if options.remote:
        local_count = len(hits)
        try:
            hits = store.with_remote_hits(hits, query, options.limit)
        except StoreError as error:
            warn([str(error)])
        if not options.json:
            _print(hits[local_count:], store)
    if options.json:
        say_json([_as_json(hit, store) for hit in hits])
    elif not hits and options.limit:
        tell(answer.advice)
    if answer.hidden_by and not options.json:
        tell(unsearched_sentence(answer.hidden_by))


def _as_json(hit: Hit, store: Store) -> Json:
    return {
        "id": hit.session.id,
        "title": hit.session.title,
        "snippet": hit.snippet,
        "prompt_index": hit.prompt_index,
        "remote": store.traits(hit.session).is_remote,
        "abandoned": hit.abandoned,
        "source": hit.session.source,
        "cwd": hit.session.cwd,
    }


def _print(hits: list[Hit], store: Store) -> None:
    for hit in hits:
        say(f"{hit.session.id}  {hit.session.title}  ({_notes(hit, store)})")
        if hit.field != "title":
            print(f"    {_snippet(hit)}")  # `say` would take the bold out


def _notes(hit: Hit, store: Store) -> str:
    session = hit.session
    notes: list[str] = []
    if not store.traits(session).is_native:
        notes.append(session.source)
    if project := phrases.project_name(session.cwd):
        notes.append(project)
    if session.is_subagent:
        notes.append("subagent")
    if hit.prompt_index is not None:
        notes.append(f"#{hit.prompt_index}")
    if hit.abandoned:
        notes.append("abandoned branch")
    return safe_line(", ".join(notes))


def _snippet(hit: Hit) -> str:
    """Return the snippet made inert, and on a terminal with its matches in bold."""
    if not sys.stdout.isatty():
        return safe(hit.snippet)
    text = ""
    position = 0
    for start, end in hit.highlights:
        text += safe(hit.snippet[position:start])
        text += _BOLD + safe(hit.snippet[start:end]) + _PLAIN
        position = end
    return text + safe(hit.snippet[position:])
