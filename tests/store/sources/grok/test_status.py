"""The status of a running session, from files written by hand."""

import json
import os
import time

import pytest

from grokview.store import Call, Status
from grokview.store.model.clock import rfc3339
from grokview.store.sources.grok.live.activity import SessionActivity
from tests.support import append

SHELL = "run_terminal_command"


class Live:
    """A session's events, on the clock of its log."""

    def __init__(self, made):
        self.made = made
        self.events = made.directory / "events.jsonl"
        self._activity = SessionActivity(str(made.directory))
        self.event("turn_started")

    def event(self, kind, **fields):
        line = json.dumps({"ts": rfc3339(self.made.time), "type": kind, **fields})
        append(self.events, f"{line}\n".encode())

    def start(self, call_id, tool, **arguments):
        self.made.update("tool_call", toolCallId=call_id, title=tool, rawInput=arguments)
        self.event("tool_started", tool_name=tool)
        self.event("permission_requested", tool_name=tool)

    def status(self, after=1, held_since=0):
        return self._activity.read(held_since, self.made.time + after).status


@pytest.fixture
def live(made):
    return Live(made)


def test_a_request_is_a_wait_only_once_it_has_stayed_open(live):
    live.start("a", SHELL, command="rm -rf\n  build")
    assert live.status(after=0.1) == Status("working", "rm -rf build", live.made.time)
    assert live.status() == Status("waiting", "rm -rf build", live.made.time, "permission")
    live.made.time += 30
    live.event("permission_resolved", decision="allow")
    assert live.status() == Status("working", "rm -rf build", live.made.time)


def test_of_parallel_calls_one_that_still_runs_is_named(live):
    for name, decision in {"slow": "allow", "quick": "allow", "refused": "deny"}.items():
        live.start(name, SHELL, command=name)
        live.event("permission_resolved", decision=decision)
    assert live.status().what == "quick"
    live.event("tool_completed", tool_name=SHELL, tool_call_id="quick")
    assert live.status().what == "slow"
    live.event("loop_started")
    live.event("phase_changed", phase="streaming_text")
    assert live.status() == Status("working", "replying", live.made.time)


def test_a_call_is_known_by_its_tool_until_the_log_has_it(live):
    live.event("tool_started", tool_name="read_file")
    assert live.status().what == "Read"
    line = live.made.line("tool_call", title="read_file", rawInput={"target_file": "a.py"})
    append(live.made.log, line[:40])
    assert live.status().what == "Read"
    append(live.made.log, line[40:])
    assert live.status().what == "Read a.py"


def test_a_turn_that_an_earlier_grok_left_open_is_idle(live):
    live.start("a", SHELL, command="make")
    assert live.status(held_since=live.made.time + 5).kind == "idle"


def test_between_turns_a_typed_command_works_and_a_plan_waits(live):
    live.event("turn_ended")
    typed = {"type": "text", "text": "make", "_meta": {"bash_command": "make"}}
    live.made.update("user_message_chunk", content=typed)
    assert live.status() == Status("working", "make", live.made.time)
    assert live.status(held_since=live.made.time + 5).kind == "idle"
    live.made.end()
    assert live.status().kind == "idle"
    (live.made.directory / "plan_mode.json").write_text('{"awaiting_plan_approval": true}')
    assert live.status().need == "plan"


def test_damaged_and_unknown_events_change_nothing(live):
    live.event("turn_ended")
    append(live.events, b'\xff{\n[]\n{"type": 3}\n{"type": "mcp_init_completed", "ts": []}\n')
    assert live.status() == Status("idle", since=live.made.time)
    live.events.write_bytes(b"")
    live.event("turn_started")
    assert live.status().kind == "working"


def test_a_listed_tui_counts_unless_its_process_id_was_given_to_another(made, store):
    for opened_at, expected in ((time.time(), {made.id: Status("idle")}), (1e9, {})):
        row = {"session_id": made.id, "pid": os.getpid(), "opened_at": rfc3339(opened_at)}
        (store.home / "active_sessions.json").write_text(json.dumps([row]))
        assert store.statuses() == expected


async def test_a_recording_has_a_status(store, workspace):
    async with store.record(workspace) as recording:
        recording.prompt("Test it")
        recording.respond(calls=[Call.of(SHELL, command="pytest -q")])
        await recording.flush()
        status = store.statuses()[recording.session.id]
        assert (status.kind, status.what) == ("working", "pytest -q")
        recording.end_turn()
        await recording.flush()
        assert store.statuses()[recording.session.id].kind == "idle"
    assert store.statuses() == {}
