"""Calls that share an id each keep their own result."""

from grokview.store import Store
from tests.support import Handmade


def declare(made, name, variant, **arguments):
    made.update("tool_call", toolCallId="same", title=name, rawInput=arguments)
    made.update("tool_call_update", toolCallId="same", rawInput={"variant": variant, **arguments})


def answer(made, text, /, **raw):
    content = [{"type": "content", "content": {"type": "text", "text": text}}]
    made.update(
        "tool_call_update", toolCallId="same", status="completed", content=content, rawOutput=raw
    )


def run(made, command):
    declare(made, "run_terminal_command", "Bash", command=command)


def ran(made, command):
    answer(made, f"ran {command}", type="Bash", command=command)


def outputs(made):
    entries = Store().conversation(made.session).everything()
    return [entry.tool.output for entry in entries if entry.tool]


def test_one_after_the_other_and_across_turns(tmp_path):
    made = Handmade(tmp_path)
    made.prompt("One")
    for command in ("a", "b"):
        run(made, command)
        ran(made, command)
    run(made, "never finished")
    made.end("cancelled")
    made.prompt("Two")
    run(made, "c")
    ran(made, "c")
    assert outputs(made) == ["ran a", "ran b", "", "ran c"]


def test_side_by_side_in_any_order(tmp_path):
    made = Handmade(tmp_path)
    made.prompt("All at once")
    run(made, "slow")
    declare(made, "read_file", "ReadFile", target_file="a.txt")
    run(made, "fast")
    declare(made, "read_file", "ReadFile", target_file="b.txt")
    declare(made, "memory_get", "Text", lines=3)
    answer(made, "remembered", type="Text", text="remembered")
    answer(made, "B", type="ReadFile", FileContent={"content": "B", "absolute_path": "/w/b.txt"})
    ran(made, "fast")
    answer(made, "A", type="ReadFile", FileContent={"content": "A", "absolute_path": "/w/a.txt"})
    ran(made, "slow")
    assert outputs(made) == ["ran slow", "A", "ran fast", "B", "remembered"]
