"""Claude Code keeps a JSON Lines file for each session."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

from grokview.store.disk.values import Json, as_dict, as_dicts, as_str
from grokview.store.model.ids import as_uuid
from grokview.store.model.session import Session
from grokview.store.sources.foreign_files import first_text, folders, recent_files, records
from grokview.store.sources.titles_only import Window

_END = 64 << 10
_LONGEST_HEAD = 4 << 20


def scan(root: Path, window: Window) -> Iterator[Session]:
    projects = folders(root / "projects")
    if project := window.project:
        paths = (project.directory, str(Path(project.directory).resolve()), *project.checkouts)
        slugs = tuple(re.sub("[^A-Za-z0-9]", "-", path)[:200] for path in paths)
        projects = [folder for folder in projects if folder.name.startswith(slugs)]
    files = (path for folder in projects for path in folder.glob("*.jsonl") if as_uuid(path.stem))
    for modified, path in recent_files(files, window):
        with contextlib.suppress(OSError):
            head, tail = _ends(path)
            cwd = _cwd(head)
            if cwd and head[0].get("isSidechain") is not True:
                latest = [*reversed(tail), *reversed(head)]
                keys = ("customTitle", "aiTitle", "lastPrompt", "summary")
                title = first_text(*(_latest(latest, key) for key in keys), _first_prompt(head))
                branch = first_text(_latest(latest, "gitBranch"))
                yield Session(path.stem, title, cwd, str(path), modified, "claude", branch=branch)


def _ends(path: Path) -> tuple[list[Json], list[Json]]:
    with open(path, "rb") as file:
        size, length = path.stat().st_size, _END
        head = records(file.read(length))
        while not _cwd(head) and length < min(size, _LONGEST_HEAD):
            length *= 4
            file.seek(0)
            head = records(file.read(length))
        file.seek(max(0, size - _END))
        return head, records(file.read(_END)) if size > length else []


def _cwd(head: list[Json]) -> str:
    return _latest(head, "cwd")


def _latest(lines: list[Json], key: str) -> str:
    return next((line[key] for line in lines if isinstance(line.get(key), str)), "")


def _first_prompt(head: list[Json]) -> str:
    command = ""
    for line in head:
        if line.get("type") != "user" or line.get("isMeta") or line.get("isCompactSummary"):
            continue
        content = as_dict(line.get("message")).get("content")
        blocks = [{"text": content}] if isinstance(content, str) else as_dicts(content)
        if any(block.get("type") == "tool_result" for block in blocks):
            continue
        for text in filter(None, (as_str(block.get("text")).strip() for block in blocks)):
            if named := re.search("<command-name>(.*?)</command-name>", text):
                command = command or named[1]
            elif shell := re.search("<bash-input>(.*?)</bash-input>", text, re.DOTALL):
                return f"! {shell[1]}"
            elif not re.match(r"\[Request interrupted by user|<[a-z]", text):
                return text
    return command
