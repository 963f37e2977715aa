"""The sessions that the user has pinned: a small file each, so that two writers cannot clash."""

import os
from pathlib import Path
from urllib.parse import quote, unquote

from grokview.store.disk import writing
from grokview.store.model.session import Session


class Pins:
    """A file's name is a session's id. It holds the session's path, which tells its home."""

    def __init__(self, state: Path) -> None:
        self._folder = state / "pins-1"

    def ids(self) -> frozenset[str]:
        try:
            names = os.listdir(self._folder)
        except OSError:
            return frozenset()
        return frozenset(unquote(name) for name in names if not name.startswith("."))

    def add(self, session: Session) -> None:
        writing.make_private_directory(self._folder)
        writing.replace(self._file(session.id), os.fsencode(session.path))

    def remove(self, session_id: str) -> None:
        self._file(session_id).unlink(missing_ok=True)

    def path_of(self, session_id: str) -> str:
        """Return where a pinned session was when it was pinned; "" if that is not known."""
        try:
            return os.fsdecode(self._file(session_id).read_bytes())
        except OSError:
            return ""

    def _file(self, session_id: str) -> Path:
        return self._folder / quote(session_id, safe="").replace(".", "%2E")
