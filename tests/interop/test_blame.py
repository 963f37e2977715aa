"""Blame, on sessions that the released grok wrote."""

import shutil
from pathlib import Path

import pytest

from tests.interop.world import OK, cancelled_turn, delegate, edit, shell, write

pytestmark = pytest.mark.interop


def written(world, name, **sessions):
    """Return each line that has a writer, with one such as "a0" for prompt 0 of session `a`."""
    names = {session: label for label, session in sessions.items()}
    return {
        line["text"]: f"{names[line['session_id']]}{line['prompt_index']}"
        for line in world.cli("blame", world.workspace / name, "--json").json
        if line["session_id"]
    }


@pytest.mark.parametrize("checkpoints", ["on", "off"])
def test_edits_of_several_sessions_a_subagent_and_a_fork(world, checkpoints):
    world.commit_project({"a.py": "".join(f"line {n}\n" for n in range(1, 10)), "sub/keep": ""})
    world.cli("checkpoints", checkpoints)
    with world.new_session() as (agent, a):
        b = agent.new_session(world.workspace / "sub")
        agent.prompt(a, "Two", [edit("a.py", "line 2\n", "two\nand more\n")], OK)
        agent.prompt(b, "Four", [edit("../a.py", "line 4", "four")], OK)
        world.replace("a.py", "and more", "mine")
        agent.prompt(a, "Six", [delegate("Do six")], [edit("a.py", "line 6", "six")], OK, OK)
        whole = world.text("a.py").replace("line 8", "eight")
        agent.prompt(b, "Eight", [write(world.workspace / "a.py", whole)], OK)
        cancelled_turn(agent, a, "Nine", [edit("a.py", "line 9", "nine")])
    fork = world.cli("fork", a, "--json").json["id"]
    with world.rig.agent() as agent:
        agent.load(fork, world.workspace)
        agent.prompt(fork, "One", [edit("a.py", "line 1\n", "one\n")], OK)
    expected = {"one": "f3", "two": "a0", "four": "b0", "six": "a1", "eight": "b1", "nine": "a2"}
    assert written(world, "a.py", a=a, b=b, f=fork) == expected

    tree = world.cli("fork", a, "--before", 2, "--worktree", "--json").json
    there = written(world, f"{tree['cwd']}/a.py", a=a, b=b, f=fork)
    texts = Path(tree["cwd"], "a.py").read_text().splitlines()
    assert "six" in texts
    assert there == {text: expected[text] for text in texts if text in expected}

    (directory,) = world.home.rglob(f"sessions/*/{a}")
    shutil.rmtree(directory)
    inherited = {text: writer.replace("a", "f") for text, writer in expected.items()}
    assert written(world, "a.py", b=b, f=fork) == inherited


def test_commands_write_lines_but_moves_copies_and_git_do_not(world):
    world.commit_project()
    world.cli("checkpoints", "on")
    world.run("git switch -qc mine && echo theirs >> a.py && git commit -qam x && git switch -q -")
    commands = [
        "git merge -q mine",
        "sed -i 's/line 2$/two/' a.py",
        "cat > new.py <<'E'\nfirst\nsecond\nE",
        "mkdir pkg && mv a.py pkg/b.py && sed -i 's/line 5$/five/' pkg/b.py",
        "cp pkg/b.py copy.py",
        "git stash -uq",
        "git stash pop -q",
        "sed -i 's/first/1st/' new.py",
    ]
    with world.new_session() as (agent, a):
        for command in commands:
            agent.prompt(a, "Run it", [shell(command)], OK)
    world.replace("copy.py", "line 9", "mine")
    assert written(world, "pkg/b.py", a=a) == {"two": "a1", "five": "a3"}
    assert written(world, "copy.py", a=a) == {"two": "a1", "five": "a3"}
    assert written(world, "new.py", a=a) == {"1st": "a7", "second": "a2"}


@pytest.mark.parametrize("how", ["revert", "rewind"])
def test_a_line_that_a_command_changed_goes_back_to_its_writer(world, how):
    world.commit_project()
    world.cli("checkpoints", "on")
    with world.new_session() as (agent, a):
        b = agent.new_session(world.workspace)
        agent.prompt(a, "Two", [edit("a.py", "line 2\n", "two\n")], OK)
        agent.prompt(a, "Again", [shell("sed -i s/two/2/ a.py")], OK)
        agent.prompt(b, "Last", [edit("a.py", "line 20", "twenty")], OK)
    assert written(world, "a.py", a=a, b=b) == {"2": "a1", "twenty": "b0"}
    if how == "revert":
        world.cli("revert", a, "--prompts", 1, "--on-conflict", "merge", "--yes")
    else:
        world.rewind(a, 1)
    assert written(world, "a.py", a=a, b=b) == {"two": "a0", "twenty": "b0"}
    world.cli("undo", a, "--yes")
    assert written(world, "a.py", a=a, b=b) == {"2": "a1", "twenty": "b0"}


def test_lines_of_a_subagent_in_a_worktree_go_to_its_prompt_once_they_are_here(world):
    world.commit_project()
    with world.new_session() as (agent, a):
        agent.prompt(a, "Wait", OK)
        work = [edit("a.py", "line 2\n", "two\n")]
        agent.prompt(a, "Two", [delegate("Do two", isolation="worktree")], work, OK, OK)
    assert written(world, "a.py", a=a) == {}
    world.replace("a.py", "line 2\n", "two\n")  # as a merge does
    assert written(world, "a.py", a=a) == {"two": "a1"}
