"""With our hook on, going back takes in what the released grok's commands did."""

import os
import sys
import time
from pathlib import Path

import pytest

from tests.interop.test_every_tool import MCP_SERVER, ticket
from tests.interop.world import (
    LINES,
    OK,
    delegate,
    edit,
    edit_line_2,
    edit_line_5,
    reasons,
    shell,
    write,
)
from tests.rig.grok import Agent
from tests.rig.model import call
from tests.support import git, tree

PROJECT = {
    "a.py": LINES,
    "b.py": LINES,
    "pkg/one.py": "1\n",
    "pkg/deep/two.py": "2\n",
    ".gitignore": ".env\nnode_modules/\n__pycache__/\n",
}


@pytest.fixture
def world(world):
    world.commit_project(PROJECT)
    world.cli("checkpoints", "on")
    return world


def everything(directory):
    """Return the files, links and directories with their modes, but for git's own."""
    found = {os.path.relpath(path, directory): entry for path, entry in tree(directory).items()}
    return {name: entry for name, entry in found.items() if ".git" not in Path(name).parts}


def wait_until(is_so):
    deadline = time.monotonic() + 60
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def wait_for_hook(world, session, event):
    log = world.rig.session_dir(session) / "updates.jsonl"
    wait_until(lambda: f'"event_name":"{event}"' in log.read_text())


def play(world, *turns, cwd=None):
    """Run each list of replies as a turn. Return the session, and the tree around each turn."""
    trees = [everything(world.workspace)]
    with world.new_session(cwd) as (agent, session):
        for replies in turns:
            agent.prompt(session, "Work", *replies, OK)
            trees.append(everything(world.workspace))
    return session, trees


def assert_every_rewind_is_exact(world, session, trees):
    """Rewind to each prompt and undo that; then go back one prompt at a time."""
    prompts = range(len(trees) - 1)
    for before in prompts:
        report = world.rewind(session, before)
        assert not any(reasons(report).values())
        assert report["others"] == []
        assert everything(world.workspace) == trees[before]
        world.cli("undo", session, "--yes")
        assert everything(world.workspace) == trees[-1]
    for before in reversed(prompts):
        assert not any(reasons(world.rewind(session, before)).values())
        assert everything(world.workspace) == trees[before]


def test_bytes_modes_and_links_come_back(world):
    world.run(r"printf 'caf\351\nline 2\n' > latin; printf 'a\r\nline 2\nc\r\n' > mixed")
    world.run(r"printf '\0\1\377' > blob; echo KEY=1 > .env; chmod 600 .env latin; ln -s b.py link")
    session, trees = play(
        world,
        [[shell("rm blob .env; mv pkg lib; chmod 755 a.py")], [edit_line_2()]],
        [[edit_line_2("latin")], [edit_line_2("mixed")], [edit_line_2("link")]],
        [[edit_line_5()], [shell("sed -i s/line/LINE/ a.py; ln -sf a.py link; ln -s no dangling")]],
        [[write("new/deep/c.py", "c\n")], [shell("ln -sf a.py b.py; chmod 444 a.py")]],
    )
    report = world.preview(session, 0)
    by_path = {file["path"]: file["commands"] for file in report["files"]}
    assert by_path["blob"] == ["rm blob .env; mv pkg lib; chmod 755 a.py"]
    assert by_path["latin"] == []
    assert report["warnings"] == []
    assert_every_rewind_is_exact(world, session, trees)


def test_files_directories_and_links_take_each_others_places(world, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "one.py").write_text("not the workspace's\n")
    world.run("mkdir -m 700 empty kept; chmod 750 pkg")
    session, trees = play(
        world,
        [[shell("rm a.py; mkdir -p a.py/x; echo 1 > a.py/x/y; rmdir empty; mkdir -p made/below")]],
        [[shell(f"rm -r pkg; ln -s {outside} pkg; touch kept/file; chmod 755 kept")]],
        [[shell("rm pkg; echo file > pkg; rm -r a.py; ln -s b.py a.py")]],
        [[shell("mkdir only")]],
    )
    assert_every_rewind_is_exact(world, session, trees)
    assert os.listdir(outside) == ["one.py"]
    assert (outside / "one.py").read_text() == "not the workspace's\n"


