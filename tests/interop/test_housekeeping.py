"""Renaming and deleting, as the released grok sees them."""

import json
import sqlite3
from contextlib import closing

import pytest

from grokview.store.sources.grok.chat.items import encode_items
from tests.interop.steps import wait_until
from tests.interop.world import OK, delegate, edit, edit_line_2, edit_line_5, shell, write
from tests.planted import places_with
from tests.rig.grok import AgentError
from tests.rig.model import say, think
from tests.support import tree

ODD_TITLES = [
    "a\tb\nc",
    "  x   y ",
    "\u200ea\u200f\u061cb\u202a\u202e\u2066\u2069c\u200b\ufeff\u2028d\x85\x7f\x9fe\u206a",
    "\u00a0a\u3000",
    " \x01 a",
    "é" * 100,
]


def title_state(rig, session):
    directory = rig.session_dir(session)
    summary = json.loads((directory / "summary.json").read_text())
    fields = [summary.get(name) for name in ("generated_title", "title_is_manual")]
    return fields, summary["session_summary"], (directory / "title_refresh_idx").read_text()


def grok_lists(world, *arguments):
    return world.rig.run("sessions", *arguments, cwd=world.workspace).stdout


def indexed(store):
    with closing(sqlite3.connect(store.home / "sessions/session_search.sqlite")) as database:
        query = "SELECT session_id, title, content_hash FROM session_docs ORDER BY 1"
        return database.execute(query).fetchall()


def test_a_rename_leaves_what_groks_own_does(world, rig, cli):
    with world.new_session() as (agent, theirs):
        ours = agent.new_session(world.workspace)
        for session in (theirs, ours):
            agent.prompt(session, "Hello", OK)
            summary = rig.session_dir(session) / "summary.json"
            wait_until(lambda summary=summary: "Scripted" in summary.read_text())
        place = {"sessionId": theirs, "cwd": str(world.workspace)}
        for title in ODD_TITLES:
            agent.request("_x.ai/session/rename", title=title, **place)
            cli("rename", ours, title)
            assert title_state(rig, ours) == title_state(rig, theirs)
        for title in ("\x01 ", "é" * 101):
            with pytest.raises(AgentError):
                agent.request("_x.ai/session/rename", title=title, **place)
            cli("rename", ours, title, code=2)
        agent.request("_x.ai/session/rename", title="", resetToAuto=True, **place)
        cli("rename", ours, "--auto")
        assert title_state(rig, ours) == title_state(rig, theirs)


def test_grok_shows_the_name_and_keeps_it_even_if_it_was_running(world, rig, cli, store):
    with world.new_session() as (agent, session):
        agent.prompt(session, "Hello", OK)
        cli("rename", session, "Walrus hunt")
        rig.model.title = "Another title"
        for number in range(7):  # grok would retitle it twice in this time
            agent.prompt(session, f"More {number}", OK)
    world.go_on(session)
    assert "Walrus hunt" in grok_lists(world, "list")
    assert session in grok_lists(world, "search", "walrus")

    cli("rename", session, "Narwhal hunt")
    as_we_left_it = indexed(store)
    assert session in grok_lists(world, "search", "narwhal")
    assert indexed(store) == as_we_left_it

    cli("rename", session, "--auto")
    world.go_on(session)
    assert store.find(session).title == "Another title"


def test_a_deleted_session_leaves_grok_and_comes_back_whole(world, rig, cli, store):
    world.commit_project()
    with world.new_session() as (agent, session):
        agent.prompt(session, "Zebra", [delegate("Look", isolation="worktree")], OK, OK)
        agent.prompt(session, "Edit", [edit_line_2()], OK)
        assert "holds" in cli("delete", session, code=3).err
    world.rewind(session, 1)
    assert session in grok_lists(world, "search", "zebra")
    directories = [each.directory for each in store.sessions()]
    before = tree(*directories)
    rows = indexed(store)

    [deleted] = cli("delete", session, "--json").json
    assert (deleted["subagent_count"], store.sessions(), indexed(store)) == (1, [], [])
    assert session not in grok_lists(world, "list") + grok_lists(world, "search", "zebra")

    cli("trash", "restore", session)
    assert (tree(*directories), indexed(store)) == (before, rows)
    assert session in grok_lists(world, "list")
    assert session in grok_lists(world, "search", "zebra")
    cli("undo", session, "--yes")
    assert "two" in world.text("a.py")
    world.go_on(session)


def all_that_is_read(world, store, fork):
    cli = world.cli
    session = store.find(fork)
    transcript = store.read(session)
    seen = {
        "show": cli("show", fork, "--json").json,
        "full": [entry.full_text() for entry in transcript.entries],
        "export": cli("export", fork, "--format", "md").out,
        "diff": cli("diff", fork).out,
        "reverted": store.reverted(session),
        "blame": [line.prompt_index for line in store.blame(f"{session.cwd}/a.py")],
        "usage": store.conversation(session).usage(),
    }
    for number in range(transcript.prompt_count):
        plan = store.plan_rewind(session, number)
        seen[f"diff {number}"] = cli("diff", fork, "--prompts", number, "--json").json
        seen[f"rewind {number}"] = world.preview(fork, number)
        seen[f"files {number}"] = [file.outcomes for file in plan.files]
        seen[f"model {number}"] = encode_items(plan._basis.history.items)
    return seen


@pytest.mark.parametrize("checkpoints", ["on", "off"])
def test_forks_read_the_same_once_their_parent_is_destroyed(world, rig, cli, store, checkpoints):
    world.commit_project()
    cli("checkpoints", checkpoints)
    with world.new_session() as (agent, parent):
        agent.prompt(parent, "Edit", [think("Plan"), edit_line_2()], [shell("seq 30000")], OK)
        agent.prompt(parent, "Delegate", [delegate("Five")], [edit_line_5()], OK, OK)
        agent.compact(parent)
        agent.prompt(parent, "Run", [shell("echo by hand > b.txt")], [write("c.txt", "c\n")], OK)
        agent.prompt(parent, "Nine", [edit("a.py", "line 9\n", "nine\n")], OK)
        forks = [agent.fork(parent, world.workspace)]
        secret = [shell("yes quokka | head -30000 | tee d.txt")]
        agent.prompt(parent, "Quokka", secret, [write("e.txt", "quokka")], [say("quokka")])
        forks.append(agent.fork(parent, world.workspace, through=2))
    forks.append(world.fork(parent, 4)["id"])
    forks.append(world.fork(forks[0], 3)["id"])
    world.rewind(parent, 4)
    world.run("rm -f d.txt")
    cli("revert", parent, "--prompts", 3, "--yes")
    assert cli("search", "quokka").out
    before = {fork: all_that_is_read(world, store, fork) for fork in forks}
    assert any("\n15000\n" in text for text in before[forks[0]]["full"])

    for step in (["delete", parent], ["trash", "empty", "--yes"], ["delete", forks[0]]):
        cli(*step)
        if forks[0] in step:
            del before[forks[0]]
        for fork, expected in before.items():
            found = all_that_is_read(world, store, fork)
            for name in expected:
                assert found[name] == expected[name], (step, forks.index(fork), name)
    ours = [world.home / ".cache", world.home / ".local", *store.home.glob("sessions/.grokview*")]
    assert places_with("quokka", *ours) == []
    assert cli("doctor", "--json").json == []
    world.go_on(forks[1])

    cli("delete", *before)
    cli("trash", "empty", "--yes")
    assert store.sessions() == []
    assert places_with("line 9", *ours) == []
