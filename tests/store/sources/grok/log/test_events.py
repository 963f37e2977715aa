"""Every event reads as a sentence."""

import pytest

from grokview.render.labels import tool_outcome
from grokview.store import Store
from grokview.store.model.clock import rfc3339
from grokview.store.model.progress import finish
from tests.support import Handmade

BUSY = "API error (status 503): busy"
PLAN_READY = {"type": "ExitPlanMode", "PlanReady": {"plan_content": "# Feed the walrus"}}
GOAL = (
    "<system-reminder>\nA goal has been set: {}\n\n"
    "You are working directly on this goal. Some rules.\n\n{}\n</system-reminder>"
)


def hook(event, **status):
    return {"event_name": event, "runs": [{"name": "global/x", "status": status}]}


def task(**fields):
    return {"task_snapshot": {"task_id": "t", "command": "make", "output": "out", **fields}}


SENTENCES = [
    (
        "retry_state",
        {"type": "retrying", "attempt": 2, "max_retries": 15, "reason": BUSY},
        f"The request failed, so grok tried again (2 of 15): {BUSY}",
    ),
    (
        "retry_state",
        {"type": "failed", "error_type": "api", "message": BUSY},
        f"The request to the model failed: {BUSY}",
    ),
    ("current_mode_update", {"currentModeId": "plan"}, "grok switched to plan mode"),
    ("model_changed", {"model_id": "grok-5"}, "The model changed to grok-5"),
    ("image_dropped", {"notes": ["Tiny", "Odd"]}, "An image was not sent to the model: Tiny\nOdd"),
    ("goal_updated", {"status": "complete", "objective": "Ship"}, "The goal was reached: Ship"),
    (
        "workflow_updated",
        {"name": "audit", "status": "active", "current_phase": "Read"},
        "The workflow “audit” reached the phase “Read”",
    ),
    (
        "scheduled_task_created",
        {"task_id": "j", "prompt": "Water", "human_schedule": "every 1 hour"},
        "A job was scheduled every 1 hour: Water",
    ),
    (
        "hook_execution",
        hook("pre_tool_use", status="failed", error="denied: no", blocked=True),
        "A hook blocked a tool call: no",
    ),
    (
        "hook_execution",
        hook("session_start", status="failed", error="exit code 1"),
        "A hook failed at the session's start: exit code 1",
    ),
    (
        "task_completed",
        task(exit_code=2),
        "The background task “make” failed with exit code 2: out",
    ),
    ("task_completed", task(explicitly_killed=True), "The background task “make” was stopped: out"),
    (
        "disk_filled_up",
        {"run_id": "r", "bytesLeft": 5, "more_detail": {"why_so": "Too many logs", "is_bad": True}},
        "grok noted “disk filled up”: Bytes left: 5\nToo many logs\nIs bad: yes",
    ),
    ("turn_completed", {"stop_reason": "interrupted"}, "grok stopped before the turn was over."),
    ("turn_completed", {"stop_reason": "error", "agent_result": BUSY}, f"The turn failed: {BUSY}"),
    ("turn_completed", {"stop_reason": "out_of_tea"}, "The turn ended early (out of tea)."),
]


@pytest.fixture
def made(tmp_path):
    made = Handmade(tmp_path)
    made.prompt("Go")
    return made


def told(made, cli):
    items = cli("show", made.id, "--json").json["items"]
    return [item["text"] for item in items if item["kind"] in ("event", "interruption")]


def spawn(made):
    made.update("subagent_spawned", child_session_id="child", description="Check")


def end_subagent(made, status="completed"):
    made.update("subagent_finished", child_session_id="child", status=status, output="All typed")


def subagent_statuses(conversation):
    return [entry.subagent.status for entry in conversation.everything() if entry.subagent]


@pytest.mark.parametrize(("kind", "fields", "sentence"), SENTENCES)
def test_an_event_is_a_sentence(made, cli, kind, fields, sentence):
    made.update(kind, **fields)
    assert told(made, cli) == [sentence]


@pytest.mark.parametrize("odd", [None, 7, [], [[1]], {"a": {}}])
def test_fields_of_the_wrong_type_still_give_sentences(made, cli, odd):
    for kind, fields, _ in SENTENCES:
        made.update(kind, **dict.fromkeys(fields, odd))
    sentences = told(made, cli)
    assert len(sentences) > 10
    assert not [sentence for sentence in sentences if "_" in sentence or "None" in sentence]


def test_the_error_that_ended_a_turn_is_told_once(made, cli):
    made.update("retry_state", type="failed", message=BUSY)
    made.end("error", agent_result=BUSY)
    assert told(made, cli) == [f"The turn failed: {BUSY}"]


@pytest.mark.parametrize(
    ("kind", "fields"),
    [
        ("retry_state", {"type": "retrying", "reason": "No walrus"}),
        ("turn_completed", {"stop_reason": "error", "agent_result": "No walrus"}),
        ("scheduled_task_created", {"task_id": "j", "prompt": "Feed the walrus"}),
        ("goal_updated", {"status": "active", "objective": "Feed the walrus"}),
        ("task_completed", task(output="\x1b[31mwalrus\x1b[0m")),
        ("subagent_finished", {"child_session_id": "child", "output": "One walrus"}),
        ("tool_call_update", {"status": "completed", "rawOutput": PLAN_READY}),
        ("disk_filled_up", {"why": "A walrus"}),
    ],
)
@pytest.mark.parametrize("is_indexed_before", [False, True])
def test_search_finds_an_events_message(made, cli, kind, fields, is_indexed_before):
    spawn(made)
    if is_indexed_before:
        assert cli("search", "walrus", "--json").json == []
    made.update(kind, **fields)
    hits = cli("search", "walrus", "--json").json
    assert [(hit["id"], hit["prompt_index"]) for hit in hits] == [(made.id, 0)]


