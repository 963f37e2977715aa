"""What `FileHistory` says of whole sessions."""

import json
import time

from grokview.store import Call
from grokview.store.files.at_start import AtStart
from grokview.store.files.history import FileHistory
from grokview.store.sources.grok.files.witness import GrokWitness
from grokview.store.sources.grok.session_files import SessionFiles
from tests.support import edit, git, patch_json, shell, tick


def history_of(session):
    witness = GrokWitness(SessionFiles(session))
    return FileHistory(witness), witness


def held(session, prompt_index, path):
    history, witness = history_of(session)
    period = history.since(witness.moment_before(prompt_index))
    version = AtStart(period, witness, history.git).held(str(path))
    return version.state.data, version.basis, version.is_exact


async def turn(recording, *steps):
    recording.prompt("Work")
    tick()
    for step in steps:
        step()
    recording.end_turn()
    await recording.flush()
    tick()


async def test_what_a_file_held_and_how_sure_that_is(store, workspace, project):
    project({"edited": "0", "untouched": "0", "by_command": "0"})
    async with store.record(workspace) as recording:
        await turn(recording, lambda: edit(recording, "edited", "1"))
        await turn(recording, lambda: shell(recording, "echo 1 > by_command"))
        await turn(recording, lambda: edit(recording, "edited", "2"))
    session = recording.session
    assert held(session, 0, workspace / "untouched") == (b"0", "disk", True)
    assert held(session, 0, workspace / "edited") == (b"0", "snapshot", True)
    assert held(session, 1, workspace / "edited") == (b"1", "snapshot", False)
    assert held(session, 2, workspace / "edited") == (b"1", "snapshot", True)
    assert held(session, 3, workspace / "edited") == (b"2", "disk", True)
    assert held(session, 1, workspace / "by_command") == (b"0", "git", False)


async def test_a_snapshot_follows_its_edit_though_the_result_is_logged_later(
    store, workspace, project
):
    project({"a": "0"})
    call = Call.of("write", file_path="a", content="1")

    def slow_edit():
        recording.respond(calls=[call])
        with recording.editing(call, "a"):
            (workspace / "a").write_text("1")
        tick()
        recording.tool_result(call, "Wrote a.")

    async with store.record(workspace) as recording:
        await turn(recording, slow_edit)
        await turn(recording, lambda: shell(recording, "echo 2 > a"))
    assert held(recording.session, 1, workspace / "a") == (b"1", "snapshot", False)


async def test_a_recorded_edit_outranks_file_times_that_lag(store, workspace, project):
    project({"a": "0"})
    async with store.record(workspace, clock=lambda: time.time() + 5) as recording:
        await turn(recording, lambda: edit(recording, "a", "1"))
    assert held(recording.session, 0, workspace / "a") == (b"0", "snapshot", True)


async def test_a_later_commit_outranks_a_snapshot(store, workspace, project):
    project({"a": "0"})
    async with store.record(workspace) as recording:
        await turn(recording, lambda: edit(recording, "a", "grok"))
        (workspace / "a").write_text("committed")
        git(workspace, "commit", "-am", "Mine")
        tick()
        await turn(recording, lambda: shell(recording, "rm a"))
    assert held(recording.session, 1, workspace / "a") == (b"committed", "git", False)


async def test_who_changed_what_between_two_turns(store, workspace):
    async with store.record(workspace) as recording:
        await turn(recording, lambda: edit(recording, "a", "0"))
        await turn(recording, lambda: edit(recording, "a", "1"))
        (workspace / "a").write_text("mine")
        await turn(recording, lambda: edit(recording, "a", "2"))
        await turn(recording, lambda: edit(recording, "b", "3"))
    history, witness = history_of(recording.session)
    changes = history.since(witness.moment_before(1)).trail(str(workspace / "a")).changes
    assert [(c.author, c.prompt_index, c.after.data) for c in changes] == [
        ("agent", 1, b"1"),
        ("unknown", None, b"mine"),
        ("agent", 2, b"2"),
    ]


async def test_the_workspace_is_the_repository_unless_that_is_the_home(store, home, workspace):
    (workspace / "app").mkdir()
    async with store.record(workspace / "app") as recording:
        await turn(recording, lambda: edit(recording, "../sibling", "text"))
    for repository, reason in ((home, "outside_workspace"), (workspace, None)):
        git(repository, "init")
        (file,) = store.plan_rewind(recording.session, 0).files
        assert (file.path, file.reason) == ("../sibling", reason)


async def test_a_deleted_file_comes_back_with_gits_mode(store, workspace, project):
    (workspace / "run").touch(0o755)
    project({"run": "script"})
    async with store.record(workspace) as recording:
        recording.prompt("Delete it")
        shell(recording, "true")
        call = Call.of("delete", path="run")
        recording.respond(calls=[call])
        with recording.editing(call, "run"):
            (workspace / "run").unlink()
        recording.tool_result(call, "Deleted.")
    plan = store.plan_rewind(recording.session, 0)
    assert [file.status for file in plan.files] == ["clean"]
    store.rewind(plan)
    assert (workspace / "run").stat().st_mode & 0o777 == 0o755


async def fork_with_a_dropped_edit(store, workspace):
    (workspace / "a").write_text("1\n2\n3\n")
    async with store.record(workspace) as recording:
        await turn(recording)
        await turn(recording, lambda: edit(recording, "a", "one\n2\n3\n"))
    store.rewind(store.plan_rewind(recording.session, 1, "conversation"))
    async with store.continue_recording(recording.session) as recording:
        await turn(recording)
    return store.fork(recording.session, before=1).session


async def test_a_fork_of_a_fork_knows_of_a_dropped_turns_edit(store, workspace):
    fork = store.fork(await fork_with_a_dropped_edit(store, workspace)).session
    (workspace / "a").write_text("one\n2\nmine\n")
    (file,) = store.plan_rewind(fork, 0).files
    assert file.outcomes["merge"] == b"1\n2\nmine\n"


async def test_a_fork_that_was_told_nothing_calls_that_edit_a_conflict(store, workspace):
    fork = await fork_with_a_dropped_edit(store, workspace)
    (fork.directory / "grokview_inherited.json").unlink()
    (file,) = store.plan_rewind(fork, 0).files
    assert (file.reason, file.choice_for("merge")) == ("no_snapshot", "keep")


async def test_what_a_fork_inherits_has_a_version(store, workspace, cli):
    fork = await fork_with_a_dropped_edit(store, workspace)
    path = fork.directory / "grokview_inherited.json"
    assert json.loads(path.read_text())["version"] == 1
    patch_json(path, turns=3)
    assert "is damaged" in cli("rewind", fork.id, "--before", 0, code=1).err
    patch_json(path, version=2)
    assert "newer grokview" in cli("rewind", fork.id, "--before", 0, code=1).err
