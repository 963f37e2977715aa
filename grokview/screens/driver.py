"""Textual's driver of the terminal, made to survive odd bytes and to end when the terminal does."""

import contextlib
import os
import threading
from typing import Any, TextIO, cast

from textual.app import App
from textual.drivers.linux_driver import LinuxDriver

_LOOKING_SECONDS = 0.5
_HUNG_UP = 129  # what a shell reports for a program that SIGHUP ended


class _Output:
    """Drops what cannot be written. An error would end Textual's writer, and so block the app."""

    def __init__(self, file: TextIO) -> None:
        self._file = file

    def write(self, text: str) -> None:
        with contextlib.suppress(OSError):
            self._file.write(text)

    def flush(self) -> None:
        with contextlib.suppress(OSError):
            self._file.flush()


class TerminalDriver(LinuxDriver):
    def __init__(self, app: App[Any], **options: Any) -> None:
        super().__init__(app, **options)
        self._file = cast(Any, _Output(cast(TextIO, self._file)))
        self._stop_watching: threading.Event | None = None  # None while the terminal is not ours

    def start_application_mode(self) -> None:
        """Textual calls this at every SIGCONT, and a hangup brings one.

        Starting twice would leave a thread that nothing stops.
        """
        if self._stop_watching or not self._app.is_running:
            return
        super().start_application_mode()  # type: ignore[no-untyped-call]
        has_started = self._key_thread is not None and self._key_thread.is_alive()
        if has_started and not self._stop_watching:  # a job in the background starts later
            self._stop_watching = threading.Event()
            threading.Thread(target=self._watch, args=[self._stop_watching], daemon=True).start()

    def close(self) -> None:
        if self._stop_watching:
            self._stop_watching.set()
        self._stop_watching = None
        super().close()

    def run_input_thread(self) -> None:
        while not self.exit_event.is_set():
            try:
                super().run_input_thread()
            except UnicodeDecodeError:
                continue  # a key in another encoding, or an old terminal's report of the mouse
            except OSError:
                self._hang_up()
                return

    def _watch(self, stop: threading.Event) -> None:
        """A terminal can go without a SIGHUP, and Textual would then read nothing for ever."""
        while not stop.wait(_LOOKING_SECONDS):
            if not os.isatty(self.fileno):
                self._hang_up()
                return

    def _hang_up(self) -> None:
        self._app.call_later(self._app.exit, return_code=_HUNG_UP)
