"""Sessions on xAI's servers, asked of the user's own grok. grokview opens no connection."""

import re
import subprocess
import tempfile
from pathlib import Path

from grokview.store.disk.programs import environment, locate
from grokview.store.model.errors import StoreError
from grokview.store.model.ids import is_plain_id
from grokview.store.model.search import Hit
from grokview.store.model.session import UNTITLED, Session, one_line
from grokview.store.search.query import parse_query
from grokview.store.search.snippets import pattern_of, snippet_of

PATIENCE = 8.0  # seconds
# grok prints each result as this heading, with its id and origin, then a title and a snippet.
_HEADING = re.compile(r"^(\S+) \((remote|score: [^)]*)\)  .*\n", re.MULTILINE)


def remote_hits(home: Path, text: str, limit: int) -> list[Hit]:
    """Return grok's hits, or raise a `StoreError` for the caller to show as one warning."""
    query = parse_query(text)
    if not query.plain:
        return []
    try:
        output = _ask_grok(home, query.plain.replace("\0", " "), limit)
    except (StoreError, OSError) as error:
        raise StoreError(f"No remote results: {error}") from None
    pattern = pattern_of(query.terms)
    results = re.sub(r"\nTotal: \d+\s*$", "", output)
    _, *fields = _HEADING.split(results)  # an id, an origin and a body, again and again
    hits = []
    for session_id, origin, body in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
        if origin == "remote" and is_plain_id(session_id):
            title, _, snippet = body.partition("\n")
            session = Session(
                id=session_id,
                title=one_line(title) or UNTITLED,
                cwd="",
                path="",
                updated_at=0.0,
                source="remote",
            )
            hits.append(Hit(session, *snippet_of(snippet, pattern), field="prompt"))
    return hits


def after_local(local: list[Hit], remote: list[Hit]) -> list[Hit]:
    """Return the local hits, then one remote hit for each session that has no local one."""
    by_id = {hit.session.id: hit for hit in remote}
    known = {hit.session.id for hit in local}
    return local + [hit for session_id, hit in by_id.items() if session_id not in known]


def _ask_grok(home: Path, words: str, limit: int) -> str:
    command = [locate("grok", home), "sessions", "search", "-n", str(limit), "--", words]
    with tempfile.TemporaryDirectory() as empty:  # there, grok has no local rows to add
        try:
            done = subprocess.run(
                command,
                cwd=empty,
                env=environment(home),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=PATIENCE,
            )
        except subprocess.TimeoutExpired:
            raise StoreError(f"grok gave no answer in {PATIENCE:g} s. Try again later.") from None
    complaint = one_line(done.stderr)
    if done.returncode or (complaint and "(remote)" not in done.stdout):
        cause = complaint or f"exit {done.returncode}"
        raise StoreError(f'grok says "{cause}". If you are signed out, run `grok login`.')
    return done.stdout
