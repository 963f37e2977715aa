import sys
from argparse import Namespace

from grokview.cli.output import progress_line, say, say_json, tell, warn
from grokview.render import phrases
from grokview.render.safe import safe, safe_line
from grokview.store.api import Store
from grokview.store.model.errors import StoreError
from grokview.store.model.search import Hit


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
        shown = len(hits)
        try:
            hits = store.with_remote_hits(hits, query, options.limit)
        except StoreError as error:
            warn([str(error)])
        _print([] if options.json else hits[shown:], store)
    if options.json:
        say_json([_as_json(hit, store) for hit in hits])
    elif not hits and options.limit:
        tell(answer.advice)


def _as_json(hit: Hit, store: Store) -> dict[str, object]:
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
        session = hit.session
        notes = [] if store.traits(session).is_native else [str(session.source)]
        notes += [phrases.project_name(session.cwd), "subagent" * session.is_subagent]
        notes += ["" if hit.prompt_index is None else f"#{hit.prompt_index}"]
        notes += ["abandoned branch" * hit.abandoned]
        say(f"{session.id}  {session.title}  ({safe_line(', '.join(filter(None, notes)))})")
        if hit.field != "title":
            print(f"    {_emphasised(hit)}")


def _emphasised(hit: Hit) -> str:
    parts, at = [], 0
    for start, end in hit.highlights if sys.stdout.isatty() else ():
        parts += [safe(hit.snippet[at:start]), "\x1b[1m", safe(hit.snippet[start:end]), "\x1b[0m"]
        at = end
    return "".join(parts) + safe(hit.snippet[at:])
