"""Lists the sessions of every other tool that has a store on this machine."""

import os
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from grokview.store.catalog.project import Project
from grokview.store.errors import describe
from grokview.store.session import Session, newest_first

DEFAULT_DAYS = 30
DEFAULT_LIMIT = 50
_CLOCK_SLACK = 300


class Window(NamedTuple):
    """Which of a tool's sessions are wanted."""

    oldest: float
    newest: float
    project: Project | None

    def is_recent(self, moment: float) -> bool:
        return self.oldest <= moment <= self.newest

    def wants(self, session: Session) -> bool:
        in_scope = self.project is None or self.project.contains(session.cwd)
        return bool(session.title) and self.is_recent(session.updated_at) and in_scope


class ForeignStores(NamedTuple):
    grok_home: str
    days: int = DEFAULT_DAYS
    limit: int = DEFAULT_LIMIT  # for each tool

    def sessions(self, project: Project | None) -> tuple[list[Session], list[str]]:
        """With a warning for each store that cannot be read."""
        now = time.time()
        window = Window(now - self.days * 86400, now + _CLOCK_SLACK, project)
        by_tool: dict[str, dict[str, Session]] = {}
        warnings = []
        for tool, module, root in _stores() if self.limit > 0 else []:
            if not os.path.exists(root) or not self._is_enabled(tool):
                continue
            try:
                found = import_module(f"{__package__}.{module}").scan(root, window)
                for _, session in zip(range(self.limit), filter(window.wants, found), strict=False):
                    by_tool.setdefault(tool, {}).setdefault(session.id, session)
            except OSError as error:
                warnings.append(f"Cannot read {tool}'s sessions ({describe(error)}).")
        kept = (sorted(tool.values(), key=newest_first)[: self.limit] for tool in by_tool.values())
        return sorted((s for tool in kept for s in tool), key=newest_first), warnings

    def _is_enabled(self, tool: str) -> bool:
        """grok's own switches for listing other tools' sessions apply here too."""
        from grokview.store.config import read_config

        if setting := os.environ.get(f"GROK_{tool.upper()}_SESSIONS_ENABLED"):
            return setting.lower() not in ("0", "false", "no", "off")
        return read_config(Path(self.grok_home), "compat", tool)[0].get("sessions") is not False


def _stores() -> list[tuple[str, str, Path]]:
    home, environ = Path(os.path.expanduser("~")), os.environ
    settings = Path(environ.get("XDG_CONFIG_HOME") or home / ".config")
    if sys.platform == "darwin":
        settings = home / "Library/Application Support"
    desktop = "Cursor/User/globalStorage/state.vscdb"
    if not os.path.exists(settings / desktop):
        settings = home / ".config"
    return [
        ("claude", "claude", Path(environ.get("CLAUDE_CONFIG_DIR") or home / ".claude")),
        ("codex", "codex", Path(environ.get("CODEX_HOME") or home / ".codex")),
        ("cursor", "cursor_desktop", settings / desktop),
        ("cursor", "cursor_cli", home / ".cursor/chats"),
    ]
