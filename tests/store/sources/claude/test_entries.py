"""Shapes that the recordings lack."""

import json
import os
import time

import pytest

from grokview.render.groups import is_told_by
from grokview.store.model.progress import finish
from grokview.store.model.status import Status
from tests.store.sources.claude.transcripts import typed

HUMAN = {"kind": "human"}
COMMAND = "<command-message>x</command-message><command-name>/x</command-name>"


def text(words):
    return {"type": "text", "text": words}


def tags(log):
    return [(entry.synthetic_reason, entry.text) for entry in log.entries("user")]


@pytest.mark.parametrize(
    "words",
    ["<bash-input>ls</bash-input>", "[Request interrupted by user] why?", "<task-notification>"],
)
def test_what_a_human_sent_is_typed_however_it_looks(log, words):
    log.turn(words, origin=HUMAN)
    assert typed(log.entries()) == [words]


def test_an_editors_note_is_parted_from_the_prompt(log):
    note = "<ide_opened_file>a.py</ide_opened_file>"
    log.user([text(note), text("<div> breaks")])
    assert tags(log) == [(None, "<div> breaks"), ("system_reminder", note)]


def test_a_command_is_a_prompt_only_if_the_model_answers_it(log):
    log.user("<bash-input>ls</bash-input>")
    log.user("<bash-stdout>a.py</bash-stdout><bash-stderr>oops</bash-stderr>")
    log.user(COMMAND)
    log.user("<local-command-stdout>\x1b[2mDone\x1b[22m</local-command-stdout>")
    log.user(f"{COMMAND}<command-args>all</command-args>")
    log.user([text("Its body")], isMeta=True)
    log.reply("Yes")
    assert [turn.preview for turn in log.read().prompts()] == ["/x all"]
    assert tags(log) == [("direct_bash", "ls"), (None, "/x all"), ("command_body", "Its body")]
    assert [(entry.label, entry.text) for entry in log.entries("event")] == [("You ran /x", "Done")]
    assert [(call.output, call.by_user) for call in log.calls()] == [("a.py\noops", True)]


def test_an_old_release_has_text_typed_during_a_turn_only_in_its_queue(log):
    log.user("a")
    for content, operation in [("edited", "popAll"), ("now", "remove"), ("next", "dequeue")]:
        log.note("queue-operation", operation="enqueue", content=content)
        log.note("queue-operation", operation=operation)
    log.user("next")
    assert tags(log) == [(None, "a"), ("interjection", "now"), (None, "next")]


def test_a_background_command_gets_its_exit_code_in_a_later_turn(log):
    log.user("a")
    log.call("Bash", {"command": "make"})
    log.result("Running", toolUseResult={"backgroundTaskId": "b1"})
    log.turn("b")
    conversation = log.read()
    first = conversation.prompts()[0]
    assert first.entries()[1].tool.exit_code is None
    notice = (
        "<task-notification><task-id>b1</task-id><status>failed</status>"
        "<summary>It failed with exit code 2</summary></task-notification>"
    )
    log.node("attachment", attachment={"type": "queued_command", "prompt": notice})
    finish(conversation.refresh())
    assert (first.entries()[1].tool.exit_code, first.last_command_failed) == (2, True)
    assert tags(log)[-1] == ("task_completed", notice)
    assert conversation.prompt_count == 2


def test_a_subagent_opens_before_its_call_has_a_result(log):
    log.user("a")
    log.call("Agent", {"description": "Look"})
    folder = log.path.with_suffix("") / "subagents"
    folder.mkdir(parents=True)
    (folder / "agent-a1.meta.json").write_text('{"toolUseId": "call"}')
    (row,) = log.entries("subagent")
    assert (row.label, row.subagent) == ("Look", ("a1", "unfinished"))


def test_blocks_of_the_server_and_hidden_thoughts(log):
    log.user("a")
    log.block({"type": "redacted_thinking", "data": "zzz"})
    log.block({"type": "thinking", "thinking": ""})
    log.block({"type": "server_tool_use", "id": "s", "name": "web_search", "input": {"query": "q"}})
    hit = {"title": "VAT", "url": "u", "encrypted_content": "zzz"}
    log.block({"type": "web_search_tool_result", "tool_use_id": "s", "content": [hit]})
    _, search = log.entries()
    assert (search.full_text(), search.tool.on_server) == ("Search the web for `q`\nVAT u", True)


