"""The list, `resume -c` and search, on sessions that the released grok wrote."""

import re
import shutil

import pytest

from tests.interop.world import OK, delegate


@pytest.fixture(autouse=True)
def in_project(world, monkeypatch):
    world.commit_project()
    monkeypatch.chdir(world.workspace)


def listed(world, *flags):
    return [row["id"] for row in world.cli("list", "--json", *flags).json]


def listed_by_grok(world):
    output = world.rig.run("sessions", "list", cwd=world.workspace).stdout
    return set(re.findall(r"^([0-9a-f-]{36}) ", output, re.MULTILINE))


def test_empty_and_headless_sessions_are_not_continued(world):
    with world.new_session() as (agent, session):
        agent.prompt(session, "Real work", OK)
        world.rig.model.script.append(OK)
        world.rig.run("-p", "One question", cwd=world.workspace)
        empty = agent.new_session(world.workspace)
    headless, typed = world.cli("list", "--json").json
    assert (headless["headless"], typed["id"]) == (True, session)
    assert set(listed(world)) == listed_by_grok(world)
    assert listed(world, "--empty") == [empty, headless["id"], session]
    assert session in world.cli("resume", "-c", "--print").out


def test_a_removed_worktree_stays_with_its_project_and_clones_stay_out(world):
    remote = "https://example.invalid/work.git"
    world.run(f"git remote add origin {remote} && git worktree add -q ../labels -b labels")
    sessions = {}
    for name in ("clone", "deleted-clone"):
        world.run(f"git clone -q . ../{name} && git -C ../{name} remote set-url origin {remote}")
    with world.rig.agent() as agent:
        for name in ("labels", "clone", "deleted-clone"):
            sessions[name] = agent.new_session(world.home / name)
            agent.prompt(sessions[name], "Print the labels", OK)
    world.run("git worktree remove --force ../labels && rm -rf ../deleted-clone")
    assert listed(world) == [sessions["labels"]]
    assert not listed_by_grok(world) & {sessions["clone"], sessions["deleted-clone"]}


def test_a_standalone_worktree_stays_with_its_project(world):
    (world.rig.grok_home / "config.toml").write_text('[cli]\nworktree_type = "standalone"\n')
    world.rig.model.script.append(OK)
    world.rig.run("-p", "Work", "--worktree", cwd=world.workspace)
    (repository,) = world.rig.grok_home.glob("worktrees/*/*/.git")
    assert repository.is_dir()  # a linked worktree has a file there
    with world.new_session(repository.parent) as (agent, session):
        agent.prompt(session, "Delegate", [delegate("Check", isolation="worktree")], OK, OK)
    assert session in listed(world)
    assert set(listed(world)) == listed_by_grok(world)

    fork = world.cli("fork", session, "--worktree", "--json").json["id"]
    assert fork in listed(world)
    everything = listed(world, "--all", "--subagents")
    assert listed(world, "--subagents") == everything
    shutil.rmtree(world.rig.grok_home / "worktrees")
    assert listed(world, "--subagents") == everything


def test_a_word_inside_a_thai_sentence(world):
    with world.new_session() as (agent, session):
        agent.prompt(session, "ช่วยแก้ไขระบบชำระเงินให้หน่อย", OK)
    assert [hit["id"] for hit in world.cli("search", "ชำระเงิน", "--json").json] == [session]
