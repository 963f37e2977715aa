"""Claude Code keeps a JSON Lines file for each session."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

from grokview.store.disk.values import Json, as_dict, as_dicts, as_str
from grokview.store.model.ids import as_uuid
from grokview.store.model.project import Project
from grokview.store.model.session import Session
from grokview.store.sources.foreign_files import first_text, folders, json_lines, recent_files
from grokview.store.sources.titles_only import Window

_END_BYTES = 64 << 10  # only this much is read at each end of a file
_LONGEST_HEAD = 4 << 20  # unless it takes more to reach a line that names the directory
_LONGEST_FOLDER_NAME = 200
_TITLE_KEYS = ("customTitle", "aiTitle", "lastPrompt", "summary")  # the best first


def scan(root: Path, window: Window) -> Iterator[Session]:
    projects = folders(root / "projects")
    if window.project:
        names = _folder_names(window.project)
        projects = [folder for folder in projects if folder.name.startswith(names)]
    files = [path for folder in projects for path in folder.glob("*.jsonl") if as_uuid(path.stem)]
    for modified, path in recent_files(files, window):
        with contextlib.suppress(OSError):
            if session := _session(path, modified):
                yield session


def _folder_names(project: Project) -> tuple[str, ...]:
    """Return what Claude Code calls the folders for a project's directories."""
    paths = (project.directory, str(Path(project.directory).resolve()), *project.checkouts)
    return tuple(re.sub("[^A-Za-z0-9]", "-", path)[:_LONGEST_FOLDER_NAME] for path in paths)


def _session(path: Path, modified: float) -> Session | None:
    head, tail = _ends(path)
    cwd = _first_value(head, "cwd")
    if not cwd or head[0].get("isSidechain") is True:
        return None
    newest_first = [*reversed(tail), *reversed(head)]
    titles = [_first_value(newest_first, key) for key in _TITLE_KEYS]
    return Session(
        id=path.stem,
        title=first_text(*titles, _first_prompt(head)),
        cwd=cwd,
        path=str(path),
        updated_at=modified,
        source="claude",
        branch=first_text(_first_value(newest_first, "gitBranch")),
    )


def _ends(path: Path) -> tuple[list[Json], list[Json]]:
    """Return a file's first lines, and its last ones unless those reach that far."""
    with open(path, "rb") as file:
        size = path.stat().st_size
        length = _END_BYTES
        head = json_lines(file.read(length))
        while not _first_value(head, "cwd") and length < min(size, _LONGEST_HEAD):
            length *= 4
            file.seek(0)
            head = json_lines(file.read(length))
        if size <= length:
            return head, []
        file.seek(size - _END_BYTES)
        return head, json_lines(file.read(_END_BYTES))


def _first_value(lines: list[Json], key: str) -> str:
    for line in lines:
        value = line.get(key)
        if isinstance(value, str):
            return value
    return ""


def _first_prompt(head: list[Json]) -> str:
    """Return the first thing that the user typed. A slash command counts only if it is all."""
    slash_command = ""
    for line in head:
        for text in _user_texts(line):
            if named := re.search("<command-name>(.*?)</command-name>", text):
                slash_command = slash_command or named[1]
            elif shell := re.search("<bash-input>(.*?)</bash-input>", text, re.DOTALL):
                return f"! {shell[1]}"
            elif text and not re.match(r"\[Request interrupted by user|<[a-z]", text):
                return text
    return slash_command


def _user_texts(line: Json) -> list[str]:
    if line.get("type") != "user" or line.get("isMeta") or line.get("isCompactSummary"):
        return []
    content = as_dict(line.get("message")).get("content")
    if isinstance(content, str):
        return [content.strip()]
    blocks = as_dicts(content)
    if any(block.get("type") == "tool_result" for block in blocks):
        return []
    return [as_str(block.get("text")).strip() for block in blocks]
