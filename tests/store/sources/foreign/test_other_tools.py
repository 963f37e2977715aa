import contextlib
import hashlib
import json
import os
import re
import sqlite3
import time
import uuid

import pytest
import zstandard

from grokview.store import StoreError
from grokview.store.api import Store
from grokview.store.model.session import Session
from tests.support import tree, write_jsonl

ID = "019fc8be-3658-7ca3-9e29-000000000001"


def listed(cli, *options):
    return [(row["source"], row["title"]) for row in cli("list", "--json", *options).json]


def claude(home, *lines, cwd=None, days_old=0):
    cwd = str(cwd or home)
    path = home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", cwd) / f"{uuid.uuid4()}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    write_jsonl(path, [{"cwd": cwd, **line} for line in lines])
    os.utime(path, (time.time() - days_old * 86400,) * 2)


def said(text, **fields):
    return {"type": "user", "message": {"content": text}, **fields}


def database(path, schema, *rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute(f"CREATE TABLE {schema}")
        for row in rows:
            connection.execute(
                f"INSERT INTO {schema.partition('(')[0]} VALUES ({','.join('?' * len(row))})", row
            )


def rollout(home, source="cli", packed=False):
    meta = {"type": "session_meta", "payload": {"id": ID, "cwd": str(home), "source": source}}
    messages = [
        {
            "payload": {
                "type": "message",
                "role": "user",
                "content": [{"type": "input_text", "text": text}],
            }
        }
        for text in ("<environment_context>x", "From the rollout")
    ]
    data = "".join(json.dumps(line) + "\n" for line in (meta, *messages)).encode()
    path = (
        home / f".codex/sessions/2026/01/02/rollout-2026-01-02T03-04-05-{ID}.jsonl{'.zst' * packed}"
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(zstandard.compress(data) if packed else data)
    return path


@pytest.mark.parametrize(
    ("lines", "title"),
    [
        (
            [
                said("Prompt"),
                {"aiTitle": "Made"},
                {"customTitle": "Old"},
                {"customTitle": " My\n title"},
            ],
            "My title",
        ),
        (
            [
                said("Meta", isMeta=True),
                said("<local-command>x"),
                said([{"type": "text", "text": "Real"}]),
            ],
            "Real",
        ),
        ([said("<command-name>/init</command-name>")], "/init"),
        ([said("<bash-input>ls</bash-input>")], "! ls"),
        ([said("x" * 300)], "x" * 199 + "…"),
        ([said("Side", isSidechain=True)], None),
    ],
)
def test_claudes_titles(lines, title, home, cli):
    claude(home, *lines)
    assert listed(cli) == [("claude", title)] * bool(title)


def test_the_newest_fifty_within_thirty_days_of_this_project(home, cli, workspace):
    for number in range(52):
        claude(home, said(f"n{number}"), days_old=number / 2)
    claude(home, said("Old"), days_old=31)
    claude(home, said("Elsewhere"), cwd=workspace)
    assert listed(cli) == [("claude", f"n{number}") for number in range(50)]
    assert len(listed(cli, "--all", "--foreign-days", 40, "--foreign-limit", 99)) == 54


@pytest.mark.parametrize(
    ("options", "found"), [({}, 1), ({"packed": True}, 1), ({"source": "exec"}, 0)]
)
def test_codex_rollouts(options, found, home, cli):
    rollout(home, **options)
    assert listed(cli) == [("codex", "From the rollout")] * found


def test_codexs_database_and_both_cursors_are_read_and_left_alone(home, cli):
    now = int(time.time())
    columns = "threads(id, rollout_path, source, cwd, archived, updated_at, title)"
    row = ID, str(rollout(home)), "vscode", str(home)
    database(
        home / ".codex/state_5.sqlite",
        columns,
        (*row, 0, now - 20, "Thread"),
        (*row, 1, now, "Archived"),
    )
    chat = json.dumps({"name": "Desktop", "workspaceIdentifier": {"uri": {"fsPath": str(home)}}})
    columns = "composerHeaders(composerId, lastUpdatedAt, value, isArchived, isSubagent)"
    rows = ("a", (now - 10) * 1000, chat, 0, None), ("b", now * 1000, chat, 0, 1)
    database(home / ".config/Cursor/User/globalStorage/state.vscdb", columns, *rows)
    folder = home / ".cursor/chats" / hashlib.md5(bytes(home)).hexdigest() / ID
    database(
        folder / "store.db", "meta(key, value)", ("0", json.dumps({"name": "CLI"}).encode().hex())
    )
    before = tree(home)
    assert listed(cli) == [("cursor", "CLI"), ("cursor", "Desktop"), ("codex", "Thread")]
    assert tree(home) == before
    assert [hit["title"] for hit in cli("search", "source:codex", "--json").json] == ["Thread"]


def test_an_unreadable_store_costs_one_warning(home, cli):
    claude(home, said("Fine"))
    rollout(home)
    (home / ".codex/state_1.sqlite").write_bytes(b"not a database" * 100)
    result = cli("list", "--json")
    assert {row["source"] for row in result.json} == {"claude", "codex"}
    assert result.err.count("warning") == 1


@pytest.mark.parametrize(
    ("source", "own"),
    [
        ("claude", ["claude", "--resume"]),
        ("codex", ["codex", "resume"]),
        ("cursor", ["cursor-agent", "--resume"]),
    ],
)
def test_handing_over(source, own, home):
    session = Session(ID, "Title", str(home), "", 0, source)
    hand_over = Store(home).hand_over
    assert hand_over(session)[:2] == (str(home), [*own, ID])
    (home / f"skills/resume-{source}").mkdir(parents=True)
    (home / f"skills/resume-{source}/SKILL.md").touch()
    assert hand_over(session).argv == ["grok", f"/resume-{source} {ID}"]
    for hostile in ("--yolo", "a b", "a;b", ""):
        with pytest.raises(StoreError, match="not a safe id"):
            hand_over(session._replace(id=hostile))


def test_an_id_from_the_list_can_be_resumed_and_shown(home, cli):
    rollout(home)
    assert cli("resume", ID, "--print", "--json").json["argv"] == ["codex", "resume", ID]
    entries = cli("show", ID, "--json").json["items"]
    typed = [entry["text"] for entry in entries if not entry["synthetic_reason"]]
    assert typed == ["From the rollout"]
