"""A revert takes some changes out, keeps later work, and is known to all that comes after."""

import itertools
import json
from dataclasses import replace

import pytest

from grokview.store import RefusedError, StalePlanError, UsageError
from grokview.store.disk.states import FileState
from tests.store.transaction.test_all_or_nothing import killed_at
from tests.support import edit, held_open, shell, tick, tree

LINES = "".join(f"line {number}\n" for number in range(1, 13))


def lines(*changed):
    text = LINES
    for number in changed:
        text = text.replace(f"line {number}\n", f"LINE {number}\n")
    return text


@pytest.fixture
def prompts(store, workspace):
    """Returns a function that records a prompt for each dict of files, or for each command."""
    (workspace / "a.py").write_text(LINES)

    async def record(*turns, session=None):
        recording = store.continue_recording(session) if session else store.record(workspace)
        async with recording:
            for turn in turns:
                tick()
                recording.prompt("Change it")
                if isinstance(turn, str):
                    shell(recording, turn)
                else:
                    for name, text in turn.items():
                        edit(recording, name, text)
                recording.end_turn()
        tick()
        return store.find(recording.session.id)

    return record


def states(plan):
    return {file.path: (file.reason, file.choice_for("merge")) for file in plan.files}


async def test_the_command_previews_applies_and_undoes(prompts, cli, workspace):
    session = await prompts({"a.py": lines(2), "new.py": "x\n"}, {"a.py": lines(2, 9)})
    at_first = tree(workspace, session.directory)
    assert "Add --yes" in cli("revert", session.id, "--prompts", 0).err
    assert tree(workspace, session.directory) == at_first

    report = cli("revert", session.id, "--prompts", 0, "--yes", "--json").json
    actions = {file["path"]: (file["status"], file["action"]) for file in report["files"]}
    assert actions == {"a.py": ("clean", "restore"), "new.py": ("clean", "delete")}
    assert 'a.py and new.py for prompt #0 ("Change it")' in report["sentence"]
    assert (workspace / "a.py").read_text() == lines(9)
    assert not (workspace / "new.py").exists()
    assert tree(session.directory).items() - at_first.items() == {
        item for item in tree(session.directory).items() if "grokview_reverts" in item[0]
    }
    assert "+LINE 2" in cli("diff", session.id, "--prompts", 0).out

    again = cli("revert", session.id, "--prompts", 0, "--yes")
    assert "Nothing to revert" in again.out
    assert "Already reverted in a.py and new.py" in again.err
    assert "Undid the revert of #0" in cli("undo", session.id, "--yes").out
    assert tree(workspace, session.directory) == at_first


async def test_overlapping_work_is_kept_unless_overwritten(prompts, cli, workspace):
    session = await prompts({"new.py": "one\n"}, {"new.py": "one\ntwo\n"})
    refused = cli("revert", session.id, "--prompts", 0, "--yes", code=3)
    assert "overwrite would lose what #1 did to it" in refused.out
    kept = cli("revert", session.id, "--prompts", 0, "--yes", "--on-conflict", "merge", "--json")
    assert (kept.json["files"][0]["action"], kept.json["sentence"]) == ("keep", None)
    assert (workspace / "new.py").read_text() == "one\ntwo\n"

    lost = cli("revert", session.id, "--prompts", 0, "--yes", "--on-conflict", "overwrite")
    assert "later changes to new.py are gone too" in lost.out
    assert not (workspace / "new.py").exists()
    assert cli("rewind", session.id, "--before", 1, "--json").json["files"] == []


async def test_a_change_that_a_later_prompt_made_again_stays(prompts, store):
    session = await prompts({"a.py": lines(2)}, {"a.py": LINES}, {"a.py": lines(2)})
    plan = store.plan_revert(session, 0)
    assert (plan.files, plan.warnings) == ((), ("Those changes are no longer in a.py.",))


async def test_senseless_requests_are_named(prompts, cli, store):
    session = await prompts({"a.py": lines(2)})
    assert "no prompt 4" in cli("revert", session.id, "--prompts", "0..4", code=2).err
    assert "b.py" in cli("revert", session.id, "--prompts", 0, "--path", "b.py", code=2).err
    (file,) = store.diff(session, 0).files
    with pytest.raises(UsageError, match="no hunk 1"):
        store.plan_revert(session, 0, hunk=(file, 1))
    with pytest.raises(StalePlanError, match="not the diff"):
        store.plan_revert(session, 0, hunk=(replace(file, before=FileState(b"")), 0))
    store.rewind(store.plan_rewind(session, 0, "files"))
    assert "has been rewound" in store.plan_revert(session, 0, hunk=(file, 0)).warnings[0]


async def test_a_hunk_and_then_its_prompt(prompts, store, workspace):
    session = await prompts({"a.py": lines(2, 5)}, {"a.py": lines(2, 5, 9)})
    (file,) = store.diff(session, (0, 1)).files
    store.revert(store.plan_revert(session, (0, 1), hunk=(file, 1)))
    assert (workspace / "a.py").read_text() == lines(2, 9)
    assert store.reverted(session) == {0: {"a.py": "part"}}
    assert store.plan_revert(session, (0, 1), hunk=(file, 1)).files == ()

    store.revert(store.plan_revert(session, 0))
    assert (workspace / "a.py").read_text() == lines(9)
    assert store.reverted(session) == {0: {"a.py": "whole"}}
    written = [line.line for line in store.blame(workspace / "a.py") if line.session_id]
    assert written == [9]


