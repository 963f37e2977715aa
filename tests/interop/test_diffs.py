"""`grokview diff` on sessions of the released grok, held against the files as they really were."""

import itertools
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from grokview.store import Store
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
    write,
)
from tests.store.model.test_patch import apply, read_tree, write_tree
from tests.support import git

_copies = itertools.count()


@pytest.fixture(params=["snapshots", "checkpoints"])
def has_checkpoints(request, world):
    if request.param == "checkpoints":
        world.cli("checkpoints", "on")
    return request.param == "checkpoints"


def patch(session, *options):
    command = [sys.executable, "-m", "grokview", "diff", session, *map(str, options)]
    return subprocess.run(command, capture_output=True, check=True).stdout


def files(world, session, *options, part="files"):
    report = world.cli("diff", session, "--json", *options).json
    return {file["path"]: (file["status"], file["mixed"]) for file in report[part]}


def assert_leads(world, data, before, after):
    """The patch turns one tree into the other, and back."""
    copy = world.home / f"copy{next(_copies)}"
    copy.mkdir()
    git(copy, "init")
    write_tree(copy, before)
    apply(copy, data, "--allow-empty")
    assert read_tree(copy) == after
    apply(copy, data, "--allow-empty", "-R")
    assert read_tree(copy) == before


def assert_every_range(world, session, trees):
    for first, end in itertools.combinations(range(len(trees)), 2):
        data = patch(session, "--prompts", f"{first}..{end - 1}")
        assert_leads(world, data, trees[first], trees[end])


def each_prompt(session, count):
    store = Store()
    return [store.diff(store.find(session), index).files for index in range(count)]


def three_turns(world, cwd=None):
    """Return the session, and the files before each prompt and at the end."""
    world.commit_project({"a.py": LINES, "dos": "one\r\ntwo\r\n", "open": "no end", "empty": ""})
    odd_name = 'new dir/é "q".txt'
    first = [edit_line_2(), edit("dos", "two", "2"), write(odd_name, "x"), write("empty", "full\n")]
    trees = [read_tree(world.workspace)]
    with world.new_session(cwd) as (agent, session):
        agent.prompt(session, "Edit", first, OK)
        trees.append(read_tree(world.workspace))
        by_subagent = [edit_line_5(), write("nothing", "")]
        agent.prompt(session, "Delegate", [delegate("Edit")], by_subagent, OK, OK)
        trees.append(read_tree(world.workspace))
        last = [edit("a.py", "line 17\n", "seventeen\nmore\n"), edit("open", "end", "ending")]
        cancelled_turn(agent, session, "Stop midway", last)
        trees.append(read_tree(world.workspace))
    return session, trees


def test_every_range_of_prompts_applies_both_ways(world, has_checkpoints):
    session, trees = three_turns(world)
    assert_every_range(world, session, trees)
    assert_leads(world, patch(session), trees[0], trees[-1])
    assert world.cli("diff", session, "--json").json["warnings"] == []


def test_what_a_prompt_did_is_history(world, has_checkpoints):
    session, _ = three_turns(world)
    diffs = each_prompt(session, 3)
    with world.rig.agent() as agent:
        groks_fork = agent.fork(session, world.workspace)
    our_fork = world.fork(session, 2)["id"]
    world.rewind(session, 1, "--mode", "files")
    assert each_prompt(session, 3) == diffs
    world.rewind(session, 0, "--mode", "files")
    world.run("echo mine > a.py; rm dos")
    assert each_prompt(session, 3) == diffs
    assert each_prompt(groks_fork, 3) == diffs
    assert each_prompt(our_fork, 2) == diffs[:2]
    shutil.rmtree(world.workspace)
    assert each_prompt(session, 2) == diffs[:2]
    assert files(world, session, "--prompts", 2).keys() == {"a.py", "open"}


