"""Cursor's desktop app lists its chats in one database."""

from pathlib import Path

from grokview.store.disk.values import Json, as_dict, as_str, parse_leniently
from grokview.store.model.session import Session
from grokview.store.sources.foreign.files import first_text, rows, seconds
from grokview.store.sources.foreign.scans import Scanned, Scope


def scan(database: Path, scope: Scope) -> Scanned:
    if not list(rows(database, "SELECT name FROM sqlite_master WHERE name = 'composerHeaders'")):
        return  # an older Cursor
    for row in rows(database, "SELECT * FROM composerHeaders ORDER BY lastUpdatedAt DESC"):
        if row.get("isArchived") or row.get("isSubagent"):
            continue
        if scope.has_id(as_str(row.get("composerId"))):
            session = _session(row, database)
            if session.title and scope.has_directory(session.cwd):
                yield session


def _session(row: Json, database: Path) -> Session:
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
        updated_at=seconds(row.get("lastUpdatedAt")),
        source="cursor",
        kind="desktop",
        branch=first_text(chat.get("gitBranch")),
    )
