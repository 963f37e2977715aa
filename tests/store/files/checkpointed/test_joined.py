"""Whose a change is, going by checkpoints. The released grok is asked in tests/interop."""

import contextlib
import json
import sqlite3
import time
from concurrent.futures import CancelledError
from functools import partial
from pathlib import Path

import pytest

from grokview.store import Call, UsageError
from grokview.store.checkpoints import layout
from grokview.store.disk.config import config_path
from grokview.store.model.clock import rfc3339
from tests import support
from tests.hooked import Hooked
from tests.support import append, held_open, tick, tree


@pytest.fixture
async def hooked(store, workspace, project):
    project({"a": "a\n", "b": "b\n", "d/c": "c\n", ".gitignore": "cache/\n"})
    return Hooked(store, workspace)


def reasons(plan):
    return {file.path: file.reason for file in plan.files}


def change_store(hooked, statement):
    file = layout.database_file(hooked.store.home, str(hooked.workspace))
    with contextlib.closing(sqlite3.connect(file)) as database, database:
        database.execute(statement)


async def test_a_commands_work_goes_back(hooked, store, workspace):
    start = tree(workspace)
    session = await hooked.play("mv d e; chmod 700 a; ln -sf a b")
    assert store.fork(session, before=0).files_are_newer
    plan = store.plan_rewind(session, 0)
    assert {file.commands for file in plan.files} == {("mv d e; chmod 700 a; ln -sf a b",)}
    assert plan.has_checkpoints
    assert not (plan.uncovered or plan.uncovered_commands or plan.warnings)
    store.rewind(plan)
    assert tree(workspace) == start


async def test_a_save_while_grok_asks_for_permission_is_the_users(hooked, store):
    def note(event):
        line = json.dumps({"ts": rfc3339(time.time()), "type": event}) + "\n"
        append(hooked.recording.session.directory / "events.jsonl", line.encode())

    with hooked.turn(), hooked.calling(Call.of("run_terminal_command", command="mv d e")):
        tick()
        note("permission_requested")
        hooked.run("echo mine > a")
        tick()
        note("permission_resolved")
        hooked.run("mv d e")
    assert reasons(store.plan_rewind(await hooked.close(), 0)) == {"d/c": None, "e/c": None}


async def test_an_mcp_call_counts_as_a_command(hooked, store):
    with hooked.turn(), hooked.calling(Call.of("use_tool", tool_name="files__remove")):
        hooked.run("rm a")
    [file] = store.plan_rewind(await hooked.close(), 0).files
    assert file.reason is None
    assert "files__remove" in file.commands[0]


async def test_a_command_without_marks_of_its_own_leaves_a_conflict(hooked, store):
    with hooked.turn():
        support.shell(hooked.recording, "rm a")
        hooked.shell("rm b")
        support.edit(hooked.recording, "new", "new\n")
    hooked.run("rm d/c")
    plan = store.plan_rewind(await hooked.close(), 0)
    assert reasons(plan) == {"a": "uncertain_author", "b": None, "new": None}
    assert plan.choices()["a"] == "keep"


async def test_a_checkpoint_that_came_late_leaves_doubt_only_about_later_changes(hooked, store):
    with hooked.turn():
        hooked.shell("echo changed > a; rm d/c")
        change_store(hooked, "UPDATE marks SET position = NULL WHERE event = 'after_tool'")
        hooked.run("echo whose > b")
    plan = store.plan_rewind(await hooked.close(), 0)
    assert reasons(plan) == {"a": None, "d/c": None, "b": "uncertain_author"}


async def test_an_uncovered_command_is_offered_the_checkpoints_version(hooked, store):
    hooked.run("echo never committed > notes")
    with hooked.turn():
        hooked.shell("rm a")
    hooked.recording.prompt("With the hook off")
    support.shell(hooked.recording, "rm notes")
    hooked.recording.end_turn()
    plan = store.plan_rewind(await hooked.close(), 0)
    assert (plan.uncovered, plan.uncovered_commands) == ((1,), ("rm notes",))
    [other] = plan.others
    assert (other.path, other.source) == ("notes", "the checkpoint before #0")


async def test_a_snapshot_takes_its_mode_from_the_checkpoints_beside_it(hooked, store, workspace):
    start = tree(workspace)
    hooked.recording.prompt("With the hook off")
    support.edit(hooked.recording, "a", "edited\n")
    hooked.recording.end_turn()
    plan = store.plan_rewind(await hooked.play("chmod +x a"), 0)
    assert reasons(plan) == {"a": None}
    store.rewind(plan)
    assert tree(workspace) == start


async def test_a_file_that_was_kept_is_offered_again(hooked, store):
    session = await hooked.play("rm a; mkdir a; touch a/inner")
    store.rewind(store.plan_rewind(session, 0, "files"), {"a": "keep"})
    assert reasons(store.plan_rewind(session, 0)) == {"a": None}


async def test_the_only_copy_of_what_was_not_stored_is_kept(hooked, store):
    hooked.run("mkdir cache d/cache; echo 1 > cache/x; echo 2 > d/cache/y; echo 3 > ../z")
    tick()
    session = await hooked.play(
        "mv cache kept", "mv d/cache/y ../z .; cp -p a copy; mv b moved", "mv z later"
    )
    plan = store.plan_rewind(session, 0)
    at_risk = dict.fromkeys(["kept/x", "y", "later"], "only_copy")
    assert reasons(plan) == {**at_risk, "copy": None, "b": None, "moved": None}
    assert {plan.choices()[name] for name in at_risk} == {"keep"}
    assert "cache/" in plan.warnings[0]