def test_the_users_edits_are_kept_apart(world, has_checkpoints):
    world.commit_project({"a.py": LINES, "b.py": LINES})

    def save_and_answer():
        world.replace("a.py", "line 19\n", "mine too\n")
        return OK

    with world.new_session() as (agent, session):
        agent.prompt(session, "Edit", [edit_line_2(), edit_line_2("b.py")], OK)
        world.replace("a.py", "line 12\n", "mine\n")
        world.replace("b.py", "two\n", "my two\n")
        again = [edit_line_5(), edit("b.py", "my two", "our two")]
        agent.prompt(session, "Again", again, save_and_answer)
    assert files(world, session) == {"a.py": ("modified", False), "b.py": ("modified", True)}
    assert files(world, session, "--prompts", 1, part="by_others").keys() == {"a.py"}
    store = Store()
    between = store.changes(store.find(session)).before(1)
    assert [(file.path, file.added, file.mixed) for file in between] == [
        ("a.py", 1, False),
        ("b.py", 1, False),
    ]
    apply(world.workspace, patch(session, "--path", "a.py"), "-R")
    assert world.text("a.py") == LINES.replace("line 12", "mine").replace("line 19", "mine too")


def test_what_commands_did(world, has_checkpoints):
    world.commit_project({"a.py": LINES, "old.py": LINES * 2, "gone": "x\n", "run": "y\n"})
    command = shell(
        "sed -i s/line/row/ a.py; mv old.py new.py; echo z >> new.py; rm gone; chmod +x run; "
        r"ln -s run link; printf '\0\1' > binary; printf 'caf\351\n' > latin"
    )
    trees = [read_tree(world.workspace)]
    with world.new_session() as (agent, session):
        agent.prompt(session, "Work", [edit_line_2()], [command], OK)
        trees.append(read_tree(world.workspace))
        agent.prompt(
            session, "Delegate", [delegate("Run")], [shell("rm link; mv run link")], OK, OK
        )
        trees.append(read_tree(world.workspace))
    warnings = world.cli("diff", session, "--json").json["warnings"]
    if has_checkpoints:
        assert warnings == []
        assert files(world, session, "--prompts", 0)["new.py"] == ("renamed", False)
        assert_every_range(world, session, trees)
    else:
        assert files(world, session) == {"a.py": ("modified", True)}
        assert "Commands ran in #0, #1" in warnings[0]


def test_a_patch_from_a_subdirectory_starts_at_the_top(world, has_checkpoints):
    world.commit_project({"app/a.py": LINES, "lib/b.py": LINES})
    before = read_tree(world.workspace)
    edits = [edit_line_2(), edit_line_2("../lib/b.py"), write(world.home / "outside", "x\n")]
    with world.new_session(world.workspace / "app") as (agent, session):
        agent.prompt(session, "Edit", edits, OK)
    assert files(world, session).keys() == {"a.py", "../lib/b.py", "../../outside"}
    assert files(world, session, "--path", "../lib").keys() == {"../lib/b.py"}
    assert "leaves out ../../outside" in world.cli("diff", session).err
    assert_leads(world, patch(session), before, read_tree(world.workspace))
    data = patch(session, "--path", ".")
    shutil.rmtree(world.workspace)
    assert patch(session, "--path", ".") == data


def test_bytes_that_an_edit_spoilt_are_in_the_patch(world, has_checkpoints):
    (world.workspace / "latin").write_bytes(b"caf\xe9\nx\n")
    world.commit_project()
    before = read_tree(world.workspace)
    with world.new_session() as (agent, session):
        agent.prompt(session, "Edit", [read("latin")], [edit("latin", "x", "y")], OK)
    assert_leads(world, patch(session), before, read_tree(world.workspace))


