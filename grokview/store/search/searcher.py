"""A search as you type: an index that a process of its own fills, and answers as it does."""

import asyncio
import contextlib
import re
import subprocess
import threading
from collections.abc import Callable

from grokview.store.disk.places import Places
from grokview.store.model.errors import StoreError
from grokview.store.model.search import Hit
from grokview.store.model.session import Session
from grokview.store.search.index import SearchIndex
from grokview.store.search.query import parse_query, why_nothing
from grokview.store.search.remote import after_local, remote_hits
from grokview.store.search.snippets import pattern_of, snippet_of
from grokview.store.search.worker import worker_command
from grokview.store.sources.registry import Sources

_MOST_HITS = 50
_MOST_REMOTE_HITS = 20


class Searcher:
    def __init__(self, places: Places, sources: Sources) -> None:
        self._home = places.home
        self._sources = sources
        self._index = SearchIndex(places.cache, sources.searchables())
        self._local: list[Hit] = []
        self._remote: list[Hit] = []
        self._in_use = threading.Lock()
        self._newest = ""
        self.share: float | None = None  # how far the index has got, while it is being updated

    @property
    def warnings(self) -> list[str]:
        return self._index.warnings

    def take_reset(self) -> bool:
        """Whether the index was found corrupt, and so needs an update."""
        was_reset, self._index.was_reset = self._index.was_reset, False
        return was_reset

    async def update(self, on_progress: Callable[[], None]) -> None:
        process = await asyncio.create_subprocess_exec(
            *worker_command(self._index.path.parent, self._sources),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        assert process.stdout
        complaint = ""
        try:
            async for line in process.stdout:
                try:
                    self.share = float(line)
                except ValueError:
                    complaint = line.decode(errors="replace").strip()
                on_progress()
        finally:
            self.share = None
            if not process.stdout.at_eof():
                with contextlib.suppress(ProcessLookupError):
                    process.kill()  # it loses only its last, uncommitted batch
            await process.wait()
        if complaint:
            raise StoreError(f"Indexing stopped: {complaint}")

    @property
    def hits(self) -> list[Hit]:
        return after_local(self._local, self._remote)

    @property
    def may_have_more(self) -> bool:
        return len(self._local) >= _MOST_HITS

    def pattern(self, text: str) -> re.Pattern[str] | None:
        """Return what matches a query's words in any text."""
        return pattern_of(parse_query(text).terms)

    def why_nothing(self, text: str) -> str:
        return why_nothing(text)

    async def find_remote(self, text: str) -> bool:
        """Add the hits of the user's grok, and return whether it has any."""
        self._remote = await asyncio.to_thread(remote_hits, self._home, text, _MOST_REMOTE_HITS)
        return bool(self._remote)

    def forget_remote(self) -> None:
        self._remote = []

    async def find(self, text: str, listed: list[Session]) -> None:
        """Set `hits` from the index as it is, and from the titles of the listed sessions."""
        self._newest = text
        if not text:
            self._local = []
            return
        hits = await asyncio.to_thread(self._find, text)
        known = {(hit.session.source, hit.session.id) for hit in hits}
        titled = [
            h for h in _by_title(text, listed) if (h.session.source, h.session.id) not in known
        ]
        in_title = sum(hit.field == "title" for hit in hits)
        self._local = hits[:in_title] + titled + hits[in_title:]

    def _find(self, text: str) -> list[Hit]:
        with self._in_use:
            return self._index.find(text, _MOST_HITS) if text == self._newest else []

    def close(self) -> None:
        with self._in_use:
            self._newest = ""
            self._index.close()


def _by_title(text: str, sessions: list[Session]) -> list[Hit]:
    """Any part of a listed title matches, with or without an index."""
    query, wanted = parse_query(text), text.strip().lower()
    if query.filters or query.since:
        return []
    found = [s for s in sessions if wanted in s.title.lower() and not s.hidden][:_MOST_HITS]
    pattern = pattern_of(query.terms)
    return [Hit(session, *snippet_of(session.title, pattern)) for session in found]
