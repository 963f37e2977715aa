"""The picker while something is being searched for."""

import asyncio
import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from grokview.render import phrases
from grokview.render.sessions import SessionRow
from grokview.store.model.errors import StoreError

if TYPE_CHECKING:
    from grokview.screens.picker import PickerScreen


class PickerSearch:
    def __init__(self, screen: "PickerScreen") -> None:
        self.text = ""
        self._screen = screen
        self._searcher = screen.store.searcher()
        self._rows: list[SessionRow] | None = None
        self._answered = asyncio.Event()
        self._answered.set()
        self._indexing = self._asking_grok = False

    def rows(self) -> list[SessionRow] | None:
        return self._rows if self.text else None

    def pattern(self) -> re.Pattern[str] | None:
        return self._searcher.pattern(self.text)

    def why_nothing(self) -> str:
        return (
            "Nothing yet. The index is still being built."
            if self._indexing
            else self._searcher.why_nothing(self.text)
        )

    def status(self) -> str:
        share, found = self._searcher.share, len(self._rows or ())
        parts = [f"indexing {share or 0:.0%}"] * self._indexing + [
            "asking grok…"
        ] * self._asking_grok
        best = "the best " * self._searcher.may_have_more
        return " · ".join([*parts, best + phrases.count(found, "session")])

    def begin(self) -> None:
        if not self._indexing:
            self._screen.attempt(self._index, "index")

    def clear(self) -> None:
        """This stops the indexing too. The next search takes it up again."""
        screen = self._screen
        self.text, self._rows = "", None
        self._answered.set()
        for group in ("index", "find", "remote"):
            screen.workers.cancel_group(screen, group)

    def close(self) -> None:
        self._searcher.close()

    def change(self, text: str) -> None:
        if text.strip() != self.text:
            self.text = text.strip()
            self._searcher.forget_remote()
            self._answered.clear()
            self._screen.workers.cancel_group(self._screen, "remote")
            self._screen.attempt(partial(self._find, from_top=True), "find")

    async def when_answered(self, then: Callable[[], None]) -> None:
        await self._answered.wait()
        then()

    async def _index(self) -> None:
        def ask_again() -> None:
            if self.text and self._answered.is_set():
                self._screen.attempt(self._find, "find")

        self._indexing = True
        try:
            await self._searcher.update(ask_again)
        finally:
            self._indexing = False
        await self._answered.wait()
        ask_again()

    async def _find(self, from_top: bool = False) -> None:
        screen, text = self._screen, self.text
        try:
            await self._searcher.find(text, screen.listing.sessions)
        finally:
            if text == self.text:
                self._answered.set()
        screen.warn_once(self._searcher.warnings)
        if self._searcher.take_reset():
            screen.attempt(self._index, "index")
        self._show(from_top or not screen.list.cursor)

    async def add_remote(self) -> None:
        screen = self._screen
        self._asking_grok = True
        screen.redraw()
        try:
            if not await self._searcher.find_remote(self.text):
                screen.tell("grok found nothing remote.")
        except StoreError as error:
            screen.tell(str(error), "warning")
        finally:
            self._asking_grok = False
        self._show(from_top=False)

    def _show(self, from_top: bool) -> None:
        hits = self._searcher.hits
        self._rows = [SessionRow(hit.session, hit=hit) for hit in hits]
        self._screen.show_rows(from_top=from_top)
