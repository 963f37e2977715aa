"""Records whose plain fields say one thing, while a detail beside them says what happened."""

import json

import pytest

from tests.support import Handmade, append, read_jsonl


@pytest.fixture
def made(tmp_path):
    made = Handmade(tmp_path)
    made.prompt("Go")
    return made


def test_a_stop_hook_that_ends_the_turn_tells_the_model_nothing(made, cli):
    status = {"status": "failed", "error": "prevented continuation: Budget spent", "blocked": True}
    made.reply("Done.")
    made.update("hook_execution", event_name="stop", runs=[{"name": "x", "status": status}])
    made.end()
    made.turn("Next")
    assert "[A hook ended the turn]\n  Budget spent" in cli("show", made.id).out
    made.chat.write_bytes(b"".join(made.chat.read_bytes().splitlines(keepends=True)[:2]))
    fork = cli("fork", made.id, "--before", 1, "--json").json["id"]
    sent = read_jsonl(made.directory.with_name(fork) / made.chat.name)
    assert sent[-1]["content"] == "Done."


def test_a_cancelled_todo_is_not_ticked(made, cli):
    todo = {"content": "Test it", "status": "completed", "_meta": {"cancelled": True}}
    made.update("plan", entries=[todo])
    assert "[-] Test it" in cli("show", made.id).out


@pytest.mark.parametrize(
    ("reason", "category", "words"),
    [
        ("cancelled", "max_turns_reached", "reached its limit"),
        ("end_turn", "action_stationarity", "kept repeating a call"),
    ],
)
def test_a_turn_that_grok_ends_says_why(made, cli, reason, category, words):
    record = json.loads(made.line("turn_completed", stop_reason=reason))
    record["params"]["_meta"] = {"cancellationCategory": category}
    append(made.log, json.dumps(record).encode() + b"\n")
    assert words in cli("show", made.id).out


def test_a_command_that_a_hook_rewrote_is_named_as_it_ran(made, cli):
    result = {"type": "Bash", "command": "make check", "exit_code": 0}
    made.call("run_terminal_command", {"command": "make all"}, rawOutput=result)
    shown = cli("show", made.id).out
    assert "Run make check" in shown
    assert "make all" in shown


def test_an_attached_link_is_named_in_words(made, cli):
    made.prompt("See", {"type": "resource_link", "uri": "file:///a.py"})
    assert "See [link file:///a.py]" in cli("show", made.id).out
