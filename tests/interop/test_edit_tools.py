"""Each of grok's edit tools leaves different records. A rewind understands them all."""

import json
import re

import pytest

from tests.interop.world import (
    LINES,
    OK,
    cancelled_turn,
    edit,
    reasons,
    statuses,
    wait_for_next_second,
)
from tests.rig.model import call

PATCH_LINE_10 = "*** Update File: a.py\n@@\n line 9\n-line 10\n+ten\n"
ADD_NEW = "*** Add File: new.py\n+fresh\n"
DELETE_B = "*** Delete File: b.py\n"
MOVE_C = "*** Update File: c.py\n*** Move to: moved.py\n@@\n-line 1\n+one\n"


@pytest.fixture
def hashline_tools(rig):
    (rig.grok_home / "config.toml").write_text('[toolset]\nfile_toolset = "hashline"\n')


@pytest.fixture
def codex_tools(rig):
    rig.env["GROK_AGENT"] = "codex"


@pytest.fixture
def cursor_tools(rig):
    rig.env["GROK_AGENT"] = "cursor"


def patch(body):
    return call("apply_patch", patch=f"*** Begin Patch\n{body}*** End Patch")


def test_search_replace_overwrites_a_file_with_an_empty_old_string(world):
    """grok logs this as creating the file, though its snapshot has the old text."""
    before = world.commit_project()
    with world.new_session() as (agent, session):
        agent.prompt(session, "Rewrite it", [edit("a.py", "", "new\n")], OK)
    assert world.text("a.py") == "new\n"
    assert statuses(world.rewind(session, 0)) == {"a.py": "clean"}
    assert world.files() == before


def test_search_replace_fills_an_empty_file(world):
    before = world.commit_project({"empty.py": ""})
    with world.new_session() as (agent, session):
        agent.prompt(session, "Fill it", [edit("empty.py", "", "new\n")], OK)
    assert world.text("empty.py") == "new\n"
    assert statuses(world.rewind(session, 0)) == {"empty.py": "clean"}
    assert world.files() == before


def test_groks_own_fork_of_an_overwrite_with_an_empty_old_string(world, workspace):
    before = world.commit_project()
    with world.new_session() as (agent, session):
        agent.prompt(session, "Rewrite it", [edit("a.py", "", "new\n")], OK)
        fork = agent.fork(session, workspace)
    assert world.text("a.py") == "new\n"
    assert statuses(world.rewind(fork, 0)) == {"a.py": "clean"}
    assert world.files() == before


def test_hashline_edit_replaces_a_line(world, hashline_tools):
    before = world.commit_project()
    with world.new_session() as (agent, session):
        agent.prompt(session, "Read", [call("hashline_read", target_file="a.py")], OK)
        anchor = re.search(r"(?m)^(10:[^→]+)→", world.tool_results()[0])[1]
        change = {"op": "replace", "anchor": anchor, "content": "ten"}
        agent.prompt(session, "Edit", [call("hashline_edit", file_path="a.py", edits=[change])], OK)
    assert world.text("a.py") == LINES.replace("line 10", "ten")
    assert statuses(world.rewind(session, 1)) == {"a.py": "clean"}
    assert world.files() == before


def test_hashline_edit_creates_a_file(world, hashline_tools):
    before = world.commit_project()
    create = call("hashline_edit", file_path="new.py", edits=[{"op": "write", "content": "new\n"}])
    with world.new_session() as (agent, session):
        agent.prompt(session, "Create", [create], OK)
    assert world.text("new.py") == "new\n"
    assert statuses(world.rewind(session, 0)) == {"new.py": "clean"}
    assert world.files() == before