async def test_what_was_made_from_something_that_has_gone_is_kept(hooked, store):
    hooked.run("mkdir cache; for n in 1 2 3 4; do echo $n > cache/$n; done; echo 5 > ../outside")
    hooked.run("echo '*.log' >> .gitignore; seq 99999 > big.log")
    session = await hooked.play(
        "cp cache/1 copied; mv cache/2 edited && echo more >> edited; sort cache/3 | cat > sorted",
        "cd d\ncp ../../outside . && rm ../../outside",
        "gzip *.log; cp cache/4 spare; sort b > ../scratch; echo b >> ../scratch; mv ../scratch b",
        "rm cache/1 cache/3; echo new > unrelated",
    )
    at_risk = dict.fromkeys(["copied", "edited", "sorted", "d/outside", "big.log.gz"], "only_copy")
    clean = dict.fromkeys(["spare", "b", "unrelated"])
    assert reasons(store.plan_rewind(session, 0)) == at_risk | clean


async def test_a_repository_that_was_moved_or_deleted_is_named(hooked, store):
    hooked.run("git init -q d")
    session = await hooked.play("mv d e; rm -rf .git")
    gone, moved = store.plan_rewind(session, 0).warnings
    assert "was a git repository" in gone
    assert "e/.git" in moved


async def test_a_nested_repository_comes_back_without_its_history(hooked, store):
    hooked.run("git init -q d; mkdir plain; touch plain/file")
    plan = store.plan_rewind(await hooked.play("rm -rf d plain"), 0)
    assert reasons(plan) == {"d/c": None, "plain/file": None}
    [warning] = plan.warnings
    assert warning.endswith("checkpoints hold no `.git`: d/.git.")


async def test_a_file_that_grew_past_the_size_limit_says_so(hooked, store, workspace):
    config = Path(config_path())
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text("[checkpoints]\nmax_file_mb = 0.001\n")
    plan = store.plan_rewind(await hooked.play("seq 9999 >> a"), 0)
    assert reasons(plan) == {"a": "too_large"}
    assert plan.choices() == {"a": "keep"}
    store.rewind(plan, plan.choices("overwrite"))
    assert (workspace / "a").read_text() == "a\n"


async def test_the_reading_of_one_prompt_can_be_cancelled_anywhere(hooked, store):
    session = await hooked.play("for n in 1 2 3 4 5; do echo $n > $n; done")
    shares = []
    whole = store.changes(session).stat(0, shares.append)
    assert shares == sorted(shares)
    assert len(set(shares)) > 2 * whole.files  # as each is traced, and as it is counted

    def cancel_at(last, share):
        if share >= last:
            raise CancelledError

    changes = store.changes(session)
    for last in shares[::4]:
        with pytest.raises(CancelledError):
            changes.stat(0, partial(cancel_at, last))
    assert changes.stat(0) == whole == (5, 5, 0)


async def test_a_file_cannot_come_back_while_something_stays_in_its_way(hooked, store, workspace):
    session = await hooked.play("rm -r a d; mkdir -p a/cache; touch a/cache/x; echo file > d")
    plan = store.plan_rewind(session, 0)
    assert reasons(plan) == {"a": "not_a_regular_file", "d": None, "d/c": None}
    assert plan.files[0].doubt == "a/cache/x is in its way"
    with pytest.raises(UsageError, match="d/c cannot come back while d stays"):
        store.rewind(plan, {"d": "keep"})

    hooked.run("echo mine > d")
    plan = store.plan_rewind(session, 0)
    assert set(plan.choices().values()) == {"keep"}
    store.rewind(plan, plan.choices("overwrite"))
    assert (workspace / "d/c").read_text() == "c\n"
    assert (workspace / "a/cache/x").exists()


async def test_a_rewind_is_not_put_down_to_a_command_that_runs_meanwhile(hooked, store, workspace):
    first = await hooked.play("rm a")
    other = Hooked(store, workspace)
    with other.turn(), other.calling(Call.of("run_terminal_command", command="rm b")):
        other.run("rm b")
        with held_open(other.recording.session.directory):
            store.rewind(store.plan_rewind(first, 0))
    assert reasons(store.plan_rewind(await other.close(), 0)) == {"b": None}


async def test_names_for_one_file_are_not_deleted(hooked, store):
    session = await hooked.play("mv a A")
    hooked.run("ln A a")  # as on a file system that folds case
    assert reasons(store.plan_rewind(session, 0)) == {"A": "uncertain_author"}


async def test_a_damaged_copy_is_never_written(hooked, store):
    session = await hooked.play("echo changed > a")
    change_store(hooked, "UPDATE packs SET data = x'00'")
    plan = store.plan_rewind(session, 0)
    assert plan.choices("overwrite") == {"a": "keep"}
    assert "cannot be read" in plan.warnings[0]


async def test_a_damaged_store_leaves_what_is_known_without_it(hooked, store):
    session = await hooked.play("rm a")
    change_store(hooked, "DROP TABLE marks")
    plan = store.plan_rewind(session, 0)
    assert (plan.files, plan.uncovered) == ((), (0,))
    assert [other.path for other in plan.others] == ["a"]
    assert "cannot be read" in plan.warnings[0]
