"""Cursor's command line keeps a folder for each chat, under the MD5 of its directory."""

import bisect
import contextlib
import hashlib
import os
from pathlib import Path

from grokview.store.disk.values import Json, as_str, parse_leniently, read_object
from grokview.store.model.project import current_project
from grokview.store.model.session import Session
from grokview.store.sources.foreign.files import first_text, folders, rows, seconds
from grokview.store.sources.foreign.scans import Scanned, Scope

_META_QUERY = "SELECT key, CAST(value AS TEXT) AS value FROM meta LIMIT 32"
_META_KEYS = ("0", "metadata", "updatedAtMs", "title", "name", "cwd")  # the most trusted first


def scan(root: Path, scope: Scope) -> Scanned:
    project = scope.project or current_project()
    directories = (project.directory, os.path.realpath(project.directory), *project.checkouts)
    directory_by_name = {_folder_name(directory): directory for directory in directories}
    chats = [chat for group in folders(root) for chat in folders(group) if scope.has_id(chat.name)]
    waiting: list[Session] = []  # the newest last
    failure = None
    for modified, chat in sorted(((_modified_at(chat), chat) for chat in chats), reverse=True):
        # A chat's own time is no later than that of its files, but may be much earlier.
        while waiting and waiting[-1].updated_at >= modified:
            yield waiting.pop()
        try:
            session = _session(chat, directory_by_name.get(chat.parent.name, ""), modified)
        except OSError as error:
            failure = error  # it is raised after the chats that can be read
            continue
        if session.title and scope.has_directory(session.cwd):
            bisect.insort(waiting, session, key=lambda each: each.updated_at)
    yield from reversed(waiting)
    if failure:
        raise failure


def _modified_at(chat: Path) -> float:
    try:
        return max((path.stat().st_mtime for path in chat.iterdir()), default=0.0)
    except OSError:
        return 0.0


def _folder_name(directory: str) -> str:
    return hashlib.md5(os.fsencode(directory), usedforsecurity=False).hexdigest()


def _session(chat: Path, likely_cwd: str, modified: float) -> Session:
    facts = _facts(chat)
    return Session(
        id=chat.name,
        title=first_text(facts.get("title"), facts.get("name")),
        cwd=as_str(facts.get("cwd") or facts.get("workspacePath")) or likely_cwd,
        path=str(chat),
        updated_at=seconds(facts.get("updatedAtMs") or facts.get("lastUpdatedAt")) or modified,
        source="cursor",
        kind="cli",
    )


def _facts(chat: Path) -> Json:
    """Return the chat's `meta.json`. If that is incomplete, its database fills the gaps."""
    facts = read_object(chat / "meta.json") or {}
    database = chat / "store.db"
    is_complete = facts.get("title") and facts.get("updatedAtMs")
    if database.is_file() and not is_complete:
        stored = {str(row["key"]): row["value"] for row in rows(database, _META_QUERY)}
        for key in _META_KEYS:
            facts = _decoded(key, stored.get(key)) | facts
    return facts


def _decoded(key: str, value: object) -> Json:
    """Return the facts in a stored value, which is JSON, JSON in hexadecimal, or plain text."""
    if not isinstance(value, str):
        return {}
    spellings = [value.encode()]
    with contextlib.suppress(ValueError):
        spellings.append(bytes.fromhex(value))
    for spelling in spellings:
        wrapped = parse_leniently(b'{"value":' + spelling + b"}")  # it parses only objects
        if wrapped:
            decoded = wrapped["value"]
            return decoded if isinstance(decoded, dict) else {key: decoded}
    return {key: value}
