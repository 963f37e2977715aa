"""Cursor's desktop app lists its chats in one database."""

from collections.abc import Iterator
from pathlib import Path

from grokview.store.disk.values import Json, as_dict, as_str, parse_leniently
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
        yield _session(row, database, updated)


def _session(row: Json, database: Path, updated: float) -> Session:
    value = row.get("value")
    data = value if isinstance(value, bytes) else as_str(value).encode()
    chat = parse_leniently(data) or {}
    workspace = as_dict(chat.get("workspaceIdentifier"))
    uri = as_dict(workspace.get("uri"))
    return Session(
        id=as_str(row.get("composerId")),
        title=first_text(chat.get("title"), chat.get("name")),
        cwd=as_str(uri.get("fsPath") or workspace.get("fsPath") or uri.get("path")),
        path=str(database),
        updated_at=updated,
        source="cursor",
        kind="desktop",
        branch=first_text(chat.get("gitBranch")),
    )