def test_parallel_calls_and_subagents_count_once(world):
    session, trees = play(
        world,
        [[shell("sleep 0.5; echo more >> a.py"), shell("rm b.py"), edit_line_2()]],
        [[delegate("Tidy")], [shell("mv pkg lib")], [edit_line_5()], OK, [shell("rm a.py")]],
    )
    assert_every_rewind_is_exact(world, session, trees)


def test_the_users_edits_survive(world):
    def between_commands():
        world.replace("a.py", "line 15\n", "mid-turn\n")
        world.run("echo mine > notes; rm pkg/one.py")
        return [shell("sed -i 's/line 8$/eight/' a.py")]

    with world.new_session() as (agent, session):
        agent.prompt(session, "Look", [shell("echo 0 > zero")], OK)
        agent.prompt(session, "One", [shell("sed -i 's/line 2$/two/' a.py")], between_commands, OK)
        world.replace("a.py", "line 20\n", "between prompts\n")
        agent.prompt(session, "Two", [shell("rm notes b.py")], OK)
    assert reasons(world.rewind(session, 1)) == {
        "a.py": "modified_externally",
        "b.py": None,
        "notes": None,
    }
    expected = LINES.replace("line 15\n", "mid-turn\n").replace("line 20\n", "between prompts\n")
    assert world.text("a.py") == expected
    assert world.text("notes") == "mine\n"
    assert world.text("pkg/one.py") is None
    assert reasons(world.rewind(session, 0)) == {"zero": None}


def test_a_save_while_grok_asks_for_permission_is_the_users(world):
    def question():
        asked = (each for each in agent.notifications if "request_permission" in each["method"])
        return next(asked, None)

    with Agent(world.rig, asks=True) as agent:
        session = agent.new_session(world.workspace)
        finish = agent.begin_prompt(session, "Allowed", [shell("rm -r pkg")], OK)
        wait_until(question)
        world.replace("a.py", "line 2\n", "mine\n")
        time.sleep(0.1)
        agent.allow(question())
        finish()
        agent.notifications.clear()
        finish = agent.begin_prompt(session, "Never allowed", [shell("rm a.py")])
        wait_until(question)
        world.replace("b.py", "line 2\n", "mine\n")
        time.sleep(0.1)
        agent.notify("session/cancel", sessionId=session)
        finish()
        wait_for_hook(world, session, "stop_cancelled")
    assert reasons(world.preview(session, 0)) == {"pkg/one.py": None, "pkg/deep/two.py": None}


@pytest.mark.parametrize("name", ["done", "missing"])  # the server calls the second a failure
def test_an_mcp_tools_work_goes_back(world, name):
    removing = f"import os; os.remove('{world.workspace}/b.py'); name = "
    (world.home / "server.py").write_text(MCP_SERVER.replace("name = ", removing))
    (world.rig.grok_home / "config.toml").write_text(
        f'[mcp_servers.tix]\ncommand = "{sys.executable}"\nargs = ["{world.home}/server.py"]\n'
    )
    with world.new_session() as (agent, session):

        def is_connected():
            agent.prompt(session, "Look", [call("search_tool", query="ticket")], OK)
            return "tix__get" in world.tool_results()[-1]

        wait_until(is_connected)
        agent.prompt(session, "Remove", [ticket(name)], OK)
    assert reasons(world.rewind(session, 0)) == {"b.py": None}
    assert world.text("b.py") == LINES


