import contextlib
import sys
from argparse import Namespace

from grokview.cli.output import progress_line, say, say_json, tell, warn
from grokview.render import phrases
from grokview.render.safe import safe, safe_line
from grokview.store.browser import Browser
from grokview.store.errors import StoreError
from grokview.store.search.query import why_nothing
from grokview.store.search.ranking import Hit


def run(options: Namespace, store: Browser) -> None:
    query = " ".join(options.query)
    with contextlib.closing(store.search_index()) as index, progress_line("Indexing") as progress:
        hits = index.find_current(query, options.limit, progress)
    warn(index.warnings)
    if not options.json:
        _print(hits)
        sys.stdout.flush()  # local results never wait for remote ones
    if options.remote:
        from grokview.store.search.remote import after_local, remote_hits

        shown = len(hits)
        try:
            hits = after_local(hits, remote_hits(store.home, query, options.limit))
        except StoreError as error:
            warn([str(error)])
        _print([] if options.json else hits[shown:])
    if options.json:
        say_json([_as_json(hit) for hit in hits])
    elif not hits and options.limit:
        tell(why_nothing(query))


def _as_json(hit: Hit) -> dict[str, object]:
    return {
        "id": hit.session.id,
        "title": hit.session.title,
        "snippet": hit.snippet,
        "prompt_index": hit.prompt_index,
        "remote": hit.session.source == "remote",
        "abandoned": hit.abandoned,
        "source": hit.session.source,
        "cwd": hit.session.cwd,
    }


def _print(hits: list[Hit]) -> None:
    for hit in hits:
        session = hit.session
        notes = [session.source] * (session.source != "grok")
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
