"""Reads a conversation behind the first paint, and keeps it up to date as the session grows."""

import asyncio
from collections.abc import Callable
from functools import partial
from weakref import WeakKeyDictionary

from grokview.screens.base import AnyScreen
from grokview.screens.conversation.watching import DirectoryWatch
from grokview.screens.jobs import JobCancelledError, in_slices
from grokview.store.model.conversation import Conversation, Turn
from grokview.store.model.progress import Slices

# Several screens may follow one conversation, and their refreshes must not be interleaved.
_REFRESH_LOCKS: WeakKeyDictionary[Conversation, asyncio.Lock] = WeakKeyDictionary()


class Follower:
    def __init__(
        self, screen: AnyScreen, conversation: Conversation, on_change: Callable[[], None]
    ) -> None:
        self._screen = screen
        self._conversation = conversation
        self._on_change = on_change
        self._refreshing = _REFRESH_LOCKS.setdefault(conversation, asyncio.Lock())
        self._seen = conversation.revision
        self._watch: DirectoryWatch | None = None
        self._turns_being_read: set[int] = set()  # by position
        self.outline_read = asyncio.Event()  # until it is set, prompt numbers are provisional

    async def read_outline(self) -> bool:
        """Find every turn of the conversation. Return False if the user cancelled that."""
        async with self._refreshing:
            if not await self._read(self._conversation.refresh()):
                return False
        self._seen = self._conversation.revision
        self._on_change()
        self.outline_read.set()
        return True

    def when_outline_read(self, then: Callable[[], None]) -> None:
        async def wait() -> None:
            await self.outline_read.wait()
            then()

        if self.outline_read.is_set():
            then()
        else:
            self._screen.attempt(wait)

    async def follow(self) -> None:
        """Read whatever is added to the session, until the screen closes."""
        conversation = self._conversation
        self._watch = DirectoryWatch(conversation.folder)
        while True:
            await self._watch.changed()
            async with self._refreshing:
                await in_slices(conversation.refresh())
            if conversation.revision != self._seen:
                self._seen = conversation.revision
                self._on_change()

    async def refresh_status(self) -> None:
        conversation = self._conversation
        was_running = conversation.is_running
        old_warnings = conversation.warnings()
        await asyncio.to_thread(self._screen.store.refresh_status, conversation)
        if conversation.is_running != was_running or conversation.warnings() != old_warnings:
            self._on_change()

    def read_later(self, turn: Turn) -> None:
        """Start reading a long turn. If the user cancels that, the screen closes."""
        if turn.position not in self._turns_being_read:
            self._turns_being_read.add(turn.position)
            self._screen.attempt(partial(self._read_turn, turn))

    async def _read_turn(self, turn: Turn) -> None:
        try:
            is_read = await self._read(turn.read())
        finally:
            self._turns_being_read.discard(turn.position)
        if is_read:
            self._on_change()
        else:
            self._screen.dismiss()

    async def _read(self, slices: Slices) -> bool:
        """Run a reading, with its progress on show. Return False if the user cancelled it."""
        try:
            with self._screen.jobs.track("Reading") as job:
                await in_slices(slices, job.report)
        except JobCancelledError:
            return False
        return True

    def wake(self) -> None:
        """Look for changes now."""
        if self._watch:
            self._watch.wake()

    def close(self) -> None:
        if self._watch:
            self._watch.close()
