"""Cursor's desktop app lists its chats in one database."""

from collections.abc import Iterator
from pathlib import Path

from grokview.store.disk.values import as_dict, as_str, parse_leniently
from grokview.store.model.session import Session
from grokview.store.sources.foreign_files import first_text, rows, seconds
from grokview.store.sources.titles_only import Window


def scan(database: Path, window: Window) -> Iterator[Session]:
    if not list(rows(database, "SELECT name FROM sqlite_master WHERE name = 'composerHeaders'")):
        return  # an older Cursor
    for row in rows(database, "SELECT * FROM composerHeaders ORDER BY lastUpdatedAt DESC"):
        updated = seconds(row.get("lastUpdatedAt"))
        if row.get("isArchived") or row.get("isSubagent") or not window.is_recent(updated):
            continue
        value = row.get("value")
        chat = parse_leniently(value if isinstance(value, bytes) else as_str(value).encode()) or {}
        workspace = as_dict(chat.get("workspaceIdentifier"))
        uri = as_dict(workspace.get("uri"))
        yield Session(
            as_str(row.get("composerId")),
            first_text(chat.get("title"), chat.get("name")),
            as_str(uri.get("fsPath") or workspace.get("fsPath") or uri.get("path")),
            str(database),
            updated,
            "cursor",
            kind="desktop",
            branch=first_text(chat.get("gitBranch")),
        )
