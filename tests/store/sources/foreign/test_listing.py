"""Names, families and bounds in the lists of Claude Code and Codex, and finding their sessions."""

import contextlib
import json
import os
import shutil
import sqlite3
import time
import uuid

import pytest

from grokview.store import Store, StoreError
from tests.support import Handmade, tree, write_jsonl

OTHER = "00000000-0000-4000-8000-000000000000"
PADDING = [{"type": "api-request", "text": "x" * 50_000}] * 12


def listed(**bounds):
    return Store(**bounds).catalog(everywhere=True).load()


def titles(**bounds):
    return [session.title for session in listed(**bounds) if not session.hidden]


def said(text, **fields):
    return {"type": "user", "message": {"content": text}, "uuid": str(uuid.uuid4()), **fields}


def transcript(home, *lines, days_old=0):
    path = home / ".claude/projects/-elsewhere" / f"{uuid.uuid4()}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    write_jsonl(path, [{"cwd": "/elsewhere", "sessionId": path.stem, **line} for line in lines])
    os.utime(path, (time.time() - days_old * 86400,) * 2)
    return path


@pytest.mark.parametrize(
    ("lines", "title"),
    [
        ([*PADDING, {"customTitle": "Deep"}, *PADDING, {"aiTitle": "Made"}], "Deep"),
        ([*PADDING, {"aiTitle": "Deep"}, *PADDING, {"lastPrompt": "Last"}], "Deep"),
        ([{"customTitle": "Own"}, {"customTitle": "Parent's", "sessionId": OTHER}], "Own"),
        ([{"aiTitle": "Parent's", "sessionId": OTHER}], "Asked"),
        ([said("Quoted", toolUseResult={"customTitle": "Nested"})], "Asked"),
        ([{"type": "summary", "summary": "Another's", "leafUuid": OTHER}], "Asked"),
        ([{"type": "summary", "summary": "Own", "leafUuid": "a1"}, said("More", uuid="a1")], "Own"),
    ],
)
def test_a_name_is_found_anywhere_and_is_the_sessions_own(lines, title, home):
    transcript(home, said("Asked"), *lines)
    assert titles() == [title]


def test_names_beside_the_transcripts(home):
    renamed = transcript(home, said("First"), {"aiTitle": "Made"})
    summed = transcript(home, said("Second"), days_old=1)
    beside = transcript(home, said("Third"), days_old=2)
    entries = [
        {"sessionId": renamed.stem, "customTitle": "Indexed", "summary": "Not this"},
        {"sessionId": summed.stem, "summary": "Summed up"},
        {"sessionId": OTHER, "customTitle": "Another's"},
    ]
    renamed.with_name("sessions-index.json").write_text(json.dumps({"entries": entries}))
    beside.with_suffix("").mkdir()
    (beside.with_suffix("") / "custom-title.json").write_text('{"customTitle": "Beside"}')
    assert titles() == ["Indexed", "Summed up", "Beside"]


def test_a_session_of_local_commands_is_empty_and_takes_no_place(home):
    transcript(
        home,
        said("<command-name>/clear</command-name>"),
        said("<command-name>/model</command-name>"),
        said("<local-command-stdout>Set</local-command-stdout>"),
        {"customTitle": "Named"},
    )
    transcript(home, said("<div> is unclosed", origin={"kind": "human"}), days_old=1)
    found = [(session.title, session.is_empty) for session in listed(foreign_limit=1)]
    assert found == [("Named", True), ("<div> is unclosed", False)]


def test_both_kinds_of_claudes_forks_have_their_parent(foreign):
    parent_id = foreign("claude-forked").facts["parent_id"]
    by_start = {session.id[:4]: session for session in listed()}
    assert {start: each.parent_id for start, each in by_start.items()} == {
        "da40": None,
        "6ab3": parent_id,
        "b546": parent_id,
        "0b12": None,
    }
    made = sorted(by_start, key=lambda start: by_start[start].created_at)
    assert made == ["da40", "6ab3", "b546", "0b12"]
    assert [start for start, each in by_start.items() if each.is_empty] == ["0b12"]


def test_a_copy_that_is_older_than_its_file_is_of_the_session_that_wrote_it(home):
    def at(second):
        return {"timestamp": f"2020-01-01T00:00:{second:02}Z"}

    def queued(second):
        return {"type": "queue-operation", "cwd": None, **at(second)}

    one = said("One", **at(1))
    two = said("Two", **at(11))
    root = transcript(home, queued(0), one, said("Later", **at(30)))
    fork = transcript(home, queued(10), one, two)
    forks_fork = transcript(home, queued(20), one, two, said("Three", **at(21)))
    assert {session.id: session.parent_id for session in listed()} == {
        root.stem: None,
        fork.stem: root.stem,
        forks_fork.stem: fork.stem,
    }


