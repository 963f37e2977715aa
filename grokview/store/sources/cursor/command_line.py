"""Cursor's command line keeps a folder for each chat, under the MD5 of its directory."""

import contextlib
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from grokview.store.disk.values import Json, as_str, parse_leniently, read_object
from grokview.store.model.project import current_project
from grokview.store.model.session import Session
from grokview.store.sources.foreign_files import first_text, folders, rows, seconds
from grokview.store.sources.titles_only import Window

_KEYS = ("0", "metadata", "updatedAtMs", "title", "name", "cwd")


def scan(root: Path, window: Window) -> Iterator[Session]:
    project = window.project or current_project()
    paths = (project.directory, os.path.realpath(project.directory), *project.checkouts)
    known = {hashlib.md5(os.fsencode(p), usedforsecurity=False).hexdigest(): p for p in paths}
    sessions = []
    failure = None
    for chat in (chat for group in folders(root) for chat in folders(group)):
        try:
            modified = max((path.stat().st_mtime for path in chat.iterdir()), default=0.0)
            if modified >= window.oldest:
                sessions.append(_session(chat, known.get(chat.parent.name, ""), modified))
        except OSError as error:
            failure = error
    yield from sorted(sessions, key=lambda session: -session.updated_at)
    if failure:
        raise failure


def _session(chat: Path, likely_cwd: str, modified: float) -> Session:
    facts = read_object(chat / "meta.json") or {}
    if (chat / "store.db").is_file() and not (facts.get("title") and facts.get("updatedAtMs")):
        stored = {str(r["key"]): r["value"] for r in rows(chat / "store.db", _META)}
        for key in _KEYS:
            facts = _decoded(key, stored.get(key)) | facts
    return Session(
        chat.name,
        first_text(facts.get("title"), facts.get("name")),
        as_str(facts.get("cwd") or facts.get("workspacePath")) or likely_cwd,
        str(chat),
        seconds(facts.get("updatedAtMs") or facts.get("lastUpdatedAt")) or modified,
        "cursor",
        kind="cli",
    )


_META = "SELECT key, CAST(value AS TEXT) AS value FROM meta LIMIT 32"


def _decoded(key: str, value: object) -> Json:
    """A value is JSON, or JSON in hexadecimal, or plain text."""
    if not isinstance(value, str):
        return {}
    spellings = [value.encode()]
    with contextlib.suppress(ValueError):
        spellings.append(bytes.fromhex(value))
    for spelling in spellings:
        if wrapped := parse_leniently(b'{"value":' + spelling + b"}"):
            return (
                wrapped["value"] if isinstance(wrapped["value"], dict) else {key: wrapped["value"]}
            )
    return {key: value}
