"""The directory that a session works in: the only place where a rewind may write files."""

import os
import re
import stat
from pathlib import Path

from grokview.store.catalog.project import is_within
from grokview.store.disk.values import as_str, read_object
from grokview.store.layout import SUMMARY
from grokview.store.session import Session
from grokview.store.travel.edits import Content


class NotAFileError(OSError):
    pass


class Workspace:
    def __init__(self, session: Session) -> None:
        self.cwd = session.cwd.replace("\0", "\ufffd")
        self.root = os.path.realpath(self.cwd)
        summary = read_object(session.directory / SUMMARY) or {}
        fork = read_object(session.directory / "fork_status.json") or {}
        # A fork into another directory still speaks of the one it came from.
        spellings = (self.cwd, summary.get("prompt_display_cwd"), fork.get("source_cwd"))
        self._spellings = [as_str(name).rstrip("/") + "/" for name in spellings if as_str(name)]

    def why_unusable(self) -> str | None:
        if re.match(r"[A-Za-z]:[\\/]|\\\\", self.cwd):
            return f"The session was recorded on Windows, in {self.cwd}, so its files are not here"
        if not os.path.isabs(self.cwd) or not os.path.isdir(self.cwd):
            return f"The session's directory, {self.cwd}, has gone or is on another machine"
        return None

    def spelled_here(self, path: str) -> str:
        path = path.replace("\0", "\ufffd")
        for spelling in self._spellings:
            if path.startswith(spelling):
                return os.path.join(self.root, path.removeprefix(spelling))
        return os.path.join(self.root, path)

    def resolve(self, path: str) -> str:
        """The real file that a recorded path leads to, through every link."""
        return os.path.realpath(self.spelled_here(path))

    def contains(self, real_path: str) -> bool:
        return real_path != self.root and is_within(real_path, self.root)

    def name_of(self, path: str) -> str:
        return os.path.relpath(self.spelled_here(path), self.root)


def read_content(path: str | Path) -> Content:
    try:
        mode = os.lstat(path).st_mode
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(mode):
        raise NotAFileError(0, "Not a regular file", str(path))
    with open(path, "rb") as file:
        return file.read()
