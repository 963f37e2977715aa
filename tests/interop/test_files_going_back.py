"""A rewind takes back the agent's edits, keeps the user's, and names what it cannot place."""

import pytest

from tests.interop.world import (
    LINES,
    OK,
    cancelled_turn,
    delegate,
    edit,
    edit_line_2,
    edit_line_5,
    read,
    shell,
    statuses,
    wait_for_next_second,
    write,
)
from tests.rig.model import call

WITH_USERS_LINE = LINES.replace("line 19", "USER")


@pytest.mark.parametrize(
    "command",
    [
        'git commit -qam "fix typo"',
        "git stash list",
        "git log -1 --format=%h",
        "python3 a.py > /dev/null",
    ],
)
def test_what_the_user_saves_after_a_harmless_command_stays(command, world):
    def user_saves():
        world.replace("a.py", "line 19", "USER")
        return OK

    world.commit_project()
    with world.new_session() as (agent, session):
        agent.prompt(session, "Edit", [edit_line_2()], [shell(command)], user_saves)
    world.rewind(session, 0)
    assert world.text("a.py") == WITH_USERS_LINE


def edit_while_the_user_saves(world, spelling):
    def user_saves():
        world.replace("a.py", "line 19", "USER")
        return OK

    with world.new_session() as (agent, session):
        agent.prompt(session, "Edit", [edit(spelling, "line 2\n", "two\n")], user_saves)
    assert "two" in world.text("a.py")
    return session


@pytest.mark.parametrize("spelling", [" a.py", '"a.py"', "./a.py"])
def test_the_users_work_stays_however_grok_spells_the_path(spelling, world):
    world.commit_project()
    world.rewind(edit_while_the_user_saves(world, spelling), 0)
    assert world.text("a.py") == WITH_USERS_LINE


def test_the_users_work_stays_when_the_link_that_grok_edited_has_gone(world):
    world.commit_project()
    world.run("ln -s a.py link.py")
    session = edit_while_the_user_saves(world, "link.py")
    world.run("rm link.py")
    world.rewind(session, 0)
    assert "USER" in world.text("a.py")


def test_the_users_work_stays_when_the_log_has_lost_the_edit(world, store):
    world.commit_project()
    session = edit_while_the_user_saves(world, "a.py")
    log = store.find(session).directory / "updates.jsonl"
    log.write_bytes(log.read_bytes().partition(b"a.py")[0])
    world.rewind(session, 0, "--mode", "files")
    assert "USER" in world.text("a.py")


def test_what_the_user_saves_between_turns_that_grok_rewound_stays(world):
    world.commit_project()
    with world.new_session() as (agent, session):
        agent.prompt(session, "Talk", OK)
        agent.prompt(session, "Edit", [edit_line_2()], [shell('git commit -qam "fix two"')], OK)
        wait_for_next_second()
        world.replace("a.py", "line 19", "USER")
        agent.prompt(session, "Edit again", [edit_line_5()], OK)
        agent.rewind(session, 2, "conversation_only", force=True)
    world.rewind(session, 1)
    assert world.text("a.py") == WITH_USERS_LINE


def test_the_users_work_stays_when_the_agent_stashes_and_pops_it(world):
    world.commit_project()
    world.replace("a.py", "line 19", "USER")
    stash = shell("git stash")
    commit_and_pop = shell("git commit -qam two && git stash pop")
    with world.new_session() as (agent, session):
        agent.prompt(session, "Hotfix", [stash], [edit_line_2()], [commit_and_pop], OK)
    world.rewind(session, 0)
    assert world.text("a.py") == WITH_USERS_LINE


def test_deleted_code_that_the_user_has_put_back_is_not_doubled(world):
    removed = "def b():\n    return 2\n\n\n"
    module = f"import os\n\n\ndef a():\n    return 1\n\n\n{removed}def c():\n    return 3\n"
    world.commit_project({"m.py": module})
    with world.new_session() as (agent, session):
        agent.prompt(session, "Remove b", [edit("m.py", removed, "")], OK)
    world.run("git checkout m.py")
    world.replace("m.py", "import os", "import sys")
    world.rewind(session, 0)
    assert world.text("m.py") == module.replace("import os", "import sys")


def test_a_fork_remembers_whose_edit_it_was(world):
    world.commit_project()
    with world.new_session() as (agent, session):
        agent.prompt(session, "Talk", OK)
        agent.prompt(session, "Edit", [edit_line_2()], OK)
        world.replace("a.py", "line 19", "USER")
        agent.prompt(session, "Edit again", [edit_line_5()], OK)
        agent.rewind(session, 1, "conversation_only", force=True)
    world.go_on(session)
    fork = world.fork(session, 1)["id"]
    world.rewind(fork, 0)
    assert world.text("a.py") == WITH_USERS_LINE


