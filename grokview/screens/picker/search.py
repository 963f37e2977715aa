"""The picker's search: it keeps the index up to date, and answers as the text changes."""

import asyncio
import re
from collections.abc import Callable
from functools import partial
from typing import Protocol

from grokview.render import phrases
from grokview.render.session_rows import PickerRow, SessionRow
from grokview.screens.base import AnyScreen
from grokview.store.model.errors import StoreError
from grokview.store.model.session import Session


class ResultsView(Protocol):
    """What a search needs of the picker."""

    def listed_sessions(self) -> list[Session]: ...

    def is_at_top(self) -> bool: ...

    def show_rows(self, *, from_top: bool) -> None: ...

    def warn_once(self, warnings: list[str]) -> None: ...


class PickerSearch:
    def __init__(self, screen: AnyScreen, view: ResultsView) -> None:
        """`screen` owns the search's workers, and tells of their failures."""
        self.text = ""
        self._screen = screen
        self._view = view
        self._searcher = screen.store.searcher()
        self._rows: list[PickerRow] | None = None
        self._answered = asyncio.Event()  # set while the rows are those of the text
        self._answered.set()
        self._indexed = asyncio.Event()  # set unless the index is being updated
        self._indexed.set()
        self._is_asking_grok = False

    @property
    def _is_indexing(self) -> bool:
        return not self._indexed.is_set()

    def rows(self) -> list[PickerRow] | None:
        """Return the latest results; None without a text, or before the first answer."""
        return self._rows if self.text else None

    def sessions(self) -> list[Session]:
        return [hit.session for hit in self._searcher.hits]

    def pattern(self) -> re.Pattern[str] | None:
        return self._searcher.pattern(self.text)

    @property
    def searched_instead(self) -> str:
        return self._searcher.searched_instead if self.rows() else ""

    def why_nothing(self) -> str:
        if self._is_indexing:
            return "Nothing yet. The index is still being built."
        return self._searcher.why_nothing(self.text)

    def status(self) -> str:
        parts = []
        if self._is_indexing:
            parts.append(f"indexing {self._searcher.share or 0:.0%}")
        if self._is_asking_grok:
            parts.append("asking grok…")
        found = phrases.count(len(self._rows or ()), "session")
        parts.append(f"the best {found}" if self._searcher.may_have_more else found)
        return " · ".join(parts)

    def start_indexing(self) -> None:
        if not self._is_indexing:
            self._screen.attempt(self._index, "index")

    def clear(self) -> None:
        """Forget the text, and stop the indexing. The next search takes that up again."""
        self.text = ""
        self._rows = None
        self._answered.set()
        for group in ("index", "find", "remote", "submit"):
            self._screen.workers.cancel_group(self._screen, group)

    def close(self) -> None:
        self._searcher.close()

    def change(self, text: str) -> None:
        if text.strip() == self.text:
            return
        self.text = text.strip()
        self._searcher.forget_remote()
        self._answered.clear()
        for group in ("remote", "submit"):
            self._screen.workers.cancel_group(self._screen, group)
        self._screen.attempt(partial(self._find, from_top=True), "find")

    async def when_answered(self, then: Callable[[], None]) -> None:
        await self._answered.wait()
        while not self._rows and self._is_indexing:  # there may yet be a hit, or a typo to forgive
            await self._indexed.wait()
            await self._find()
        then()

    async def add_remote(self) -> None:
        self._is_asking_grok = True
        self._screen.redraw()
        try:
            if not await self._searcher.find_remote(self.text):
                self._screen.tell("grok found nothing remote.")
        except StoreError as error:
            self._screen.tell(str(error), "warning")
        finally:
            self._is_asking_grok = False
        self._take_hits()
        self._view.show_rows(from_top=False)

    async def _index(self) -> None:
        self._indexed.clear()
        try:
            await self._searcher.update(self._find_again)
        finally:
            self._indexed.set()
        await self._answered.wait()
        self._find_again()

    def _find_again(self) -> None:
        """Ask the index again, now that it holds more."""
        if self.text and self._answered.is_set():
            self._screen.attempt(self._find, "find")

    async def _find(self, from_top: bool = False) -> None:
        text = self.text
        try:
            # While the index grows, a word that it lacks may be spelled right.
            listed = self._view.listed_sessions()
            await self._searcher.find(text, listed, forgiving=not self._is_indexing)
        finally:
            if text == self.text:
                self._answered.set()
        self._view.warn_once(self._searcher.warnings)
        if self._searcher.take_reset():
            self._screen.attempt(self._index, "index")
        self._take_hits()
        self._view.show_rows(from_top=from_top or self._view.is_at_top())

    def _take_hits(self) -> None:
        self._rows = [SessionRow(hit.session, hit=hit) for hit in self._searcher.hits]
