"""What a running grok is doing, in each state that the released one can be in."""

import threading
import time

import pytest

from tests.interop.world import OK, delegate, read, shell
from tests.rig.grok import Agent
from tests.rig.model import call

_PATIENCE = 60
QUESTION = {
    "question": "Which database?",
    "options": [{"label": name, "description": name} for name in ("SQLite", "Postgres")],
}
UNTIL_RELEASED = "until test -e released; do sleep 0.05; done"


class Watching:
    """One watcher from before grok starts, as in an open picker."""

    def __init__(self, store):
        self._watcher = store.status_watcher()
        self.kinds_seen = set()
        assert self._watcher.poll() == {}

    def until(self, session, kind, what=None):
        deadline = time.monotonic() + _PATIENCE
        while True:
            status = self._watcher.poll().get(session)
            seen = status.kind if status else None
            self.kinds_seen.add(seen)
            if seen == kind and (what is None or status.what == what):
                return status
            assert time.monotonic() < deadline, status
            time.sleep(0.03)


@pytest.fixture
def watching(store, rig):
    return Watching(store)


def listed(cli, session):
    return next(row for row in cli("list", "--all", "--json").json if row["id"] == session)


def permission_requests(agent):
    asked = "session/request_permission"
    return [message for message in agent.notifications if message["method"] == asked]


def test_idle_then_thinking_then_a_command_then_gone(world, watching, cli):
    answer = threading.Event()

    def slow_reply():
        answer.wait(_PATIENCE)
        return [shell(UNTIL_RELEASED), shell("true")]

    with world.new_session() as (agent, session):
        agent.prompt(session, "Hello", OK)
        watching.until(session, "idle")
        finish = agent.begin_prompt(session, "Work", slow_reply, OK)
        watching.until(session, "working", "thinking")
        began = time.time()
        answer.set()
        status = watching.until(session, "working", UNTIL_RELEASED)
        assert began - 0.01 <= status.since <= time.time()
        assert listed(cli, session)["status"] == "working"
        world.run("touch released")
        finish()
        watching.until(session, "idle")
    watching.until(session, None)
    assert listed(cli, session)["status"] is None
    assert "waiting" not in watching.kinds_seen


def test_each_permission_of_parallel_calls_is_named(world, watching, cli):
    (world.workspace / "a.py").write_text("a\n")
    with Agent(world.rig, asks=True) as agent:
        session = agent.new_session(world.workspace)
        calls = [read("a.py"), shell("rm -rf build"), shell("rm -rf dist")]
        finish = agent.begin_prompt(session, "Clean", calls, OK)
        assert watching.until(session, "waiting", "rm -rf build").need == "permission"
        row = listed(cli, session)
        assert (row["status"], row["activity"]["what"]) == ("waiting", "rm -rf build")
        agent.allow(permission_requests(agent)[0])
        watching.until(session, "waiting", "rm -rf dist")
        agent.allow(permission_requests(agent)[1])
        finish()
        watching.until(session, "idle")


def test_a_subagents_permission_is_its_parents_need(world, watching):
    with Agent(world.rig, asks=True) as agent:
        session = agent.new_session(world.workspace)
        finish = agent.begin_prompt(session, "Clean", [delegate("Tidy")], [shell("rm -rf x")], OK)
        watching.until(session, "waiting", "Delegate Tidy")
        agent.allow(permission_requests(agent)[0])
        status = watching.until(session, "waiting", "rm -rf x")
        assert watching.until(status.subagent_id, "waiting").subagent_id is None
        agent.allow(permission_requests(agent)[-1])
        finish()
        watching.until(session, "idle")


def test_a_question_and_a_plan_need_the_user(world, watching):
    with world.new_session() as (agent, session):
        asking = [call("ask_user_question", questions=[QUESTION]), shell("true")]
        finish = agent.begin_prompt(session, "Ask", asking)
        assert watching.until(session, "waiting", "Which database?").need == "question"
        agent.notify("session/cancel", sessionId=session)
        finish()
        watching.until(session, "idle")
        plan = world.rig.session_dir(session) / "plan.md"
        writing = [call("write", file_path=str(plan), content="# Plan\n")]
        agent.begin_prompt(
            session, "Plan", [call("enter_plan_mode")], writing, [call("exit_plan_mode")]
        )
        assert watching.until(session, "waiting").need == "plan"
        agent.notify("session/cancel", sessionId=session)
        watching.until(session, "idle")


def test_a_killed_grok_is_not_working_nor_is_it_once_resumed(world, watching):
    with world.new_session() as (agent, session):
        agent.begin_prompt(session, "Work", [shell(UNTIL_RELEASED)])
        watching.until(session, "working", UNTIL_RELEASED)
        agent.process.kill()
        watching.until(session, None)
        world.run("touch released")
    with world.rig.agent() as agent:
        agent.load(session, world.workspace)
        watching.until(session, "idle")
