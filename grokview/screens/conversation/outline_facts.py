"""What the timeline and its outline learn in the background: diffstats, and where forks left."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeVar

from grokview.render.diffs.source import load_lexers
from grokview.screens.base import AnyScreen
from grokview.screens.conversation.view import ConversationView
from grokview.store.model.conversation import Conversation, Turn
from grokview.store.model.diffs import Diffstat
from grokview.store.model.errors import StoreError
from grokview.store.model.progress import Progress

if TYPE_CHECKING:
    from grokview.store.api import SessionChanges

_T = TypeVar("_T")
_QUIET_SECONDS = 0.15  # a thread slows the keys, so it runs only this long after the last one
_REST_RATIO = 5  # a growing session is read again after so many times as long as that took
_LONGEST_REST = 5  # seconds
_NEAREST_TURNS = 3  # asking for more would push those on screen out of memory


class OutlineFacts:
    """Only the prompts on screen are worked out, so a big session costs no more than a small."""

    def __init__(
        self, screen: AnyScreen, conversation: Conversation, view: ConversationView
    ) -> None:
        self._screen = screen
        self._conversation = conversation
        self._view = view
        self._wanted = asyncio.Event()
        self._is_stale = False
        self._has_read = False
        self._quiet_at = 0.0
        self._rested_at = 0.0
        self._lexed_paths: set[str] = set()

    def moved(self) -> None:
        """Note that the user has moved, perhaps to other prompts."""
        self._quiet_at = time.monotonic() + _QUIET_SECONDS
        self._wanted.set()

    def session_changed(self) -> None:
        self._is_stale = True
        self._wanted.set()

    def lend(self) -> "SessionChanges | None":
        """Return the reader of the changes for another screen to use, if it is up to date."""
        self._quiet_at = 0.0  # a thread that is held has the reader's lock
        return self._changes if self._has_read and not self._is_stale else None

    async def keep_up(self) -> None:
        """Run until the screen closes. The prompts' numbers must be final."""
        self._is_stale = False
        self.moved()
        await self._read_stats()
        self._has_read = True
        await self._in_thread(lambda _: self._screen.context.navigator.load_changes_screen())
        find_forks = partial(self._screen.store.forks_of, self._conversation)
        forks = await self._in_thread(lambda progress: find_forks(progress=progress))
        self._view.outline.show_forks(forks or [])
        while True:
            await self._wanted.wait()
            self._wanted.clear()
            if self._is_stale and time.monotonic() >= self._rested_at:
                await self._catch_up()
            else:
                await self._read_stats()
            if self._is_stale:
                await asyncio.sleep(_QUIET_SECONDS)
                self._wanted.set()

    async def _catch_up(self) -> None:
        self._is_stale = False
        self._has_read = False
        began = time.monotonic()
        await self._in_thread(lambda _: self._changes.refresh())
        self._has_read = True
        await self._read_stats()
        ended = time.monotonic()
        self._rested_at = ended + min(_LONGEST_REST, _REST_RATIO * (ended - began))

    @cached_property
    def _changes(self) -> "SessionChanges":
        """First asked for in a thread, since it imports much."""
        return self._screen.store.changes(self._conversation)

    async def _read_stats(self) -> None:
        await asyncio.sleep(max(0.0, self._quiet_at - time.monotonic()))
        for turn in self._view.visible_prompts():
            # The user may have moved on.
            if turn.position in (shown.position for shown in self._view.visible_prompts()):
                self._view.show_stat(turn, await self._in_thread(partial(self._stat, turn)))
        await self._load_lexers()

    async def _load_lexers(self) -> None:
        """Unfolding an edit would otherwise wait for the lexer of its file."""
        turns = self._view.visible_prompts()[:_NEAREST_TURNS]
        calls = [entry.tool for turn in turns for entry in turn.entries_so_far() if entry.tool]
        paths = {diff.path for call in calls for diff in call.diffs} - self._lexed_paths
        if paths:
            self._lexed_paths |= paths
            await self._in_thread(lambda _: load_lexers(paths))

    def _stat(self, turn: Turn, progress: Progress) -> Diffstat:
        return self._changes.stat(turn.prompt_index or 0, progress)

    async def _in_thread(self, work: Callable[[Progress], _T]) -> _T | None:
        """Return None if it cannot be read. The changes screen says why."""

        def when_quiet(report: Progress) -> _T:
            progress = partial(self._pause, report)
            progress(0)
            return work(progress)

        with contextlib.suppress(StoreError, OSError):
            return await self._screen.jobs.in_background(when_quiet)
        return None

    def _pause(self, report: Progress, share: float) -> None:
        """Hold the thread for as long as the user keeps moving."""
        report(share)
        while time.monotonic() < self._quiet_at:
            time.sleep(_QUIET_SECONDS / 4)
            report(share)
