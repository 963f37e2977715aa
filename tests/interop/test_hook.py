"""The hook, as the released grok runs it."""

import os
import shutil

import pytest

from grokview.store.checkpoints.reader import Checkpoints
from tests.interop.world import OK, shell
from tests.rig.model import call

OUTER_PATH = os.environ["PATH"]  # each test has a shorter one
A_TURN_WITH_A_CALL = ["prompt", "before_tool", "after_tool", "stop"]


@pytest.fixture
def checkpoints(world):
    world.commit_project()
    world.cli("checkpoints", "on")
    return Checkpoints(world.rig.grok_home, str(world.workspace))


@pytest.mark.parametrize("sandbox", ["off", "workspace"])
def test_a_command_has_a_checkpoint_on_each_side(world, checkpoints, sandbox):
    if sandbox != "off":
        bubblewrap = shutil.which("bwrap", path=OUTER_PATH)
        if not bubblewrap:
            pytest.skip("grok's sandbox needs bubblewrap")
        world.rig.env["PATH"] += f":{os.path.dirname(bubblewrap)}"
    world.rig.env["GROK_SANDBOX"] = sandbox
    world.rig.home = world.workspace  # the sandbox is for the directory that grok starts in
    with world.new_session() as (agent, session):
        agent.prompt(session, "Move it", [shell("mv a.py b.py")], OK)
    marks = checkpoints.marks()
    assert [mark.event for mark in marks] == A_TURN_WITH_A_CALL
    _, before, after, stop = marks
    assert [change.path for change in checkpoints.changes(before, after)] == ["a.py", "b.py"]
    assert checkpoints.find([stop.prompt_id, after.tool_use_id]) == marks
    assert before.time < after.sent_at - after.duration_ms / 1000 < after.time


@pytest.mark.parametrize(
    "task",
    [
        call("run_terminal_command", command="sleep 60", description="Wait", background=True),
        call("monitor", command="sleep 60", description="Watch"),
    ],
    ids=["background", "monitor"],
)
def test_a_task_is_marked_when_it_starts_and_while_it_runs(world, checkpoints, task):
    with world.new_session() as (agent, session):
        agent.prompt(session, "Start it", [task], OK)
        _, _, after, stop = checkpoints.marks()
    assert stop.running_tasks == (after.started_task,)


def test_a_call_that_fails_has_an_end(world, checkpoints):
    with world.new_session() as (agent, session):
        agent.prompt(session, "Call", [call("use_tool", tool_name="no__such", tool_input={})], OK)
    assert [mark.event for mark in checkpoints.marks()] == A_TURN_WITH_A_CALL