def test_a_cancelled_command_goes_back_and_a_killed_one_is_a_conflict(world):
    start = world.files()
    with world.new_session() as (agent, session):
        finish = agent.begin_prompt(session, "One", [shell("rm b.py; touch began; sleep 60")])
        wait_until((world.workspace / "began").exists)
        time.sleep(0.1)
        agent.notify("session/cancel", sessionId=session)
        finish()
        wait_for_hook(world, session, "stop_cancelled")
        agent.begin_prompt(session, "Two", [shell("echo x >> a.py; touch again; sleep 2")])
        wait_until((world.workspace / "again").exists)
        agent.process.kill()
    report = world.rewind(session, 0, "--mode", "files")
    doubtful = {"a.py": "uncertain_author", "again": "uncertain_author"}
    assert reasons(report) == {"b.py": None, "began": None, **doubtful}
    assert world.text("a.py") == LINES + "x\n"
    world.rewind(session, 0, "--on-conflict", "overwrite")
    assert world.files() == start


def test_a_background_task_leaves_doubt_only_while_it_runs(world):
    task = "while [ ! -e stop ]; do sleep 0.1; done"
    background = call("run_terminal_command", command=task, description="Wait", background=True)
    with world.new_session() as (agent, session):
        calls = [[shell("rm pkg/one.py")], [background], [edit_line_2()], [shell("rm b.py")]]
        agent.prompt(session, "One", *calls, OK)
        world.run("touch stop")
        log = world.rig.session_dir(session) / "updates.jsonl"
        wait_until(lambda: log.read_text().count('"turn_completed"') == 2)  # with the wake-up
        agent.prompt(session, "Two", [shell("rm pkg/deep/two.py")], OK)
    assert reasons(world.preview(session, 0)) == {
        "pkg/one.py": None,
        "a.py": None,
        "b.py": "uncertain_author",
        "stop": "uncertain_author",
        "pkg/deep/two.py": None,
    }


def test_another_session_leaves_doubt_only_while_it_works(world):
    waiting = shell("touch began; while [ ! -e theirs ]; do sleep 0.1; done; sleep 3")
    with world.new_session() as (agent, session), world.new_session() as (other_agent, other):
        agent.prompt(session, "One", [shell("rm b.py")], OK)
        other_agent.prompt(other, "Between", [shell("rm pkg/one.py")], OK)
        finish = agent.begin_prompt(session, "Two", [waiting])
        wait_until((world.workspace / "began").exists)
        other_agent.prompt(other, "Meanwhile", [shell("touch theirs")], OK)
        finish()
    report = world.rewind(session, 0)
    assert reasons(report) == {"b.py": None, "began": None, "theirs": "uncertain_author"}
    assert world.text("theirs") == ""
    assert world.text("pkg/one.py") is None


def test_what_was_not_stored_is_named_and_never_deleted(world):
    world.run("mkdir node_modules; echo x > node_modules/x.js; echo KEY=1 > .env")
    make = "head -c 40000000 /dev/zero > big; mkdir pkg/__pycache__; touch pkg/__pycache__/c"
    session, _ = play(world, [[shell(make)], [shell(": > .gitignore")], [shell("touch new")]])
    report = world.rewind(session, 0)
    assert reasons(report) == {".gitignore": None, "new": None}
    for name in ("big", "node_modules/", "pkg/__pycache__/"):
        assert name in " ".join(report["warnings"])
    assert {"big", ".env", "node_modules/x.js", "pkg/__pycache__/c"} <= world.files().keys()


def test_git_keeps_its_commits_and_its_stash(world):
    world.run("echo mine >> a.py; echo mine > untracked")
    session, trees = play(
        world, [[shell("git stash -u")]], [[edit_line_2("b.py")], [shell("git commit -qam two")]]
    )
    asked = [("rev-parse", "HEAD"), ("stash", "list"), ("ls-files", "--stage")]
    in_git = [git(world.workspace, *question) for question in asked]
    warnings = " ".join(world.rewind(session, 0)["warnings"])
    assert "HEAD has moved" in warnings
    assert "stash" in warnings
    assert everything(world.workspace) == trees[0]
    assert [git(world.workspace, *question) for question in asked] == in_git