@pytest.mark.parametrize("where", ["worktree", "rewound", "reset", "on top"])
def test_two_attempts_are_compared_as_each_left_its_files(world, has_checkpoints, where):
    world.commit_project({"a.py": LINES, "b.py": LINES})
    with world.new_session() as (agent, parent):
        agent.prompt(parent, "Shared", [edit_line_2()], OK)
        agent.prompt(parent, "One way", [edit_line_5(), write("first", "1\n")], OK)
    left_by_parent = read_tree(world.workspace)
    fork = world.fork(parent, 1, *(["--worktree"] if where == "worktree" else []))
    if where == "rewound":
        world.rewind(parent, 1, "--mode", "files")
    elif where == "reset":
        world.run("rm first; sed -i 's/five/line 5/' a.py")
    with world.rig.agent() as agent:
        agent.load(fork["id"], Path(fork["cwd"]))
        edits = [edit("a.py", "line 9\n", "nine\n"), edit_line_2("b.py"), write("second", "2\n")]
        agent.prompt(fork["id"], "Another way", edits, OK)
    left_by_fork = read_tree(fork["cwd"])
    left_by_fork.pop(".git", None)  # in a worktree it is a file
    world.run("echo later > a.py; echo later > b.py")
    assert_leads(world, patch(parent, "--against", fork["id"]), left_by_parent, left_by_fork)
    assert_leads(world, patch(fork["id"], "--against", parent), left_by_fork, left_by_parent)
    store = Store()
    comparison = store.compare(store.find(parent), store.find(fork["id"]))
    assert comparison.shared_prompts == 1
    assert [prompt.preview for prompt in comparison.second.prompts] == ["Another way"]
    assert (comparison.first.last_reply, comparison.second.stat.files) == ("ok", 3)


def test_checkpoints_show_the_users_edits_to_any_file_but_no_revert(world):
    world.cli("checkpoints", "on")
    world.commit_project({"a.py": LINES, "mine": "0\n", "during": "0\n"})

    def save_and_run():
        world.run("echo 1 > during")
        return [shell("truncate -s 300M huge")]

    with world.new_session() as (agent, session):
        agent.prompt(session, "Edit", [shell("sed -i 2d a.py")], OK)
        world.cli("revert", session, "--prompts", 0, "--yes")
        world.run("mv mine moved")
        agent.prompt(session, "Again", [shell("sed -i 15d a.py")], save_and_run, OK)
    store = Store()
    changes = store.changes(store.find(session))
    assert [(file.old_path, file.path) for file in changes.before(1)] == [("mine", "moved")]
    second = changes.of_prompts(1, 1)
    assert [file.path for file in second.by_others] == ["during"]
    assert [(file.path, file.status, file.is_known) for file in second.files] == [
        ("a.py", "modified", True),
        ("huge", "added", False),
    ]
    assert ["too large" in warning for warning in second.warnings] == [True]
    assert changes.of_all().stat == (2, 0, 2)


def test_checkpoints_outlast_a_worktree_and_a_workspace(world):
    world.cli("checkpoints", "on")
    world.commit_project()
    with world.new_session() as (agent, parent):
        agent.prompt(parent, "Shared", [shell("echo 0 > x")], OK)
        agent.prompt(parent, "One way", [shell("echo 1 > x")], OK)
    fork = world.fork(parent, 1, "--worktree")
    with world.rig.agent() as agent:
        agent.load(fork["id"], Path(fork["cwd"]))
        agent.prompt(fork["id"], "Another way", [shell("echo 2 > x")], OK)
    between = patch(parent, "--against", fork["id"])
    assert between.endswith(b"-1\n+2\n")
    diffs = each_prompt(parent, 2)
    assert each_prompt(fork["id"], 1) == diffs[:1]
    shutil.rmtree(fork["cwd"])
    assert patch(parent, "--against", fork["id"]) == between
    shutil.rmtree(world.workspace)
    assert each_prompt(parent, 2) == diffs
    assert patch(parent, "--against", fork["id"]) == between


def test_checkpoints_show_what_others_did_since_the_last_turn(world):
    world.cli("checkpoints", "on")
    world.commit_project({"a.py": LINES, "mine": "0\n"})
    with world.new_session() as (agent, session):
        agent.prompt(session, "Make", [shell("echo 1 > made; sed -i 2d a.py")], OK)
        agent.prompt(session, "Abandon", [shell("echo 2 > left")], [edit_line_5()], OK)
    world.rewind(session, 1, "--mode", "conversation")
    store = Store()
    assert store.changes(store.find(session)).since() == ()
    world.run("echo 1 > mine; echo new > new; rm made")
    since = store.changes(store.find(session)).since()
    statuses = {file.path: file.status for file in since}
    assert statuses == {"made": "deleted", "mine": "modified", "new": "added"}
