"""Reverts between the turns of a running grok, and the rewinds that follow them."""

import pytest

from tests.interop.world import (
    LINES,
    OK,
    cancelled_turn,
    delegate,
    edit,
    edit_line_2,
    edit_line_5,
    reasons,
    shell,
    write,
)
from tests.rig.model import call

WITH_FIVE = LINES.replace("line 5\n", "five\n")


def revert(world, session, prompts, *options, code=0):
    flags = ["--prompts", prompts, "--yes", "--json", *options]
    return world.cli("revert", session, *flags, code=code).json


@pytest.fixture(params=["without checkpoints", "with checkpoints"])
def either_way(request, world):
    if request.param == "with checkpoints":
        world.cli("checkpoints", "on")


def test_grok_goes_on_after_a_revert_and_is_then_rewound(world, either_way):
    at_first = world.commit_project()
    with world.new_session() as (agent, session):
        agent.prompt(session, "Two", [edit_line_2(), write("new.py", "new\n")], OK)
        agent.prompt(session, "Five", [shell("true")], [edit_line_5()], OK)
        with_both = world.files()
        report = revert(world, session, 0)
        assert reasons(report) == {"a.py": None, "new.py": None}
        assert (world.text("a.py"), world.text("new.py")) == (WITH_FIVE, None)

        assert "Undid the revert of #0" in world.cli("undo", session, "--yes").out
        assert world.files() == with_both
        revert(world, session, 0)

        def try_in_mid_turn():
            assert "middle of a turn" in revert(world, session, 1, code=3)["refusal"]
            world.cli("undo", session, "--yes", code=3)
            return OK

        nine = edit("a.py", "line 9\n", "nine\n")
        agent.prompt(session, report["sentence"], [nine], try_in_mid_turn)
        assert report["sentence"].split('"')[0] in str(world.rig.model.last_input())
    assert "+two" in world.cli("diff", session, "--prompts", 0).out
    blamed = world.cli("blame", world.workspace / "a.py", "--json").json
    assert {row["line"]: row["prompt_index"] for row in blamed if row["session_id"]} == {5: 1, 9: 2}

    for before, text in [(2, WITH_FIVE), (1, LINES)]:
        report = world.rewind(session, before)
        assert (reasons(report), report["others"]) == ({"a.py": None}, [])
        assert world.text("a.py") == text
    assert world.rewind(session, 0)["files"] == []
    assert world.files() == at_first
    world.go_on(session)


def test_a_cancelled_turn_and_a_subagent_are_reverted(world, either_way):
    at_first = world.commit_project()
    with world.new_session() as (agent, session):
        cancelled_turn(agent, session, "Two", [edit_line_2()])
        agent.prompt(session, "Five", [delegate("Do five")], [edit_line_5()], OK, OK)
        patches = [world.cli("diff", session, "--prompts", n).out for n in (0, 1)]
        assert reasons(revert(world, session, 0)) == {"a.py": None}
        assert world.text("a.py") == WITH_FIVE
        assert reasons(revert(world, session, 1)) == {"a.py": None}
    assert world.files() == at_first
    assert [world.cli("diff", session, "--prompts", n).out for n in (0, 1)] == patches
    assert world.preview(session, 0)["files"] == []


def test_the_diff_of_a_turn_without_snapshots_outlives_its_revert(world):
    world.commit_project({"other": ""})
    (world.workspace / "a.py").write_text(LINES)  # so that git does not have it either
    with world.new_session() as (agent, session):
        cancelled_turn(agent, session, "Two", [edit("a.py", "line 2\n", "two\nand more\n")])
    world.replace("a.py", "line 19", "USER")
    patch = world.cli("diff", session).out
    revert(world, session, 0, "--on-conflict", "merge")
    assert world.text("a.py") == LINES.replace("line 19", "USER")
    assert world.cli("diff", session).out == patch


