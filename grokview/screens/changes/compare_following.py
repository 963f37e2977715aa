"""Compares two attempts again whenever one of their sessions has grown."""

import asyncio
import contextlib
from collections.abc import Callable

from grokview.screens.base import AnyScreen
from grokview.screens.conversation.watching import DirectoryWatch
from grokview.store.api import Store
from grokview.store.model.comparison import Comparison
from grokview.store.model.conversation import Conversation
from grokview.store.model.diffs import stat_of
from grokview.store.model.errors import StoreError
from grokview.store.model.progress import Progress, finish

_REST_SECONDS = 0.2  # at least, between two comparisons
_REST_PER_BUSY_SECOND = 3


async def follow(
    screen: AnyScreen, comparison: Comparison, show: Callable[[Comparison], None]
) -> None:
    """Go on until cancelled. Only this touches the two conversations, and in one thread at once."""
    sides = _Sides(screen.store, comparison.first.conversation, comparison.second.conversation)
    clock = asyncio.get_running_loop().time
    watch = DirectoryWatch(
        comparison.first.conversation.folder, comparison.second.conversation.folder
    )
    with contextlib.closing(watch):
        while True:
            await watch.changed()
            began = clock()
            if screen.is_current:
                with contextlib.suppress(StoreError):  # what was last read stays on screen
                    if newer := await screen.jobs.in_background(sides.compare_again):
                        show(newer)
            await asyncio.sleep(max(_REST_SECONDS, (clock() - began) * _REST_PER_BUSY_SECOND))


class _Sides:
    def __init__(self, store: Store, first: Conversation, second: Conversation) -> None:
        self._store = store
        self._first = first
        self._second = second
        self._compared = (first.revision, second.revision)
        self._is_settled = True

    def compare_again(self, progress: Progress) -> Comparison | None:
        """Return None if nothing can have changed."""
        finish(self._first.refresh(), progress)
        finish(self._second.refresh(), progress)
        revisions = (self._first.revision, self._second.revision)
        if revisions == self._compared and self._is_settled:
            return None
        comparison = self._store.compare(self._first, self._second, progress=progress)
        stat_of(comparison.changes, progress)  # finds the hunks here, so that drawing need not
        # A turn's snapshots and its last checkpoint may be written after its log has ended.
        self._is_settled = revisions == self._compared
        self._compared = revisions
        return comparison
