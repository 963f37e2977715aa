"""Codex lists its threads in a database, and keeps a rollout file for each."""

import contextlib
import json
import re
from collections.abc import Iterator
from pathlib import Path

from grokview.store.disk.values import Json, as_dict, as_dicts, as_str
from grokview.store.model.ids import as_uuid
from grokview.store.model.session import Session, newest_first
from grokview.store.sources.foreign_files import (
    first_text,
    folders,
    recent_files,
    records,
    rows,
    seconds,
)
from grokview.store.sources.titles_only import Window

_INTERACTIVE = ("cli", "vscode", {"custom": "atlas"}, {"custom": "chatgpt"})
_ROLLOUT = re.compile(r"rollout-.*-([0-9a-fA-F-]{36})\.jsonl(\.zst)?")
_HEAD_BYTES = 256 << 10
_HEAD_LINES = 20


def scan(root: Path, window: Window) -> Iterator[Session]:
    names = (re.fullmatch(r"state_(\d+)\.sqlite", path.name) for path in root.iterdir())
    failure = None
    for _, name in sorted(((int(m[1]), m[0]) for m in names if m), reverse=True):
        try:
            if sessions := sorted(_threads(root / name, window), key=newest_first):
                yield from sessions
                return
        except OSError as error:
            failure = error
    files = (path for year in folders(root / "sessions") for path in year.glob("*/*/rollout-*"))
    for modified, path in recent_files(files, window):
        with contextlib.suppress(OSError):
            if session := _rollout(path, modified):
                yield session
    if failure:
        raise failure


def _threads(database: Path, window: Window) -> Iterator[Session]:
    for row in rows(database, "SELECT * FROM threads WHERE archived = 0"):
        thread_id, source = as_str(row.get("id")), as_str(row.get("source"))
        session = Session(
            thread_id,
            first_text(row.get("title"), row.get("first_user_message")),
            as_str(row.get("cwd")),
            str(database.parent / as_str(row.get("rollout_path"))),
            seconds(row.get("updated_at_ms") or row.get("updated_at")),
            "codex",
            branch=first_text(row.get("git_branch")),
        )
        with contextlib.suppress(ValueError, OSError):
            wanted = as_uuid(thread_id) and window.wants(session)
            interactive = (json.loads(source) if source[:1] == "{" else source) in _INTERACTIVE
            if wanted and interactive and _has_rollout(database.parent, session):
                yield session


def _has_rollout(root: Path, session: Session) -> bool:
    homes = [root.resolve() / name for name in ("sessions", "archived_sessions")]
    paths = (Path(session.path + suffix).resolve() for suffix in ("", ".zst"))
    return any(
        session.id in path.name and path.is_file() and any(map(path.is_relative_to, homes))
        for path in paths
    )


def _rollout(path: Path, modified: float) -> Session | None:
    name = _ROLLOUT.fullmatch(path.name)
    lines = records(b"\n".join(_head(path).split(b"\n")[:_HEAD_LINES])) if name else []
    meta = next((as_dict(r.get("payload")) for r in lines if r.get("type") == "session_meta"), {})
    if not name or meta.get("id") != name[1] or meta.get("source") not in _INTERACTIVE:
        return None
    title = first_text(*(_said(as_dict(line.get("payload"))) for line in lines))
    branch = first_text(as_dict(meta.get("git")).get("branch"), meta.get("git_branch"))
    cwd = as_str(meta.get("cwd"))
    return Session(name[1], title, cwd, str(path), modified, "codex", branch=branch)


def _head(path: Path) -> bytes:
    with open(path, "rb") as file:
        if path.suffix != ".zst":
            return file.read(_HEAD_BYTES)
        import zstandard

        try:
            unpacker = zstandard.ZstdDecompressor(max_window_size=8 << 20)
            return unpacker.stream_reader(file).read(_HEAD_BYTES)
        except zstandard.ZstdError:
            return b""


def _said(payload: Json) -> str:
    if payload.get("type") == "user_message":
        return as_str(payload.get("message"))
    if (payload.get("type"), payload.get("role")) != ("message", "user"):
        return ""
    text = first_text(*(block.get("text") for block in as_dicts(payload.get("content"))))
    injected = ("<environment_context>", "<user_instructions>", "# AGENTS.md instructions")
    return "" if text.startswith(injected) else text