def test_what_commands_did_is_reverted(world):
    world.cli("checkpoints", "on")
    files = {"a.py": LINES, "old.py": "moved\n" * 9, "gone/x.txt": "x\n", "blob": "\0one"}
    at_first = world.commit_project(files)
    command = "mv old.py new.py; rm -r gone; chmod +x a.py; ln -s a.py link; printf '\\0two' >blob"
    with world.new_session() as (agent, session):
        agent.prompt(session, "Shuffle", [shell(command)], OK)
        agent.prompt(session, "Five", [edit_line_5()], OK)
        shuffled = world.files()
        renamed = revert(world, session, 0, "--path", "new.py")
        assert reasons(renamed) == {"new.py": None, "old.py": None}
        the_link = world.cli("revert", session, "--prompts", 0, "--path", "link", "--json").json
        assert reasons(the_link) == {"link": None}
        rest = revert(world, session, 0)
        assert reasons(rest) == dict.fromkeys(["a.py", "blob", "gone/x.txt", "link"])
        assert rest["commands"] == []
        assert world.files() == at_first | {"a.py": (at_first["a.py"][0], WITH_FIVE.encode())}
        agent.prompt(session, "Look", [shell("ls")], OK)
    assert reasons(world.preview(session, 0)) == {"a.py": None}
    assert reasons(world.preview(session, 1)) == {"a.py": None}

    world.cli("undo", session, "--yes")
    world.cli("undo", session, "--yes")
    assert world.files() == shuffled
    assert set(reasons(world.rewind(session, 0)).values()) == {None}
    assert world.files() == at_first


def test_a_file_that_was_moved_later_is_reverted_in_its_new_place(world):
    world.cli("checkpoints", "on")
    at_first = world.commit_project()
    with world.new_session() as (agent, session):
        agent.prompt(session, "Two", [edit_line_2()], OK)
        agent.prompt(session, "Move", [shell("mv a.py b.py")], OK)
        agent.prompt(session, "Five", [edit_line_5("b.py")], OK)
    both_ends = revert(world, session, 1, code=3)
    assert reasons(both_ends) == {"a.py": "other_end_of_rename", "b.py": "changed_later"}

    assert reasons(revert(world, session, 0, "--path", "a.py")) == {"b.py": None}
    assert (world.text("a.py"), world.text("b.py")) == (None, WITH_FIVE)
    assert revert(world, session, 0)["files"] == []
    assert reasons(world.rewind(session, 1)) == {"a.py": None, "b.py": None}
    assert world.files() == at_first
    assert world.preview(session, 0)["files"] == []


def test_a_revert_is_not_credited_to_a_task_that_is_still_running(world, request):
    world.cli("checkpoints", "on")
    world.commit_project()
    running = world.home / "running"
    running.touch()
    request.addfinalizer(running.unlink)
    loop = f"while [ -e {running} ]; do sleep 0.1; done"
    server = call("run_terminal_command", command=loop, description="Serve", background=True)
    with world.new_session() as (agent, session):
        agent.prompt(session, "Two", [edit_line_2()], OK)
        agent.prompt(session, "Serve", [server], OK)
        assert reasons(revert(world, session, 0)) == {"a.py": None}
        for before in (0, 1):
            options = ["--before", before, "--mode", "files", "--json"]
            assert world.cli("rewind", session, *options).json["files"] == []
        agent.prompt(session, "Five", [edit_line_5()], OK)
        assert world.cli("diff", session, "--prompts", 1, "--json").json["files"] == []
        assert reasons(revert(world, session, 2)) == {"a.py": None}
    assert world.text("a.py") == LINES


def test_an_empty_folder_that_a_command_made_goes_and_comes_back(world):
    world.cli("checkpoints", "on")
    world.commit_project()
    with world.new_session() as (agent, session):
        agent.prompt(session, "Make", [shell("mkdir out")], OK)
    assert revert(world, session, 0)["folders"] == ["empty folders that go (out/)"]
    assert not (world.workspace / "out").exists()
    world.cli("undo", session, "--yes")
    assert (world.workspace / "out").is_dir()