async def test_a_stale_plan_and_a_turn_in_progress_are_refused(prompts, store, workspace):
    session = await prompts({"a.py": lines(2)})
    plan = store.plan_revert(session, 0)
    (workspace / "a.py").write_text(lines(2, 9))
    with pytest.raises(StalePlanError, match=r"a\.py has changed"):
        store.revert(plan)

    plan = store.plan_revert(session, 0)
    assert states(plan) == {"a.py": ("modified_externally", "merge")}
    async with store.continue_recording(session) as recording:
        recording.prompt("Go on")
        await recording.flush()
        with held_open(session.directory):
            with pytest.raises(RefusedError):
                store.revert(plan, plan.choices())
            assert "middle of a turn" in store.plan_revert(session, 0).refusal
    assert (workspace / "a.py").read_text() == lines(2, 9)


async def test_an_undo_after_later_turns_leaves_what_they_changed(prompts, store, workspace):
    session = await prompts({"a.py": lines(2), "b.py": "b\n"})
    store.revert(store.plan_revert(session, 0))
    await prompts({"a.py": lines(9)}, session=session)
    plan = store.plan_undo(session)
    assert plan.obstacle == "Changed again since the revert: a.py."
    store.undo(plan, keep_changed=True)
    assert store.reverted(session) == {0: {"a.py": "whole"}}

    rewind = store.plan_rewind(session, 0)
    assert states(rewind) == dict.fromkeys(["a.py", "b.py"], (None, "overwrite"))
    store.rewind(rewind)
    assert {path.name: path.read_text() for path in workspace.iterdir()} == {"a.py": LINES}


async def test_a_revert_is_not_taken_for_a_commands_doing(prompts, store, project):
    project({})
    session = await prompts({"a.py": lines(2), "b.py": "b\n"}, "true", {"a.py": lines(2, 9)})
    store.revert(store.plan_revert(session, 0))
    assert store.plan_revert(session, 1).commands == ("true",)
    plan = store.plan_rewind(session, 1)
    assert (states(plan), plan.others, plan.warnings) == ({"a.py": (None, "overwrite")}, (), ())


async def test_forks_know_of_the_reverts_in_their_files(prompts, store, project, workspace):
    project({})
    session = await prompts({"a.py": lines(2)}, {"a.py": lines(2, 9)})
    earlier_fork = store.fork(session).session
    store.revert(store.plan_revert(session, 0))
    await prompts({"b.py": "b\n"}, session=session)
    (workspace / "a.py").write_text(lines(9, 11))
    assert states(store.plan_rewind(earlier_fork, 0)) == {"a.py": ("modified_externally", "merge")}
    assert store.reverted(earlier_fork) == {0: {"a.py": "whole"}}

    for before, text, reverted in [(1, lines(2), {}), (3, lines(9, 11), {0: {"a.py": "whole"}})]:
        fork = store.fork(session, before=before if before < 3 else None, worktree=True).session
        assert (workspace / fork.cwd / "a.py").read_text() == text
        assert store.reverted(fork) == reverted
    fork = store.fork(session, before=2, worktree=True).session
    assert (workspace / fork.cwd / "a.py").read_text() == lines(9)
    assert states(store.plan_rewind(fork, 0)) == {"a.py": (None, "overwrite")}


async def test_a_damaged_or_newer_record_is_named(prompts, cli):
    session = await prompts({"a.py": lines(2)})
    cli("revert", session.id, "--prompts", 0, "--yes")
    path = session.directory / "grokview_reverts.json"
    record = json.loads(path.read_text())
    record["reverts"][0]["before"]["data"] = "AAAA"
    for text, words in [(json.dumps(record), "damaged"), ('{"version": 2}', "newer grokview")]:
        path.write_text(text)
        assert words in cli("rewind", session.id, "--before", 0, code=1).err


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
async def test_a_kill_at_any_write_is_rolled_back(prompts, store, workspace):
    session = await prompts({"a.py": lines(2), "b.py": "b\n"})
    at_first = tree(workspace, session.directory)
    plan = store.plan_revert(session, 0)
    for at in itertools.count():
        was_killed = killed_at(at, lambda: store.revert(plan))
        store.examine(session, repair=True)
        if store.reverted(session):
            assert {path.name: path.read_text() for path in workspace.iterdir()} == {"a.py": LINES}
            store.undo(store.plan_undo(session))
        assert tree(workspace, session.directory) == at_first
        if not was_killed:
            break
    assert at > 15


async def test_a_file_that_the_prompts_made_and_put_back_is_not_warned_of(store, workspace):
    (workspace / "a.py").write_text("old\n")
    async with store.record(workspace) as recording:
        recording.prompt("Try something")
        edit(recording, "a.py", "new\n")
        edit(recording, "a.py", "old\n")
        edit(recording, "b.py", "bee\n")
        recording.end_turn()
    plan = store.plan_revert(recording.session, 0)
    assert ([file.path for file in plan.files], plan.warnings) == (["b.py"], ())