def test_an_edit_keeps_its_tabs_and_a_deletion_its_place(log):
    log.user("a")
    edits = [{"old_string": "\tb\n", "new_string": ""}]
    log.call("MultiEdit", {"file_path": "/f", "edits": edits})
    hunk = {"newStart": 1, "lines": [" top", "   a", "-  b"]}
    facts = {"originalFile": "top\n\ta\n\tb\n", "structuredPatch": [hunk]}
    log.result("Done", toolUseResult=facts)
    (diff,) = log.calls()[0].diffs
    assert (diff.old, diff.new, diff.placements) == ("\ta\n\tb\n", "\ta\n", ((2, "", "top\n", ""),))


def test_a_reminder_is_cut_off_a_result_unless_the_command_printed_it(log):
    output = "out\n<system-reminder>x</system-reminder>"
    log.user("a")
    for printed in ("out", output):
        log.call("Bash", {"command": "cat"})
        log.result(output, toolUseResult={"stdout": printed})
    assert [call.output for call in log.calls()] == ["out", output]


def test_a_saved_output_is_read_only_from_the_store(log, home):
    folder = log.path.with_suffix("") / "tool-results"
    folder.mkdir(parents=True)
    (folder / "kept.txt").write_text("all of it")
    (home / "private.txt").write_text("private")
    (folder / "link.txt").symlink_to(home / "private.txt")
    log.user("a")
    moved = f"/old/home/projects/-other/{log.id}/tool-results/kept.txt"
    for path in (moved, folder / "link.txt", home / "private.txt"):
        log.call("Bash", {"command": "seq"})
        log.result(f"<persisted-output>\nFull output saved to: {path}\n</persisted-output>")
    assert [call.saved for call in log.calls()] == [folder / "kept.txt", None, None]


def test_todos_carry_over_from_earlier_turns(log):
    for number in ("1", "2"):
        log.user("a")
        log.call("TaskCreate", {"subject": f"Do {number}"})
        log.result(f"Task #{number} created")
    log.call("TaskUpdate", {"taskId": "1", "status": "deleted"})
    log.result("Updated")
    lists = [entry.text for entry in log.entries("todo")]
    assert lists == ["[ ] Do 1", "[ ] Do 1\n[ ] Do 2", "[ ] Do 2"]
    first, grown, cut = log.entries("todo")
    assert (is_told_by(first, grown), is_told_by(grown, cut)) == (True, False)


def test_a_cost_is_partial_while_a_total_lacks_some_turn(log):
    def cost():
        usage = log.read().usage()
        return usage.cost, usage.cost_is_partial

    log.turn("a")
    assert cost() == (None, True)
    log.total(0.5, output_tokens=5)
    assert cost() == (0.5, False)
    log.turn("killed")
    assert cost() == (0.5, True)
    log.turn("b")
    log.total(0.75, output_tokens=10)
    assert cost() == (0.75, True)


def test_a_session_runs_while_the_process_that_listed_it_does(log, home):
    def listed(**fields):
        row = {"pid": os.getpid(), "sessionId": log.id, "startedAt": int(time.time() * 1000)}
        (home / ".claude/sessions/1.json").write_text(json.dumps(row | fields))
        return {key: each.status for key, each in log.source().watcher().poll().items()}

    (home / ".claude/sessions").mkdir()
    assert listed(status="busy", statusUpdatedAt=2000) == {log.id: Status("working", since=2)}
    assert listed(status="waiting", waitingFor="permission prompt")[log.id].need == "permission"
    log.call("Read", {"file_path": "/shop/a.py"}, "1", response="both")
    log.call("Bash", {"command": "make"}, "2", response="both")
    assert listed(status="busy", cwd="/shop")[log.id].what == "Read a.py"
    log.result("text", "1")
    folder = log.path.with_suffix("") / "subagents"
    folder.mkdir(parents=True)
    (folder / "agent-a1.meta.json").write_text('{"requestShape": "background"}')
    (folder / "agent-a2.meta.json").write_text('{"requestShape": "background", "finished": true}')
    at_work = listed(status="busy", cwd="/shop", startedAt=None)
    assert {key: status.what for key, status in at_work.items()} == {log.id: "make", "a1": ""}
    assert listed(status="busy", startedAt=1000) == {}  # the id has gone to a later process