def test_a_fork_remembers_the_edit_of_a_dropped_subagent(world):
    world.commit_project()
    with world.new_session() as (agent, session):
        agent.prompt(session, "Talk", OK)
        agent.prompt(session, "Delegate", [delegate("Edit")], [edit_line_2()], OK, OK)
    world.rewind(session, 1, "--mode", "conversation")
    world.go_on(session)
    fork = world.fork(session, 1)["id"]
    assert statuses(world.rewind(fork, 0)) == {"a.py": "clean"}
    assert world.text("a.py") == LINES


def test_a_session_in_a_subdirectory_takes_back_its_edits_of_siblings(world):
    before = world.commit_project({"app/a.py": LINES, "lib/own.py": LINES, "lib/sub.py": LINES})
    own_edit = edit_line_2("../lib/own.py")
    subagents_edit = edit_line_2("../lib/sub.py")
    with world.new_session(world.workspace / "app") as (agent, session):
        agent.prompt(session, "Edit", [own_edit], [delegate("Edit")], [subagents_edit], OK, OK)
    report = world.rewind(session, 0)
    assert statuses(report) == {"../lib/own.py": "clean", "../lib/sub.py": "clean"}
    assert world.files() == before


def test_a_subagent_with_a_directory_of_its_own(world):
    before = world.commit_project({"README.md": "# Root\n", "pkg/README.md": "version 1\n"})
    spawn = delegate("Edit", cwd=str(world.workspace / "pkg"))
    edits = [edit("README.md", "1", "2"), write("new.py", "n\n")]
    with world.new_session() as (agent, session):
        agent.prompt(session, "Delegate", [spawn], [read("README.md")], edits, OK, OK)
    assert statuses(world.rewind(session, 0)) == {"pkg/README.md": "clean", "pkg/new.py": "clean"}
    assert world.files() == before


def test_the_half_of_a_rename_that_a_command_did_is_listed(world):
    world.commit_project(
        {
            "util.py": "def old(): ...\n",
            "main.py": "from util import old\n",
            "gone.txt": "x\n",
            "same.txt": "x\n",
        }
    )
    command = shell("sed -i s/old/new/ main.py; rm gone.txt")
    with world.new_session() as (agent, session):
        agent.prompt(session, "Rename", [edit("util.py", "old", "new")], [command], OK)
    others = world.preview(session, 0)["others"]
    assert sorted(other["path"] for other in others) == ["gone.txt", "main.py"]


def test_also_brings_back_what_an_earlier_turn_wrote_and_a_command_removed(world):
    world.commit_project()
    with world.new_session() as (agent, session):
        agent.prompt(session, "Write", [write("notes.md", "keep me\n")], OK)
        agent.prompt(session, "Tidy", [shell("rm notes.md")], OK)
    world.rewind(session, 1, "--also", "notes.md")
    assert world.text("notes.md") == "keep me\n"


def test_groks_own_files_are_no_conflict(world, rig, cli, home):
    before = world.commit_project()
    scratch = home / "tmp/message.txt"
    with world.new_session() as (agent, session):
        edits = [write(scratch, "draft\n"), edit_line_2()]
        agent.prompt(session, "Edit", edits, [shell(f"rm {scratch}")], OK)
        plan = rig.session_dir(session) / "plan.md"
        agent.prompt(session, "Plan", [call("enter_plan_mode")], [write(plan, "# Plan\n")], OK)
    assert plan.read_text() == "# Plan\n"
    report = cli("rewind", session, "--before", 0, "--yes", "--json").json
    assert statuses(report) == {"a.py": "clean"}
    assert world.files() == before


def test_git_confirms_that_a_replacement_character_was_really_there(world):
    before = world.commit_project({"CHANGES": "v1\nshown as \ufffd\n"})
    with world.new_session() as (agent, session):
        agent.prompt(session, "Bump", [edit("CHANGES", "v1", "v2")], OK)
    assert statuses(world.rewind(session, 0)) == {"CHANGES": "clean"}
    assert world.files() == before


def test_undecodable_bytes_added_after_a_cancelled_turn_stay(world, workspace):
    world.commit_project({"a.txt": "one\ntwo \ufffd\n"})
    with world.new_session() as (agent, session):
        cancelled_turn(agent, session, "Edit", [edit("a.txt", "one", "uno")])
    path = workspace / "a.txt"
    path.write_bytes(path.read_bytes() + b"caf\xe9\n")
    world.rewind(session, 0)
    assert path.read_bytes() == "one\ntwo \ufffd\n".encode() + b"caf\xe9\n"