@pytest.mark.parametrize("ending", ["completed", "cancelled"])
def test_apply_patch_updates_adds_deletes_and_moves(ending, world, codex_tools):
    before = world.commit_project({"a.py": LINES, "b.py": "keep\n", "c.py": LINES})
    replies = [[patch(PATCH_LINE_10 + ADD_NEW)], [patch(DELETE_B)], [patch(MOVE_C)]]
    with world.new_session() as (agent, session):
        if ending == "cancelled":
            cancelled_turn(agent, session, "Edit", *replies)
        else:
            agent.prompt(session, "Edit", *replies, OK)
    assert sorted(world.files()) == ["a.py", "moved.py", "new.py"]
    edited = ["a.py", "b.py", "c.py", "moved.py", "new.py"]
    assert statuses(world.rewind(session, 0)) == dict.fromkeys(edited, "clean")
    assert world.files() == before


@pytest.mark.parametrize(
    ("body", "name"), [(ADD_NEW, "new.py"), (MOVE_C, "moved.py")], ids=["add", "move"]
)
def test_apply_patch_writes_over_a_committed_file(body, name, world, codex_tools):
    """grok records the file as new, so only git knows what it held."""
    before = world.commit_project({"c.py": LINES, name: "precious\n"})
    with world.new_session() as (agent, session):
        agent.prompt(session, "Edit", [patch(body)], OK)
    patched = world.text(name)
    assert patched != "precious\n"

    report = world.rewind(session, 0)
    assert reasons(report)[name] == "no_snapshot"
    assert world.text(name) == patched

    world.cli("undo", session, "--yes")
    world.rewind(session, 0, "--also", name)
    assert world.files() == before


def test_apply_patch_writes_over_a_file_that_git_does_not_have(world, codex_tools):
    """Only the file's time of creation shows that it was there before."""
    world.commit_project()
    world.run("echo precious > new.py")
    wait_for_next_second()
    with world.new_session() as (agent, session):
        agent.prompt(session, "Edit", [patch(ADD_NEW)], OK)
    assert reasons(world.rewind(session, 0)) == {"new.py": "no_snapshot"}
    assert world.text("new.py") == "fresh\n"


def test_cursors_str_replace_in_a_file_with_crlf(world, workspace, cursor_tools):
    before = world.commit_project({"a.py": LINES.replace("\n", "\r\n")})
    path = str(workspace / "a.py")
    change = call("StrReplace", path=path, old_string="line 10", new_string="a\nb")
    with world.new_session() as (agent, session):
        agent.prompt(session, "Edit", [change], OK)
    assert "line 10" not in world.text("a.py")
    assert statuses(world.rewind(session, 0)) == {"a.py": "clean"}
    assert world.files() == before


def test_cursors_write_creates_a_file(world, workspace, cursor_tools):
    before = world.commit_project()
    create = call("Write", path=str(workspace / "new.py"), contents="new\n")
    with world.new_session() as (agent, session):
        agent.prompt(session, "Create", [create], OK)
    assert world.text("new.py") == "new\n"
    assert statuses(world.rewind(session, 0)) == {"new.py": "clean"}
    assert world.files() == before


def test_cursors_delete_is_named_and_also_brings_the_file_back(world, workspace, cursor_tools):
    before = world.commit_project()
    with world.new_session() as (agent, session):
        agent.prompt(session, "Delete", [call("Delete", path=str(workspace / "a.py"))], OK)
    assert world.text("a.py") is None
    assert reasons(world.preview(session, 0)) == {"a.py": "no_snapshot"}
    world.rewind(session, 0, "--also", "a.py")
    assert world.files() == before


def test_cursors_edit_notebook_is_named(world, workspace, cursor_tools):
    cell = {"cell_type": "code", "source": ["old = 1"], "metadata": {}, "outputs": []}
    notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    before = world.commit_project({"a.ipynb": json.dumps(notebook)})
    change = call(
        "EditNotebook",
        target_notebook=str(workspace / "a.ipynb"),
        cell_idx=0,
        is_new_cell=False,
        cell_language="python",
        old_string="old",
        new_string="new",
    )
    with world.new_session() as (agent, session):
        agent.prompt(session, "Edit", [change], OK)
    assert "new = 1" in world.text("a.ipynb")
    assert reasons(world.preview(session, 0)) == {"a.ipynb": "no_snapshot"}
    world.rewind(session, 0, "--also", "a.ipynb")
    assert world.files() == before
