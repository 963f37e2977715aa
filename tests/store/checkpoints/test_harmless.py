"""Whatever goes wrong, the hook ends quietly, and a checkpoint is whole or absent."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from grokview.store.checkpoints import copying, layout, stat_cache, taking, upkeep
from grokview.store.checkpoints.database import locked
from grokview.store.checkpoints.events import MODULE, Event
from grokview.store.checkpoints.payload import parse_payload

KILLED_WHILE_WRITING = """
import os, sys
from grokview import hook
from grokview.store.checkpoints import batch, marking

def die(root, *_):
    root._database.execute("PRAGMA cache_size = 1")  # so that the file itself has changed
    root._database.execute("INSERT INTO packs (data) VALUES (zeroblob(99999))")
    os.kill(os.getpid(), 9)

batch._MOST_CHANGES = 0
marking.Root.mark = die
hook.main()
"""


def start_hook(watched, given, *options):
    command = [sys.executable, *(options or ["-m", MODULE]), watched.home]
    package = Path(upkeep.__file__).parents[3]
    return subprocess.run(command, input=given, capture_output=True, cwd=package)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(taking, "_LONGEST_QUEUE", 0.0)
    monkeypatch.setattr(taking, "_BUSY_WAIT", 0.0)


def test_the_hook_imports_nothing_slow_when_nothing_has_changed(watched, monkeypatch):
    monkeypatch.setattr(stat_cache, "_FINE_TICK", 0)
    watched.take()
    given = json.dumps(watched.payload()).encode()
    done = start_hook(watched, given, "-S", "-X", "importtime", "-m", MODULE)
    imported = {line.split()[-1] for line in done.stderr.decode().splitlines()}
    assert [mark.is_whole for mark in watched.reader.marks()] == [True, True]
    assert "sqlite3" in imported
    assert not imported & {"typing", "json", "re", "pathlib", "dataclasses", "subprocess"}


def test_a_payload_that_is_no_json_ends_quietly(watched):
    done = start_hook(watched, b"\xff{")
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_a_mark_has_the_payloads_ids_and_none_of_its_text(watched):
    payload = watched.payload(
        "post_tool_use",
        toolUseId="call",
        toolName="run_terminal_command",
        toolInput={"command": "secret \ud83d", "deep": [[[[1]]]]},
        toolResult={"type": "BackgroundTaskStarted", "task_id": "task"},
        backgroundTasks=[{"id": "é"}, {"id": "task"}],
        durationMs=12,
        timestamp="1970-01-01T00:01:00.5+00:00",
        subagentType="explore",
    )
    parsed = parse_payload(json.dumps(payload).encode())
    assert vars(Event(parsed)) == vars(Event(payload))
    assert taking.take_checkpoint(watched.home, parsed, clock=lambda: 61.0)
    (mark,) = watched.reader.find(["call"])
    assert (mark.event, mark.sent_at, mark.time, mark.duration_ms) == ("after_tool", 60.5, 61, 12)
    assert (mark.started_task, mark.running_tasks) == ("task", ("é", "task"))
    assert mark.is_subagent
    assert b"secret" not in Path(watched.database).read_bytes()


@pytest.mark.parametrize("event", ["session_start", "session_end", "stop", "notification"])
def test_an_event_outside_any_turn_leaves_no_mark(watched, event):
    assert not watched.attempt(event)
    assert watched.reader.marks() == []


def test_the_store_is_private(watched):
    watched.take()
    paths = [layout.store_folder(watched.home), *layout.stored_files(watched.home)]
    assert not any(os.stat(path).st_mode & 0o077 for path in paths)


def test_a_kill_leaves_no_mark_and_harms_no_other(watched):
    watched.run("echo 1 >a; mkdir d; echo 1 >d/b")
    first = watched.take()
    truth = watched.on_disk()
    watched.run("rm -r a d; mkdir e; echo 2 >e/c; echo 2 >e/d")
    given = json.dumps(watched.payload()).encode()
    assert start_hook(watched, given, "-c", KILLED_WHILE_WRITING).returncode == -9
    assert watched.reader.marks() == [first]
    assert watched.stored(first) == truth
    watched.run("rm -r e; echo 3 >a")
    assert watched.stored(watched.take()) == watched.on_disk()


@pytest.mark.parametrize("where", ["home", "above home", "/"])
def test_the_home_directory_is_refused(watched, home, where):
    root = {"home": home, "above home": home.parent, "/": "/"}[where]
    assert not watched.attempt(workspaceRoot=str(root), cwd=str(root))
    assert "home directory" in watched.problem()
    assert not layout.stored_files(watched.home, layout.DATABASE)


def test_a_project_in_a_repository_of_dotfiles_is_its_own_workspace(watched, home):
    assert watched.take(workspaceRoot=str(home), cwd=str(watched.root)).root == str(watched.root)


@pytest.mark.parametrize(
    ("setting", "limit"),
    [("max_workspace_files", 2), ("max_workspace_mb", 0.001), ("max_total_mb", 0.001)],
)
def test_a_huge_tree_is_refused_until_the_limit_is_raised(watched, setting, limit):
    watched.run("seq 1000 >a; touch b c")
    watched.set_limits(**{setting: limit})
    assert not watched.attempt()
    assert setting in watched.problem()
    watched.set_limits()
    watched.take()
    assert not watched.problem()


def test_a_tree_that_is_slow_to_count_is_counted_again_only_for_a_new_session(watched, monkeypatch):
    monkeypatch.setattr(taking, "_SLOW_COUNT", 0)
    watched.run("touch a b")
    watched.set_limits(max_workspace_files=1)
    watched.attempt()
    watched.set_limits()
    assert not watched.attempt()
    assert "max_workspace_files" in watched.problem()
    watched.attempt("session_start")
    assert watched.attempt()


def test_a_nearly_full_disk_is_left_to_the_user(watched, monkeypatch):
    disk = SimpleNamespace(f_frsize=4096, f_blocks=10**7, f_bavail=1000)
    monkeypatch.setattr(os, "statvfs", lambda path: disk)
    assert not watched.attempt()
    assert "nearly full" in watched.problem()


def test_a_hook_that_cannot_wait_leaves_a_mark_with_no_state(watched, impatient):
    watched.take()
    with locked(watched.database, lambda held_for: None):
        assert not watched.attempt()
    assert "Another process" in watched.problem()
    watched.take()
    assert [mark.is_whole for mark in watched.reader.marks()] == [True, False, True]
    assert not watched.problem()


def test_a_hook_waits_for_a_queue_that_moves_and_not_for_a_holder_that_is_stuck(
    watched, monkeypatch
):
    monkeypatch.setattr(taking, "_SHORTEST_QUEUE", 0.0)
    watched.take()
    with ExitStack() as holding:
        holding.enter_context(locked(watched.database, lambda held_for: None))
        monkeypatch.setattr(time, "sleep", lambda seconds: holding.close())
        assert watched.attempt()
        holding.enter_context(locked(watched.database, lambda held_for: None))
        os.utime(watched.database + ".lock", (1, 1))
        assert not watched.attempt()


def test_a_database_that_another_program_holds_is_not_set_aside(watched, impatient):
    first = watched.take()
    with closing(sqlite3.connect(watched.database)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert not watched.attempt()
    assert "Another process" in watched.problem()
    assert watched.reader.marks() == [first]


def test_a_scan_during_which_an_agent_was_let_go_is_no_state(watched, monkeypatch, impatient):
    watched.run("echo 1 >a; echo 2 >b")
    read = copying._read

    def read_while_another_gives_up(*arguments):
        assert not watched.attempt(sessionId="other")
        return read(*arguments)

    monkeypatch.setattr(copying, "_read", read_while_another_gives_up)
    assert not watched.attempt()
    assert [mark.is_whole for mark in watched.reader.marks()] == [False, False, False]


def test_a_long_first_copy_lets_the_prompt_go_and_is_finished_aside(watched, monkeypatch):
    watched.run("echo 1 >a; echo 2 >b")
    started = []
    monkeypatch.setattr(upkeep, "_start_in_background", lambda *given: started.append(given))
    with monkeypatch.context() as patch:
        patch.setattr(taking, "_SHORT_WAIT", 0.0)
        upkeep.run_hook(str(watched.home), watched.payload("user_prompt_submit"), None)
    assert started == [(str(watched.home), str(watched.root), None)]
    assert "first checkpoint" in watched.problem()
    upkeep.run_hook(str(watched.home), watched.payload("upkeep"), None)
    assert [mark.is_whole for mark in watched.reader.marks()] == [False]
    assert not watched.problem()


def test_a_turn_that_ends_during_anothers_copying_has_it_finished_aside(
    watched, monkeypatch, impatient
):
    watched.take()
    started = []
    monkeypatch.setattr(upkeep, "_start_in_background", lambda *given: started.append(given))
    with locked(watched.database, lambda held_for: None):
        upkeep.run_hook(str(watched.home), watched.payload("post_tool_use"), None)
        assert not started
        upkeep.run_hook(str(watched.home), watched.payload("stop", promptId="p"), None)
        assert started


@pytest.mark.parametrize("damage", ["garbage", "cut short", "a table gone", "a link"])
def test_a_damaged_store_is_set_aside_and_begun_again(watched, home, damage):
    watched.run("seq 100 >a")
    watched.take()
    path = Path(watched.database)
    (home / "precious").write_text("")
    if damage == "garbage":
        path.write_bytes(b"garbage" * 1000)
    elif damage == "cut short":
        os.truncate(path, 5000)
    elif damage == "a table gone":
        with closing(sqlite3.connect(path)) as database:
            database.execute("DROP TABLE folders")
    else:
        path.unlink()
        path.symlink_to(home / "precious")
    assert watched.stored(watched.take()) == watched.on_disk()
    assert "set aside" in watched.problem()
    assert (home / "precious").read_text() == ""
