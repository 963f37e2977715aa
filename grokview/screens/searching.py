"""The picker's search: an index that a process of its own fills, and answers as it does."""

import asyncio
import contextlib
import subprocess
import threading
from collections.abc import Callable

from grokview.store.browser import Browser
from grokview.store.errors import StoreError
from grokview.store.search.query import parse_query
from grokview.store.search.ranking import Hit
from grokview.store.search.snippets import pattern_of, snippet_of
from grokview.store.search.worker import worker_command
from grokview.store.session import Session

MOST_HITS = 50


class Searcher:
    def __init__(self, store: Browser) -> None:
        self._store = store
        self._index = store.search_index()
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
        store = self._store
        command = worker_command(store.places.sessions, self._index.path.parent, store.foreign)
        streams = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.STDOUT,
        }
        process = await asyncio.create_subprocess_exec(*command, **streams)  # type: ignore[arg-type]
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

    async def find(self, text: str, listed: list[Session]) -> list[Hit]:
        self._newest = text
        hits = await asyncio.to_thread(self._find, text)
        known = {(hit.session.source, hit.session.id) for hit in hits}
        titled = [
            h for h in _by_title(text, listed) if (h.session.source, h.session.id) not in known
        ]
        in_title = sum(hit.field == "title" for hit in hits)
        return hits[:in_title] + titled + hits[in_title:]

    def _find(self, text: str) -> list[Hit]:
        with self._in_use:
            return self._index.find(text, MOST_HITS) if text == self._newest else []

    def close(self) -> None:
        with self._in_use:
            self._newest = ""
            self._index.close()


def _by_title(text: str, sessions: list[Session]) -> list[Hit]:
    """Any part of a listed title matches, with or without an index."""
    query, wanted = parse_query(text), text.strip().lower()
    if query.filters or query.since:
        return []
    found = [s for s in sessions if wanted in s.title.lower() and not s.hidden][:MOST_HITS]
    pattern = pattern_of(query.terms)
    return [Hit(session, *snippet_of(session.title, pattern)) for session in found]
