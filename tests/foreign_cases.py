"""Unpacks a recorded store of Claude Code or Codex into a scratch home, as if just written."""

import json
import re
import sqlite3
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from grokview.store import Store
from tests.cases import RECORDED_HOME, RECORDINGS

_FOREIGN = RECORDINGS / "foreign"
FOREIGN_NAMES = sorted(path.parent.name for path in _FOREIGN.glob("*/case.json"))
CLAUDE_NAMES = [name for name in FOREIGN_NAMES if name.startswith("claude")]
CODEX_NAMES = [name for name in FOREIGN_NAMES if name.startswith("codex")]


@dataclass
class ForeignCase:
    cwd: Path
    id: str
    root: Path  # of the tool's store
    files: list[Path]  # the transcripts
    facts: dict

    @property
    def session(self):
        return Store().find(self.id)


def _slug(path):
    return re.sub("[^A-Za-z0-9]", "-", path)


def unpack_foreign(name, home):
    def moved(text):
        return text.replace(_slug(RECORDED_HOME), _slug(str(home))).replace(
            RECORDED_HOME, str(home)
        )

    facts = json.loads(moved((_FOREIGN / name / "case.json").read_text()))
    recorded = _FOREIGN / name / facts["tool"]
    root = home / f".{facts['tool']}"
    for source in sorted(path for path in recorded.rglob("*") if path.is_file()):
        target = root / moved(str(source.relative_to(recorded)))
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.name.endswith(".sqlite.json"):
            _write_database(target.with_suffix(""), json.loads(moved(source.read_text())))
        elif source.suffix in (".json", ".jsonl"):
            target.write_text(moved(source.read_text()))
        else:
            target.write_bytes(source.read_bytes())
    cwd = Path(facts["cwd"])
    cwd.mkdir(parents=True, exist_ok=True)
    files = [home / path for path in facts["files"]]
    return ForeignCase(cwd, facts["session_id"], root, files, facts)


def _write_database(path, tables):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("PRAGMA synchronous = OFF")
        for name, table in tables.items():
            columns = ", ".join(table["columns"])
            places = ", ".join("?" for _ in table["columns"])
            database.execute(f"CREATE TABLE IF NOT EXISTS {name} ({columns})")
            database.executemany(f"INSERT INTO {name} VALUES ({places})", table["rows"])
        now = int(time.time())
        database.execute("UPDATE threads SET updated_at = ?, updated_at_ms = ?", (now, now * 1000))
