"""Todos, scheduled jobs, plan mode and the plan go back with the turns that changed them."""

import contextlib
import json
import shutil

import pytest

from tests.interop.world import OK, edit, edit_line_2, write
from tests.rig.model import call

STATE_FILES = ("resources_state.json", "plan_mode.json", "plan.md")


def todo(number, text, status="pending"):
    todos = [{"id": number, "content": text, "status": status}]
    return call("todo_write", merge=True, todos=todos)


def job(prompt, interval="1h", **options):
    return call("scheduler_create", prompt=prompt, interval=interval, **options)


def set_mode(agent, session, mode):
    agent.request("session/set_mode", sessionId=session, modeId=mode)


@contextlib.contextmanager
def resumed(world, session):
    with world.rig.agent() as agent:
        agent.load(session, world.workspace)
        yield agent


def plan_of(world, session):
    return world.rig.session_dir(session) / "plan.md"


def state_files(world, session):
    paths = [world.rig.session_dir(session) / name for name in STATE_FILES]
    return {path.name: path.read_bytes() for path in paths if path.exists()}


def stored_jobs(world, session):
    resources = json.loads(state_files(world, session)["resources_state.json"])
    return resources["state"]["grok_build.Scheduler"]["tasks"]


def label(world, session):
    """Return the mode that grok's TUI shows."""
    lines = (world.rig.session_dir(session) / "updates.jsonl").read_text().splitlines()
    updates = [json.loads(line)["params"]["update"] for line in lines]
    modes = [update["currentModeId"] for update in updates if "currentModeId" in update]
    return modes[-1] if modes else "default"


def ask_grok(world, session):
    """Return the todos and the jobs that grok lists, and whether it lets the model edit."""
    with resumed(world, session) as agent:
        calls = [todo("9", "new")], [call("scheduler_list")], [edit_line_2()]
        agent.prompt(session, "Work", *calls, OK)
    todos, jobs, _ = world.tool_results()[-3:]
    return todos, jobs, "two" in world.text("a.py")


def go_back(world, session, before, how):
    """Return the id of the session that is at the cut."""
    if how == "fork":
        return world.fork(session, before)["id"]
    world.rewind(session, before)
    return session


def record_busy_turn(world):
    world.commit_project()
    with world.new_session() as (agent, session):
        agent.prompt(session, "Talk", OK)
        calls = [todo("1", "future todo")], [job("future job", durable=True)]
        planning = [call("enter_plan_mode")], [write(plan_of(world, session), "# Plan\n")]
        agent.prompt(session, "Plan", *calls, *planning, OK)
    return session


@pytest.mark.parametrize("how", ["rewind", "fork"])
def test_todos_jobs_and_plan_mode_of_a_dropped_turn(world, how):
    session = go_back(world, record_busy_turn(world), 1, how)

    assert not plan_of(world, session).exists()
    assert label(world, session) == "default"
    todos, jobs, can_edit = ask_grok(world, session)
    assert todos == "- [pending] 9: new\n"
    assert "future job" not in jobs
    assert can_edit


@pytest.mark.parametrize("how", ["rewind", "fork"])
def test_state_from_before_the_cut_survives(world, how):
    world.commit_project()
    with world.new_session() as (agent, session):
        plan = plan_of(world, session)
        made = [job("changed job")], [job("deleted job", "90m", durable=True)], [todo("1", "old")]
        agent.prompt(session, "Prepare", *made, OK)
        set_mode(agent, session, "plan")
        agent.prompt(session, "Plan", [write(plan, "# Plan\nfirst\n")], OK)
        plan.write_text("# Plan\nfirst\nthe user's line\n")
    jobs_then = stored_jobs(world, session)
    mode_then = state_files(world, session)["plan_mode.json"]
    with resumed(world, session) as agent:
        changed, deleted = (task["id"] for task in jobs_then)
        calls = [job("reworded", "2h", task_id=changed)], [call("scheduler_delete", id=deleted)]
        more = [todo("1", "old", "completed")], [edit(str(plan), "first", "second")]
        agent.prompt(session, "Change", *calls, *more, OK)
        set_mode(agent, session, "default")
        agent.prompt(session, "Talk", OK)

    session = go_back(world, session, 2, how)

    assert plan_of(world, session).read_text() == "# Plan\nfirst\nthe user's line\n"
    assert state_files(world, session)["plan_mode.json"] == mode_then
    assert label(world, session) == "plan"
    assert to_seconds(stored_jobs(world, session)) == to_seconds(jobs_then)
    todos, jobs, can_edit = ask_grok(world, session)
    assert todos == "- [pending] 1: old\n- [pending] 9: new\n"
    listed = [(task["prompt"], task["intervalHuman"]) for task in json.loads(jobs)]
    assert listed == [("changed job", "every 1 hour"), ("deleted job", "every 90 minutes")]
    assert not can_edit


def to_seconds(jobs):
    return [task | {name: task[name][:19] for name in ("createdAt", "expiresAt")} for task in jobs]


@pytest.mark.parametrize(
    ("before", "how"), [(1, "rewind"), (2, "fork"), (3, "rewind"), (3, "fork")]
)
def test_a_prompt_sent_again_gets_the_same_reminder_once(world, before, how):
    world.commit_project()
    sent = []
    with world.new_session() as (agent, session):
        for mode in (None, "plan", None, "default", None):
            if mode:
                set_mode(agent, session, mode)
            agent.prompt(session, "Go on", OK)
            sent.append(world.rig.model.last_input())

    world.go_on(go_back(world, session, before, how))

    assert mode_reminders(world.rig.model.last_input()) == mode_reminders(sent[before])
    reminder, prompt = (item["content"] for item in world.rig.model.last_input()[-2:])
    assert "plan mode" in str(reminder).lower()
    assert [reminder, prompt] == [item["content"] for item in sent[before][-2:]]