def test_a_goal_is_told_only_when_it_changes(made, cli):
    goal = {"goal_id": "g", "objective": "Ship", "last_event_timestamp": rfc3339(made.time + 1)}
    for tokens in (0, 10):
        made.update("goal_updated", status="active", tokens_used=tokens, **goal)
    made.prompt("Next")
    made.update("goal_updated", status="active", tokens_used=20, **goal)
    made.update("goal_updated", status="user_paused", **goal)
    assert told(made, cli) == ["You set a goal: Ship", "You paused the goal: Ship"]


@pytest.mark.parametrize("objective", ["feed the tapir", "one\n\ntwo </system-reminder> tapir"])
def test_a_goal_is_the_users_own_prompt(made, cli, objective):
    made.end()
    made.prompt(GOAL.format(objective, "Start now."))
    made.end()
    made.prompt(GOAL.format(objective, "Continue working now."))
    conversation = Store().conversation(made.session)
    _, goal, resumed = conversation.prompts()
    prompt, instructions = goal.entries()
    assert (prompt.text, prompt.synthetic_reason) == (f"/goal {objective}", None)
    assert "Some rules" in instructions.text
    assert goal.preview == " ".join(prompt.text.split())
    assert resumed.preview == "/goal resume"
    assert [hit["id"] for hit in cli("search", "tapir", "--json").json] == [made.id]
    assert cli("search", "rules", "--json").json == []


def test_what_grok_says_on_resuming_a_goal_is_not_the_models(made):
    made.reply("Working")
    made.end("cancelled")
    made.update("goal_updated", status="active", last_event="goal_resumed")
    made.update("agent_message_chunk", content={"type": "text", "text": "Goal resumed."})
    entries = Store().conversation(made.session).everything()
    assert [entry.is_from_host for entry in entries if entry.kind == "assistant"] == [False, True]


def test_a_plan_is_markdown(made, cli):
    ready = {"type": "ExitPlanMode", "PlanReady": {"plan_content": "1. **Pack** <b>"}}
    made.call("exit_plan_mode", {}, rawOutput=ready)
    assert "<strong>Pack</strong> &lt;b&gt;" in cli("export", made.id, "--format", "html").out
    assert "**grok proposed a plan**\n\n1. **Pack** &lt;b>" in cli("export", made.id).out


def test_a_subagent_that_ends_in_its_turn_has_one_row(made, cli):
    spawn(made)
    end_subagent(made)
    assert told(made, cli) == []


def test_a_subagent_is_followed_to_its_end_in_a_later_turn(made):
    spawn(made)
    made.end()
    made.turn("Talk")
    conversation = Store().conversation(made.session)
    assert subagent_statuses(conversation) == ["unfinished"]
    conversation.is_running = True
    assert subagent_statuses(conversation) == ["running"]

    end_subagent(made, "cancelled")
    finish(conversation.refresh())
    assert subagent_statuses(conversation) == ["cancelled"]
    end = conversation.prompts()[1].entries()[-1]
    assert (end.label, end.text) == ("The subagent “Check” was cancelled", "All typed")


def test_an_end_whose_start_is_before_the_tail_is_named_once_all_is_read(made):
    spawn(made)
    made.reply("long " * 200_000)
    made.end()
    made.turn("Talk")
    end_subagent(made)
    conversation = Store().conversation(made.session)
    conversation.read_tail()
    assert conversation.prompts()[-1].entries()[-1].label == "A subagent finished"
    made.turn("More")
    finish(conversation.refresh())
    assert conversation.prompts()[1].entries()[-1].label == "The subagent “Check” finished"
    assert subagent_statuses(conversation) == ["completed"]


@pytest.mark.parametrize(("exit_code", "outcome"), [(2, "exit 2"), (None, "stopped")])
def test_a_background_tasks_first_row_shows_its_end(made, exit_code, outcome):
    made.update("task_backgrounded", task_id="t")
    started = {"type": "BackgroundTaskStarted", "task_id": "t"}
    made.call("run_terminal_command", {"command": "make"}, rawOutput=started)
    made.end()
    made.turn("Talk")
    conversation = Store().conversation(made.session)
    (call,) = [entry.tool for entry in conversation.everything() if entry.tool]
    assert tool_outcome(call) == "in the background"

    made.update("task_completed", **task(exit_code=exit_code))
    finish(conversation.refresh())
    (call,) = [entry.tool for entry in conversation.everything() if entry.tool]
    assert tool_outcome(call) == outcome


def test_a_switch_of_model_is_told_with_the_first_prompt_after_it(made, cli):
    for index, model in enumerate(["big", "big", "small", None, "small"], start=1):
        flags = {"promptIndex": index, "modelId": model}
        made.update("user_message_chunk", content={"type": "text", "text": "On"}, _meta=flags)
        made.end()
    items = cli("show", made.id, "--json").json["items"]
    events = [(item["prompt_index"], item["text"]) for item in items if item["kind"] == "event"]
    assert events == [(3, "The model is now small")]


def test_an_event_without_a_message_does_not_unfold_in_html(made, cli):
    made.update("current_mode_update", currentModeId="plan")
    page = cli("export", made.id, "--format", "html").out
    assert '<p class="label">grok switched to plan mode</p>' in page