def test_a_mention_of_another_session_makes_no_fork(home):
    earlier = transcript(home, said("Before /clear"))
    transcript(home, said("After"), said("More", session_id=earlier.stem))
    assert [session.parent_id for session in listed()] == [None, None]


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("claude-subagent", "Update tax rate"),
        ("claude-old", "SUBTASK: print a number"),
        ("codex-subagent", "tax_rate"),
    ],
)
def test_a_subagent_is_listed_under_its_session_and_found_by_id(name, title, foreign, store):
    case = foreign(name)
    sessions = listed(foreign_limit=1)
    (child,) = [each for each in sessions if each.is_subagent and not each.is_empty]
    assert (child.title, child.parent_id, child.hidden) == (title, case.id, True)
    assert store.find_any(child.id) == child
    assert store.find_any(case.id[:8]).id == case.id
    with pytest.raises(StoreError, match=f"grokview resume {case.id}"):
        store.hand_over(child)


@pytest.mark.parametrize("name", ["codex-everyday", "codex-rewound", "codex-forked"])
def test_codex_needs_no_database(name, foreign):
    case = foreign(name)
    with_database = {each._replace(updated_at=0) for each in listed()}
    (case.root / "state_5.sqlite").unlink()
    assert {each._replace(updated_at=0) for each in listed()} == with_database
    session = Store().find_any(case.id)
    assert session.path == str(case.files[-1])
    assert session.parent_id == case.facts.get("parent_id")
    assert session.title == ("Cart quantities" if "everyday" in name else "Fix the cart total")


def test_an_archived_thread_is_not_listed_but_is_found(foreign):
    case = foreign("codex-old")
    (case.root / "archived_sessions").mkdir()
    shutil.move(case.files[0], case.root / "archived_sessions")
    assert listed() == []
    assert Store().find_any(case.id[:13]).id == case.id


@pytest.mark.parametrize("side_files", [("-wal", "-shm"), ("-wal",)])
def test_a_write_ahead_log_is_read_and_left_alone(side_files, foreign, tmp_path):
    case = foreign("codex-direct")
    live = shutil.move(case.root / "state_5.sqlite", tmp_path)
    with contextlib.closing(sqlite3.connect(live, isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("UPDATE threads SET name = 'Only in the log'")
        for suffix in ("", *side_files):
            shutil.copy(f"{live}{suffix}", case.root)
    before = tree(case.root)
    assert titles() == ["Only in the log"]
    assert tree(case.root) == before


def test_the_list_says_which_bound_hides_something(home, cli):
    for days in (0, 1, 40):
        transcript(home, said(f"{days} days"), days_old=days)
    transcript(home, said("<command-name>/clear</command-name>"), days_old=60)
    assert "raise --foreign-days." in cli("list", "--all").err
    assert "raise --foreign-limit." in cli("list", "--all", "--foreign-limit", 1).err
    assert cli("list", "--all", "--foreign-days", 50, "--foreign-limit", 3).err == ""


def test_a_session_that_the_bounds_hide_is_found(home):
    path = transcript(home, said("Long ago"), days_old=400)
    store = Store(foreign_limit=0)
    for reference in (path.stem, path.stem[:6].upper(), "long  AGO"):
        assert store.find_any(reference).path == str(path)


def test_a_title_of_several_tools_lists_them_all(foreign, cli):
    cases = [foreign("claude-everyday"), foreign("codex-everyday")]
    own = Handmade(cases[0].cwd, "Cart quantities")
    lines = cli("pin", "cart quantities", code=1).err.splitlines()[1:]
    assert {line.split()[0] for line in lines} == {own.id, *(case.id for case in cases)}


def test_the_cache_never_changes_the_list(home):
    path = transcript(home, said("Asked"), {"customTitle": "One"}, *PADDING * 4)
    assert titles() == titles() == ["One"]
    times = path.stat()
    path.write_bytes(path.read_bytes().replace(b'"One"', b'"Two"'))
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert titles() == ["Two"]
    kept = list(home.glob(".cache/grokview/*/claude-listing-1/*"))
    assert kept
    for file in kept:
        file.write_bytes(file.read_bytes()[:-9])
    assert titles() == ["Two"]
