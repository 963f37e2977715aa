"""Usage against what the scripted model billed the released grok."""

import json
import shutil
import threading
import time

from tests.interop.world import OK, delegate, shell
from tests.rig.model import call, say

GROUPINGS = ("day", "project", "model", "session")


def billed(bills):
    return {
        "cost_ticks": sum(bill["cost_in_usd_ticks"] for bill in bills),
        "input_tokens": sum(bill["input_tokens"] for bill in bills),
        "output_tokens": sum(bill["output_tokens"] for bill in bills),
    }


def figures(*rows):
    return {name: sum(row[name] for row in rows) for name in billed([])}


def assert_all_is_counted_once(cli, bills):
    for grouping in GROUPINGS:
        report = cli("usage", "--by", grouping, "--json").json
        assert figures(report["total"]) == figures(*report["rows"]) == billed(bills)


def by_session(cli):
    return {
        row["key"]: figures(row) for row in cli("usage", "--by", "session", "--json").json["rows"]
    }


def hold_subagent(model, task):
    """Make the subagent with this task wait for the event that is returned."""
    release = threading.Event()
    answer = model.answer

    def answer_or_wait(request, is_turn):
        items = request["input"]
        is_parent = any(item.get("type") == "function_call" for item in items)
        if is_turn and not is_parent and task in json.dumps(items):
            release.wait(120)
            return [say("Finished in the background.")]
        return answer(request, is_turn)

    model.answer = answer_or_wait
    return release


def cancel_in_a_command(world, agent, session):
    began = world.workspace / "began"
    finish = agent.begin_prompt(session, "Wait", [shell("touch began; sleep 120")])
    deadline = time.monotonic() + 120
    while not began.exists():
        assert time.monotonic() < deadline
        time.sleep(0.02)
    began.unlink()
    agent.notify("session/cancel", sessionId=session)
    assert finish()["stopReason"] == "cancelled"


def test_subagents_count_once_however_they_ran(world, cli):
    (world.rig.grok_home / "config.toml").write_text("[subagents]\nmax_depth = 3\n")
    model = world.rig.model
    release = hold_subagent(model, "Take your time")
    woken = threading.Event()
    background = call(
        "spawn_subagent", prompt="Take your time", description="Slow", background=True
    )
    with world.new_session() as (agent, session):
        agent.prompt(session, "Nest", [delegate("Child")], [delegate("Grandchild")], OK, OK, OK)
        agent.prompt(session, "Leave one at work", [background], OK)
        assert cli("usage", "--json").json["total"]["cost_is_partial"]
        model.script.append(lambda: woken.set() or OK)
        release.set()
        assert woken.wait(120)
        agent.prompt(session, "And on", OK)
    assert_all_is_counted_once(cli, model.bills)
    assert by_session(cli) == {session: billed(model.bills)}
    assert not cli("usage", "--json").json["total"]["cost_is_partial"]
    cli("fork", session)
    shutil.rmtree(world.rig.session_dir(session))  # as grok deletes, which leaves the subagents
    assert_all_is_counted_once(cli, model.bills)


def test_forks_rewinds_and_cancelled_turns_count_once(world, cli):
    world.commit_project()
    bills = world.rig.model.bills
    with world.new_session() as (agent, session):
        agent.prompt(session, "One", [shell("true")], OK)
        agent.prompt(session, "Two", OK)
        agent.compact(session)
        cancel_in_a_command(world, agent, session)
        agent.prompt(session, "Four", OK)
        of_groks = agent.fork(session, world.workspace, through=1)
        cancel_in_a_command(world, agent, session)
    paid = list(bills)
    world.rewind(session, 1)
    ours = world.fork(session, 1)["id"]
    revived = cli("fork", session, "--branch", 0, "--json").json["id"]
    assert by_session(cli) == {session: billed(paid)}
    own = {session: billed(paid)}
    for fork in (of_groks, ours, revived):
        world.go_on(fork)
        own[fork] = billed(bills[-1:])
        paid.append(bills[-1])
    world.go_on(second := cli("fork", revived, "--json").json["id"])
    own[second] = billed(bills[-1:])
    paid.append(bills[-1])
    assert by_session(cli) == own
    shutil.rmtree(world.rig.session_dir(session))
    assert by_session(cli) == own
    shutil.rmtree(world.rig.session_dir(revived))
    assert_all_is_counted_once(cli, paid)
