"""What Codex keeps of its threads beside their rollouts: a database, and a file of names."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from grokview.store.disk.lines import is_blank, parse, read_lines
from grokview.store.disk.values import Json, as_str, parse_leniently
from grokview.store.sources.foreign.files import first_text, modified_at, rows, seconds


class Row(NamedTuple):
    rollout_name: str = ""  # of the live one
    cwd: str = ""
    source: object = None  # what started it, in Codex's own form
    is_archived: bool = False
    updated_at: float = 0.0
    name: str = ""
    first_prompt: str = ""
    model: str = ""
    branch: str = ""


class Names(NamedTuple):
    by_id: dict[str, str]
    is_damaged: bool  # so that some may be missing


def read_rows(root: Path) -> dict[str, Row]:
    """Return the threads of the newest database that has any, by id. It may raise `OSError`."""
    failure = None
    for database in _databases(root):
        try:
            found = list(rows(database, "SELECT * FROM threads"))
        except OSError as error:
            failure = error
            continue
        if found:
            return {as_str(stored.get("id")): _row(stored) for stored in reversed(found)}
    if failure:
        raise failure
    return {}


def _databases(root: Path) -> list[Path]:
    """Return the databases, the one with the highest version first."""
    found = []
    for path in root.iterdir():
        if name := re.fullmatch(r"state_(?P<version>\d+)\.sqlite", path.name):
            found.append((int(name["version"]), path))
    return [path for _, path in sorted(found, reverse=True) if path.is_file()]


def _row(stored: Json) -> Row:
    source = as_str(stored.get("source"))
    return Row(
        rollout_name=os.path.basename(as_str(stored.get("rollout_path"))),
        cwd=as_str(stored.get("cwd")),
        source=parse_leniently(source.encode()) if source.startswith("{") else source or None,
        is_archived=bool(stored.get("archived")),
        updated_at=seconds(stored.get("updated_at_ms") or stored.get("updated_at")),
        name=first_text(stored.get("name")),
        first_prompt=first_text(stored.get("title"), stored.get("first_user_message")),
        model=first_text(stored.get("model")),
        branch=first_text(stored.get("git_branch")),
    )


def read_names(path: str) -> Names:
    """Return each thread's last name in `session_index.jsonl`."""
    by_id: dict[str, str] = {}
    if modified_at(path) is None:
        return Names(by_id, is_damaged=False)
    is_damaged = False
    try:
        for _, _, line in read_lines(Path(path)):
            record = parse(line)
            if record is None and line and line.endswith(b"\n") and not is_blank(line):
                is_damaged = True
            elif record and isinstance(record.get("thread_name"), str):
                by_id[as_str(record.get("id"))] = first_text(record["thread_name"])
    except OSError:
        is_damaged = True
    return Names(by_id, is_damaged)