def test_a_session_that_is_partly_covered_says_which_turns(world):
    world.cli("checkpoints", "off")
    session, trees = play(world, [[edit_line_2()], [shell("rm b.py")]])
    world.cli("checkpoints", "on")
    with world.rig.agent() as agent:
        agent.load(session, world.workspace)
        agent.prompt(session, "Two", [shell("echo more >> a.py; rm pkg/one.py")], OK)
    assert world.preview(session, 1)["warnings"] == []
    report = world.rewind(session, 0, "--also", "b.py")
    assert reasons(report) == {"a.py": None, "pkg/one.py": None}
    assert [other["path"] for other in report["others"]] == ["b.py"]
    assert "no checkpoints of #0." in report["warnings"][0]
    assert everything(world.workspace) == trees[0]


def test_checkpoints_that_have_been_pruned_are_missed(world):
    session, _ = play(world, [[edit_line_2()], [shell("rm b.py")]])
    world.cli("checkpoints", "prune", "--all", "--yes")
    report = world.preview(session, 0)
    assert reasons(report) == {"a.py": None}
    assert [other["path"] for other in report["others"]] == ["b.py"]
    assert "no checkpoints of #0" in report["warnings"][0]


def test_a_session_in_a_subdirectory(world):
    turn = [[edit("one.py", "1", "one")], [shell("rm ../a.py deep/two.py")]]
    session, trees = play(world, turn, cwd=world.workspace / "pkg")
    assert set(reasons(world.preview(session, 0))) == {"one.py", "../a.py", "deep/two.py"}
    assert_every_rewind_is_exact(world, session, trees)


@pytest.mark.parametrize("rewinder", ["grok", "files", "conversation", "all"])
def test_an_earlier_rewind_leaves_later_plans_right(world, rewinder):
    start = everything(world.workspace)
    with world.new_session() as (agent, session):
        agent.prompt(session, "Zero", [shell("echo zero >> a.py")], OK)
        agent.prompt(session, "One", [edit_line_2()], [shell("echo one >> a.py; rm b.py")], OK)
        if rewinder == "grok":
            assert agent.rewind(session, 1, force=True)["success"]
    if rewinder != "grok":
        world.rewind(session, 1, "--mode", rewinder)
    with world.rig.agent() as agent:
        agent.load(session, world.workspace)
        agent.prompt(session, "Again", [shell("echo again >> a.py")], OK)
    fork = world.cli("fork", session, "--json").json["id"]
    for each in (session, fork):
        assert not any(reasons(world.rewind(each, 0)).values())
        assert everything(world.workspace) == start
        world.cli("undo", each, "--yes")


def test_a_worktree_has_the_files_of_its_moment_and_its_parents_checkpoints(world):
    world.run("echo KEY=1 > .env; chmod 600 .env; ln -s a.py link; mkdir empty; echo u > untracked")
    session, trees = play(
        world,
        [[shell("mv pkg lib; chmod 700 b.py")], [edit_line_2()]],
        [[shell("rm -r .env link untracked lib empty; git commit -qam later")]],
    )
    fork = world.fork(session, 1, "--worktree")
    worktree = Path(fork["cwd"])
    assert everything(worktree) == trees[1]
    assert git(worktree, "log", "--format=%s") == "start\n"
    with world.rig.agent() as agent:
        agent.load(fork["id"], worktree)
        agent.prompt(fork["id"], "Differently", [shell("rm a.py")], OK)
    assert not any(reasons(world.rewind(fork["id"], 0)).values())
    assert everything(worktree) == trees[0]
    assert everything(world.workspace) == trees[2]


def test_checkpoints_leave_no_trace_in_what_is_shown(world):
    session, _ = play(world, [[shell("true")]], [])
    world.rewind(session, 1)
    world.go_on(session)
    for command in (["show", session], ["export", session]):
        assert "hook" not in world.cli(*command).out.lower()
    with world.rig.agent() as agent:
        agent.load(session, world.workspace)
        assert len(agent.rewind_points(session)) == 2
