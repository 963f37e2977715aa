"""A search as you type: an index that a process of its own fills, and answers as it does."""

import asyncio
import re
import threading
from collections.abc import Callable

from grokview.store.disk.places import Places
from grokview.store.model.errors import StoreError
from grokview.store.model.search import Hit
from grokview.store.model.session import Session
from grokview.store.search.index import SearchIndex
from grokview.store.search.process import output_of
from grokview.store.search.query import parse_query, why_nothing
from grokview.store.search.remote import after_local, remote_hits
from grokview.store.search.snippets import pattern_of, snippet_of
from grokview.store.search.typos import Correction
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
        self._correction: Correction | None = None
        self._in_use = threading.Lock()
        self._latest_query = ""
        self.share: float | None = None  # how far the index has got, while it is being updated

    @property
    def warnings(self) -> list[str]:
        return self._index.warnings

    def take_reset(self) -> bool:
        """Return, once, whether the index was found corrupt and so needs an update."""
        was_reset = self._index.was_reset
        self._index.was_reset = False
        return was_reset

    async def update(self, on_progress: Callable[[], None]) -> None:
        """Bring the index up to date in another process, keeping `share` current."""
        complaint = ""
        try:
            async with output_of(worker_command(self._index.path.parent, self._sources)) as lines:
                async for line in lines:
                    try:
                        self.share = float(line)
                    except ValueError:
                        complaint = line.decode(errors="replace").strip()
                    on_progress()
        finally:
            self.share = None
        if complaint:
            raise StoreError(f"Indexing stopped: {complaint}")

    @property
    def hits(self) -> list[Hit]:
        return after_local(self._local, self._remote)

    @property
    def may_have_more(self) -> bool:
        return len(self._local) >= _MOST_HITS

    @property
    def searched_instead(self) -> str:
        """The words that the hits are for, if they are not those that were typed."""
        return self._correction.text if self._correction else ""

    def pattern(self, text: str) -> re.Pattern[str] | None:
        """Return what matches, in any text, the words that were searched for."""
        return pattern_of(self._correction.terms if self._correction else parse_query(text).terms)

    def why_nothing(self, text: str) -> str:
        return why_nothing(text)

    async def find_remote(self, text: str) -> bool:
        """Add the hits of the user's grok, and return whether it has any."""
        self._remote = await asyncio.to_thread(remote_hits, self._home, text, _MOST_REMOTE_HITS)
        return bool(self._remote)

    def forget_remote(self) -> None:
        self._remote = []

    async def find(self, text: str, listed: list[Session], forgiving: bool = False) -> None:
        """Set `hits` from the index as it is, and from the titles of the listed sessions.

        With `forgiving`, a text that nothing matches is taken to have typos.
        """
        self._latest_query = text
        if not text:
            self._local = []
            self._correction = None
            return
        hits = await asyncio.to_thread(self._find, text)
        known = {_identity(hit) for hit in hits}
        by_title = [hit for hit in _by_title(text, listed) if _identity(hit) not in known]
        title_count = len([hit for hit in hits if hit.field == "title"])
        hits = hits[:title_count] + by_title + hits[title_count:]
        correction = None
        if forgiving and not hits:
            correction = await asyncio.to_thread(self._correct, text)
        self._local = correction.hits if correction else hits
        self._correction = correction

    def _find(self, text: str) -> list[Hit]:
        with self._in_use:
            if text != self._latest_query:  # the user typed on while this one waited
                return []
            return self._index.find(text, _MOST_HITS)

    def _correct(self, text: str) -> Correction | None:
        def is_wanted() -> bool:
            return text == self._latest_query

        with self._in_use:
            return self._index.find_forgiving(text, _MOST_HITS, is_wanted) if is_wanted() else None

    def close(self) -> None:
        self._latest_query = ""  # which stops a correction
        with self._in_use:
            self._index.close()


def _identity(hit: Hit) -> tuple[str, str]:
    return hit.session.source, hit.session.id


def _by_title(text: str, sessions: list[Session]) -> list[Hit]:
    """Return a hit for each session whose title contains the text. This needs no index."""
    query = parse_query(text)
    if query.is_filtered:
        return []
    wanted = text.strip().lower()
    found = [
        session for session in sessions if wanted in session.title.lower() and not session.hidden
    ]
    pattern = pattern_of(query.terms)
    return [Hit(session, *snippet_of(session.title, pattern)) for session in found[:_MOST_HITS]]
