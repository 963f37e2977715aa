"""Wakes a screen when a session's files change."""

import asyncio
import threading
from pathlib import Path

_POLL_SECONDS = 0.05  # without a watch
_SAFETY_NET_SECONDS = 1.0  # a watch sees nothing on some network file systems
_DEBOUNCE_MS = 30
_STEP_MS = 10


class DirectoryWatch:
    def __init__(self, *directories: Path) -> None:
        self._directories = directories
        self._changed = asyncio.Event()
        self._stop = threading.Event()
        self._loop = asyncio.get_running_loop()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def _watch(self) -> None:
        import watchfiles

        try:
            for _ in watchfiles.watch(
                *self._directories,
                watch_filter=None,
                debounce=_DEBOUNCE_MS,
                step=_STEP_MS,
                recursive=False,
                stop_event=self._stop,
                raise_interrupt=False,
            ):
                self._loop.call_soon_threadsafe(self._changed.set)
        except (OSError, RuntimeError, ValueError):  # out of watches, or the directory has gone
            return

    def wake(self) -> None:
        self._changed.set()

    async def changed(self) -> None:
        """Return when something may have changed."""
        timeout = _SAFETY_NET_SECONDS if self._thread.is_alive() else _POLL_SECONDS
        timer = self._loop.call_later(timeout, self._changed.set)
        try:
            await self._changed.wait()
        finally:
            timer.cancel()
        self._changed.clear()

    def close(self) -> None:
        self._stop.set()
        self._thread.join()  # native code must not outlive the interpreter
