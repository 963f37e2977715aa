"""A call that waits for a permission, or is refused one, says so."""

import json
from textwrap import indent

import pytest

from grokview.render.labels import tool_outcome
from grokview.store import Store
from grokview.store.model.progress import finish
from tests.support import Handmade, append

SHELL = "run_terminal_command"


@pytest.fixture
def made(tmp_path):
    made = Handmade(tmp_path)
    made.prompt("Go")
    return made


def declare(made, call_id, command):
    made.update("tool_call", toolCallId=call_id, title=SHELL, rawInput={"command": command})


def note(made, kind, tool=SHELL):
    line = json.dumps({"type": kind, "tool_name": tool})
    append(made.directory / "events.jsonl", f"{line}\n".encode())


def outcomes(conversation):
    finish(conversation.refresh())
    return [tool_outcome(entry.tool) for entry in conversation.everything() if entry.tool]


def test_a_call_needs_permission_until_it_is_given(made):
    declare(made, "a", "ls")
    declare(made, "b", "rm -r build")
    conversation = Store().conversation(made.session)
    conversation.is_running = True
    assert outcomes(conversation) == ["running", "running"]
    note(made, "permission_requested")
    assert outcomes(conversation) == ["running", "needs permission"]
    note(made, "permission_resolved")
    assert outcomes(conversation) == ["running", "running"]


def test_a_call_that_grok_has_not_come_to_is_queued(made):
    declare(made, "a", "rm -r build")
    calls = [{"id": call_id, "name": SHELL, "arguments": "{}"} for call_id in ("a", "b")]
    made.item("assistant", content="", tool_calls=calls)
    note(made, "permission_requested")
    conversation = Store().conversation(made.session)
    conversation.is_running = True
    assert outcomes(conversation) == ["needs permission", "queued"]
    conversation.is_running = False
    assert outcomes(conversation) == ["no result", "no result"]


def test_nothing_waits_once_grok_is_gone(made):
    declare(made, "a", "rm -r build")
    note(made, "permission_requested")
    assert outcomes(Store().conversation(made.session)) == ["no result"]


@pytest.mark.parametrize("tool", ["write", None, ["odd"]])
def test_a_question_about_another_tool_marks_nothing(made, tool):
    declare(made, "a", "ls")
    note(made, "permission_requested", tool)
    append(made.directory / "events.jsonl", b'[1]\n{"type": []}\n\xff{"torn')
    conversation = Store().conversation(made.session)
    conversation.is_running = True
    assert outcomes(conversation) == ["running"]


def test_a_refused_command_is_shown_with_its_lines_apart(made, cli):
    declare(made, "a", "rm -r build\nls")
    reason = "User rejected the execution"
    text = {"type": "text", "text": f"{reason} for tool `{SHELL}`"}
    content = [{"type": "content", "content": text}]
    made.update("tool_call_update", toolCallId="a", status="failed", content=content)
    end = json.loads(made.line("turn_completed", stop_reason="cancelled"))
    end["params"]["_meta"] = {
        "cancellationCategory": "PermissionRejected",
        "cancellationContext": {"reason": reason},
    }
    append(made.log, f"{json.dumps(end)}\n".encode())
    shown = cli("show", made.id).out
    assert "[✗ Run rm -r build ↵ ls  refused]" in shown
    assert "The turn was cancelled because a permission was refused.\n" in shown


@pytest.mark.parametrize("command", ["cat <<END\n  indented\nEND", f"echo {'long ' * 500}end"])
def test_show_has_all_of_a_command_that_its_label_cannot_hold(made, cli, command):
    declare(made, "a", command)
    assert indent(f"$ {command}", "  ") in cli("show", made.id).out