def mode_reminders(request):
    """Return how each begins. The rest names the session's plan."""
    openings = [str(item.get("content"))[:80] for item in request]
    return [opening for opening in openings if "plan mode" in opening.lower()]


def test_a_rewind_in_a_fork_keeps_the_todos_of_a_branch_that_grok_abandoned(world):
    world.commit_project()
    with world.new_session() as (agent, session):
        agent.prompt(session, "Talk", OK)
        agent.prompt(session, "Note", [todo("1", "abandoned")], OK)
        agent.rewind(session, 1, force=True)
        agent.prompt(session, "Talk again", OK)
        agent.prompt(session, "Note more", [todo("2", "dropped")], OK)
        agent.prompt(session, "Talk on", OK)
    fork = world.fork(session, 3)
    assert "A rewind in the fork may not put the list back" in " ".join(fork["warnings"])

    report = world.rewind(fork["id"], 2)

    assert "The todo list keeps 1 item that the log does not date." in report["warnings"]
    todos, _, _ = ask_grok(world, fork["id"])
    assert todos == "- [pending] 1: abandoned\n- [pending] 9: new\n"


@pytest.mark.parametrize("is_opened", [False, True])
def test_undo_brings_the_state_back(world, is_opened):
    session = record_busy_turn(world)
    before = state_files(world, session)
    world.rewind(session, 1)
    if is_opened:
        with resumed(world, session):
            pass

    assert world.cli("undo", session, "--yes", "--json").json["applied"]

    assert state_files(world, session) == before
    assert label(world, session) == "plan"
    todos, jobs, can_edit = ask_grok(world, session)
    assert "future todo" in todos
    assert "future job" in jobs
    assert not can_edit


def test_a_deleted_job_comes_back_again_after_an_undo(world):
    world.commit_project()
    with world.new_session() as (agent, session):
        agent.prompt(session, "Schedule", [job("a job")], OK)
    (made,) = stored_jobs(world, session)
    with resumed(world, session) as agent:
        agent.prompt(session, "Stop it", [call("scheduler_delete", id=made["id"])], OK)
    world.rewind(session, 1)
    with resumed(world, session):
        pass
    world.cli("undo", session, "--yes")
    assert stored_jobs(world, session) == []

    world.rewind(session, 1)

    assert to_seconds(stored_jobs(world, session)) == to_seconds([made])


def test_a_revived_branch_has_its_state(world):
    session = record_busy_turn(world)
    world.rewind(session, 1)
    world.go_on(session)

    fork = world.cli("fork", session, "--branch", 0, "--json").json["id"]

    assert plan_of(world, fork).read_text() == "# Plan\n"
    assert label(world, fork) == "plan"
    todos, jobs, can_edit = ask_grok(world, fork)
    assert "future todo" in todos
    assert "future job" in jobs
    assert not can_edit


def test_fork_keeps_the_plan(world):
    session = record_busy_turn(world)

    fork = world.cli("fork", session, "--json").json["id"]

    plan = plan_of(world, fork)
    with resumed(world, fork) as agent:
        agent.prompt(fork, "Refine", [edit(str(plan), "Plan", "Better plan")], OK)
    assert str(plan_of(world, session)) not in json.dumps(world.rig.model.last_input())
    assert plan.read_text() == "# Better plan\n"
    assert plan_of(world, session).read_text() == "# Plan\n"
    world.rewind(fork, 1)
    assert not plan.exists()
    assert plan_of(world, session).read_text() == "# Plan\n"


def test_a_revived_branch_has_the_users_edit_of_a_plan_that_the_rewind_left(world):
    with world.new_session() as (agent, session):
        plan = plan_of(world, session)
        agent.prompt(session, "Talk", OK)
        agent.prompt(session, "Plan", [write(plan, "first\n\n\n\nlast\n")], OK)
    plan.write_text("first\n\n\n\nthe user's line\n")
    assert "plan.md stays as it is now" in " ".join(world.rewind(session, 1)["warnings"])
    with resumed(world, session) as agent:
        agent.prompt(session, "Change", [edit(str(plan), "first", "second")], OK)

    fork = world.cli("fork", session, "--branch", 0, "--json").json["id"]

    assert plan_of(world, fork).read_text() == "first\n\n\n\nthe user's line\n"


def test_a_fork_knows_a_summary_that_names_the_plan(world):
    answer = world.rig.model.answer
    with world.new_session() as (agent, session):
        plan = plan_of(world, session)

        def naming_the_plan(request, is_turn):
            reply = json.dumps(answer(request, is_turn))
            return json.loads(reply.replace("....", f" The wombat is in {plan} ", 1))

        world.rig.model.answer = naming_the_plan
        agent.prompt(session, "Plan", [call("enter_plan_mode")], OK)
        agent.compact(session)
        agent.prompt(session, "Talk", OK)
        agent.prompt(session, "Talk on", OK)
    fork = world.cli("fork", session, "--json").json["id"]
    had = (world.rig.session_dir(fork) / "chat_history.jsonl").read_text()
    world.rewind(fork, 2)
    shutil.rmtree(world.rig.session_dir(session))

    revived = world.cli("fork", fork, "--branch", 0, "--json").json["id"]

    has = (world.rig.session_dir(revived) / "chat_history.jsonl").read_text()
    assert has.replace(revived, fork) == had
    assert world.cli("show", fork, "--json").out.count("wombat") == 1
