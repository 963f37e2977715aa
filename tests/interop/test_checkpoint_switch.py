"""The hook file that `checkpoints on` writes, as the released grok reads it."""

import json

from tests.interop.world import LINES, OK, delegate, edit_line_2, shell


def remove_a_file(world):
    with world.new_session() as (agent, session):
        agent.prompt(session, "Remove it", [shell("rm a.py")], OK)
    return session


def hook_names(log):
    updates = [json.loads(line)["params"]["update"] for line in log.read_text().splitlines()]
    return {run["name"] for update in updates for run in update.get("runs", [])}


def test_it_runs_from_a_home_with_any_name_until_it_is_turned_off(world, monkeypatch):
    grok_home = world.home / 'it\'s a "$NOT_SET" ${home}'
    grok_home.mkdir()
    world.rig.env["GROK_HOME"] = str(grok_home)
    monkeypatch.setenv("GROK_HOME", str(grok_home))
    before = world.commit_project()
    world.cli("checkpoints", "on")
    session = remove_a_file(world)
    assert "checkpoints on" not in world.cli("rewind", session, "--before", 0).err
    world.rewind(session, 0)
    assert world.files() == before

    world.cli("checkpoints", "off")
    session = remove_a_file(world)
    assert "checkpoints on" in world.cli("rewind", session, "--before", 0).err


def test_status_knows_a_hook_that_is_switched_off_in_grok(world):
    world.commit_project()
    world.cli("checkpoints", "on")
    session = remove_a_file(world)
    names = hook_names(world.rig.session_dir(session) / "updates.jsonl")
    assert world.cli("checkpoints", "--json").json["problem"] is None
    (world.rig.grok_home / "disabled-hooks").write_text("\n".join(names))
    status = world.cli("checkpoints", "--json").json
    assert "switched off in grok" in status["problem"]
    remove_a_file(world)
    assert world.cli("checkpoints", "--json").json["workspaces"] == status["workspaces"]


def test_a_mode_goes_back_though_the_first_edit_was_made_with_checkpoints_off(world):
    world.commit_project({"a.py": LINES, "secret.py": LINES})
    world.run("chmod 600 secret.py")
    before = world.files()
    with world.new_session() as (agent, session):
        agent.prompt(session, "Edit", [edit_line_2()], [edit_line_2("secret.py")], OK)
    world.cli("checkpoints", "on")
    with world.rig.agent() as agent:
        agent.load(session, world.workspace)
        agent.prompt(session, "Tidy", [shell("chmod +x a.py; rm secret.py")], OK)
    world.rewind(session, 0)
    assert world.files() == before


def test_a_file_that_a_subagent_put_back_in_an_abandoned_turn_is_not_deleted(world):
    before = world.commit_project()
    world.cli("checkpoints", "on")
    with world.new_session() as (agent, session):
        agent.prompt(session, "Look", OK)
        moves = [[shell("mv a.py b.py")], [delegate("Undo it")], [shell("mv b.py a.py")]]
        agent.prompt(session, "Move it", *moves, OK, OK)
        agent.rewind(session, 1, "conversation_only", force=True)
    world.rewind(session, 0)
    assert world.files() == before
