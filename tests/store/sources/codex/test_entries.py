"""Shapes that the recordings lack."""

import json
import os
import time

import pytest

from grokview.store.model.clock import rfc3339
from grokview.store.sources.codex.patches import changed_files, patched_files
from tests.store.sources.codex.rollout import (
    call,
    calls,
    done,
    event,
    item,
    message,
    of_kind,
    old_turn,
    read,
    result,
    script,
    source,
    turn,
    typed,
    uuid,
    write,
)


def ran(command, turn_id="a", **fields):
    return done("CommandExecution", turn_id, command=["bash", "-lc", command], **fields)


def ended(word, output):
    return result(f"Script {word}\nWall time 0.1 seconds\nOutput:\n{output}")


def test_a_script_is_shown_only_if_its_events_leave_something_out(home):
    run = "await tools.exec_command({cmd: 'ls'});"
    printed = json.dumps({"chunk_id": "1", "session_id": 2, "output": "serving"})
    records = [
        *(script(run), ran("ls", id="1"), ended("completed", "said twice")),
        *(script(f"{run} throw 1"), ran("ls", id="2"), ended("failed", "thrown")),
        *(script(f"{run} tools.other()"), ran("ls", id="3"), ended("completed", "more")),
        *(script('tools.exec_command({"cmd": "a\\tb"})'), ended("completed", printed)),
    ]
    found = calls(read(write(home, turn("a", *records))))
    assert [(one.command, one.output) for one in found] == [
        *[("ls", ""), ("ls", ""), ("", "thrown")],
        *[("ls", ""), ("", "more"), ("a\tb", "serving")],
    ]
    assert found[-1].in_background


def test_an_event_that_comes_turns_later_goes_to_its_own_turn(home):
    began = [call("exec_command", cmd="make"), result("Process running with session ID 1\nOutput:")]
    late = ran("make", id="c", aggregated_output="broken", exit_code=2)
    conversation = read(write(home, turn("a", *began) + turn("b", late)))
    [entry] = of_kind(conversation, "tool")
    assert (entry.prompt_index, entry.tool.output, entry.tool.exit_code) == (0, "broken", 2)


def test_an_mcp_call_shows_once_with_its_error(home):
    answer = {"content": [{"type": "text", "text": "no such page"}], "isError": True}
    records = [
        call("mcp__docs__find", page="x"),
        done("McpToolCall", id="c", server="docs", tool="find", result=answer),
        result("no such page"),
    ]
    [found] = calls(read(write(home, turn("a", *records))))
    assert (found.title, found.status) == ("Call `docs__find`", "failed")


def test_an_old_subagent_gets_its_report_turns_later(home):
    spawn = [call("spawn_agent", message="Look"), result(json.dumps({"agent_id": uuid(2)}))]
    wait = [call("wait"), result(json.dumps({"status": {uuid(2): {"completed": "Found"}}}))]
    conversation = read(write(home, old_turn("a", *spawn) + old_turn("b", *wait)))
    [row] = of_kind(conversation, "subagent")
    assert (row.label, row.subagent, row.text) == ("Look", (uuid(2), "completed"), "Found")


def test_only_the_typed_words_look_typed(home):
    from_editor = "# Context from my IDE setup:\nopen tabs\n## My request for Codex:\nb"
    records = [
        message("user", "<user_instructions>rules</user_instructions>"),
        event("user_message", message="rules", kind="user_instructions"),
        message("user", "a notice without a tag"),
        *old_turn("<my_tag> breaks", message("user", "Warning: injected")),
        *old_turn(from_editor),
    ]
    conversation = read(write(home, records))
    assert typed(conversation) == ["<my_tag> breaks", "b"]
    assert len(of_kind(conversation, "user")) == 6


def test_the_earliest_rollouts_have_bare_items(home):
    shell = item("local_shell_call", call_id="c", action={"command": ["ls", "a b"]})
    records = [message("user", "a"), shell, result("x"), message("assistant", "re a")]
    lines = [{"id": uuid(1)}, *(record["payload"] for record in [*records, message("user", "b")])]
    path = write(home, [])
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    conversation = read(path)
    assert typed(conversation) == ["a", "b"]
    assert [(one.command, one.output) for one in calls(conversation)] == [("ls 'a b'", "x")]


def test_an_encrypted_compaction_has_no_summary(home):
    history = [message("user", "a")["payload"], {"type": "compaction", "encrypted_content": "gA"}]
    compacted = {"type": "compacted", "payload": {"message": "", "replacement_history": history}}
    conversation = read(write(home, [*turn("a"), compacted]))
    [entry] = of_kind(conversation, "compaction")
    assert (entry.text, entry.kept) == ("", (conversation.prompts()[0].position,))
    assert len(of_kind(conversation, "assistant")) == 1


def test_a_unified_diff_gives_a_diff_for_each_hunk():
    text = "@@ -1,2 +1,2 @@\n a\r\n--b\n+c\n@@ -9 +9 @@\n-y\n\\ No newline at end of file\n+z\n"
    first, second = changed_files(
        {"x": {"type": "update", "unified_diff": text, "move_path": "y"}}, "/w"
    )
    assert (first.path, first.moved_from, first.old, first.new) == (
        "/w/y",
        "/w/x",
        "a\r\n-b\n",
        "a\r\nc\n",
    )
    assert (second.old, second.new, second.placements[0].line) == ("y", "z\n", 9)
    assert first.marked_lines() == [" a", "--b", "+c"]


@pytest.mark.parametrize("opening", ["", "@@\n", "@@ def f():\n"])
def test_a_patch_need_not_open_its_first_hunk(opening):
    patch = (
        f"*** Begin Patch\n*** Update File: x\n{opening}-a\n\n+b\n*** End of File\n*** End Patch"
    )
    assert [(diff.old, diff.new) for diff in patched_files(patch, "/w")] == [("a\n\n", "\nb\n")]


def test_a_thread_runs_while_its_rollout_is_held(home, monkeypatch):
    path = write(home, turn("killed")[:3])
    monkeypatch.setattr("grokview.store.disk.processes.process_ids", lambda: [os.getpid()])
    assert source().running_ids() == set()
    with open(path, "a", buffering=1) as file:
        watcher = source().watcher()

        def status_after(*records):
            for record in records:
                print(json.dumps({"timestamp": rfc3339(time.time()), **record}), file=file)
            return watcher.poll()[uuid(1)].status[:2]

        assert status_after() == ("idle", "")
        assert status_after(event("task_started")) == ("working", "thinking")
        assert status_after(script("tools.exec_command({cmd: 'make'})")) == ("working", "make")
        assert status_after(result(""), event("task_complete")) == ("idle", "")
