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
    json_lines,
    recent_files,
    rows,
    seconds,
)
from grokview.store.sources.titles_only import Window

_INTERACTIVE = ("cli", "vscode", {"custom": "atlas"}, {"custom": "chatgpt"})
_ROLLOUT_NAME = re.compile(r"rollout-.*-(?P<id>[0-9a-fA-F-]{36})\.jsonl(\.zst)?")
_INJECTED = ("<environment_context>", "<user_instructions>", "# AGENTS.md instructions")
_HEAD_BYTES = 256 << 10
_HEAD_LINES = 20
_LARGEST_ZSTD_WINDOW = 8 << 20


def scan(root: Path, window: Window) -> Iterator[Session]:
    """Yield the sessions of the newest database that has any; else those of the rollout files."""
    failure = None
    for database in _databases(root):
        try:
            sessions = sorted(_threads(database, window), key=newest_first)
        except OSError as error:
            failure = error
            continue
        if sessions:
            yield from sessions
            return
    files = [path for year in folders(root / "sessions") for path in year.glob("*/*/rollout-*")]
    for modified, path in recent_files(files, window):
        with contextlib.suppress(OSError):
            if session := _rollout(path, modified):
                yield session
    if failure:
        raise failure


def _databases(root: Path) -> list[Path]:
    """Return the databases, the one with the highest version first."""
    found = []
    for path in root.iterdir():
        if name := re.fullmatch(r"state_(?P<version>\d+)\.sqlite", path.name):
            found.append((int(name["version"]), path))
    return [path for _, path in sorted(found, reverse=True)]


def _threads(database: Path, window: Window) -> Iterator[Session]:
    root = database.parent
    for row in rows(database, "SELECT * FROM threads WHERE archived = 0"):
        session = Session(
            id=as_str(row.get("id")),
            title=first_text(row.get("title"), row.get("first_user_message")),
            cwd=as_str(row.get("cwd")),
            path=str(root / as_str(row.get("rollout_path"))),
            updated_at=seconds(row.get("updated_at_ms") or row.get("updated_at")),
            source="codex",
            branch=first_text(row.get("git_branch")),
        )
        with contextlib.suppress(ValueError, OSError):  # one odd row does not hide the others
            is_wanted = as_uuid(session.id) and window.wants(session)
            if is_wanted and _is_interactive(row) and _has_rollout(root, session):
                yield session


def _is_interactive(row: Json) -> bool:
    source = as_str(row.get("source"))
    if source.startswith("{"):
        return json.loads(source) in _INTERACTIVE
    return source in _INTERACTIVE


def _has_rollout(root: Path, session: Session) -> bool:
    """Whether the session's file exists, perhaps compressed, and lies in Codex's own folders."""
    own_folders = [root.resolve() / name for name in ("sessions", "archived_sessions")]
    for suffix in ("", ".zst"):
        path = Path(session.path + suffix).resolve()
        is_inside = any(path.is_relative_to(folder) for folder in own_folders)
        if is_inside and session.id in path.name and path.is_file():
            return True
    return False


def _rollout(path: Path, modified: float) -> Session | None:
    name = _ROLLOUT_NAME.fullmatch(path.name)
    if name is None:
        return None
    first_lines = _head(path).split(b"\n")[:_HEAD_LINES]
    lines = json_lines(b"\n".join(first_lines))
    meta = _session_meta(lines)
    if meta.get("id") != name["id"] or meta.get("source") not in _INTERACTIVE:
        return None
    prompts = [_typed_text(as_dict(line.get("payload"))) for line in lines]
    return Session(
        id=name["id"],
        title=first_text(*prompts),
        cwd=as_str(meta.get("cwd")),
        path=str(path),
        updated_at=modified,
        source="codex",
        branch=first_text(as_dict(meta.get("git")).get("branch"), meta.get("git_branch")),
    )


def _session_meta(lines: list[Json]) -> Json:
    for line in lines:
        if line.get("type") == "session_meta":
            return as_dict(line.get("payload"))
    return {}


def _head(path: Path) -> bytes:
    with open(path, "rb") as file:
        if path.suffix != ".zst":
            return file.read(_HEAD_BYTES)
        import zstandard

        try:
            unpacker = zstandard.ZstdDecompressor(max_window_size=_LARGEST_ZSTD_WINDOW)
            return unpacker.stream_reader(file).read(_HEAD_BYTES)
        except zstandard.ZstdError:
            return b""


def _typed_text(payload: Json) -> str:
    if payload.get("type") == "user_message":
        return as_str(payload.get("message"))
    if payload.get("type") != "message" or payload.get("role") != "user":
        return ""
    text = first_text(*(block.get("text") for block in as_dicts(payload.get("content"))))
    return "" if text.startswith(_INJECTED) else text
