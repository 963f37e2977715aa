"""Cursor's chats, of its desktop app and of its command line. Nothing is ever written there."""

import os
import sys
from functools import partial
from pathlib import Path

from grokview.store.model.session import Session
from grokview.store.model.source import Traits
from grokview.store.sources.foreign.scans import Scan
from grokview.store.sources.foreign.titles_only import TitlesOnlySource

_DESKTOP_DATABASE = "Cursor/User/globalStorage/state.vscdb"


class CursorSource(TitlesOnlySource):
    traits = Traits("cursor")
    resume_command = ("cursor-agent", "--resume")

    def scans(self) -> list[Scan]:
        home = Path(os.path.expanduser("~"))
        scans: list[Scan] = []
        if database := _desktop_database(home):
            from grokview.store.sources.cursor import desktop

            scans.append(partial(desktop.scan, database))
        if os.path.exists(home / ".cursor/chats"):
            from grokview.store.sources.cursor import command_line

            scans.append(partial(command_line.scan, home / ".cursor/chats"))
        return scans

    def why_not_resumable(self, session: Session) -> str | None:
        if session.kind == "desktop":
            return "Cursor's desktop app has no resume command. Open the chat in Cursor."
        return None


def _desktop_database(home: Path) -> Path | None:
    settings = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
    if sys.platform == "darwin":
        settings = home / "Library/Application Support"
    for folder in (settings, home / ".config"):
        if os.path.exists(folder / _DESKTOP_DATABASE):
            return folder / _DESKTOP_DATABASE
    return None
