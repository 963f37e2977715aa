"""A recovered history has only what the model had, and its warnings name what falls short."""

import json
import shutil

import pytest

from grokview.store.sources.grok.chat.pruning import PLACEHOLDER, TRIM_MARK
from grokview.store.sources.grok.layout import OWN_HOOK_NAME
from tests.support import IMAGE, append, read_jsonl, write_jsonl

SECRET = "PASSWORD=made-up"
HOOK = "global/redact:post_tool_use[0].hooks[0]"
SUCCESS = {"status": "success"}


def log_hook(made, tool, outcome=SUCCESS, event="post_tool_use"):
    runs = [{"name": HOOK, "status": outcome}]
    made.update("hook_execution", event_name=event, tool_name=tool, runs=runs)


def set_results(directory, *texts):
    """Give the stored results other texts. None removes one."""
    path = directory / "chat_history.jsonl"
    remaining = list(texts)
    items = []
    for item in read_jsonl(path):
        if item["type"] == "tool_result":
            item["content"] = remaining.pop(0)
        if item["content"] is not None:
            items.append(item)
    assert not remaining
    write_jsonl(path, items)


def results(directory):
    items = read_jsonl(directory / "chat_history.jsonl")
    return [item["content"] for item in items if item["type"] == "tool_result"]


def finish(made):
    """End the turn, and add one to go back before."""
    made.reply("Done.")
    made.end()
    made.turn("Next")


def forked(store, cli, session_id, *options):
    """Return a fork's directory and its warnings."""
    fork = cli("fork", session_id, "--json", *(options or ("--before", 1))).json
    return store.find(fork["id"]).directory, " ".join(fork["warnings"])


def drop_turns(made):
    write_jsonl(made.chat, read_jsonl(made.chat)[:2])


def call_with_same_id(made, name, arguments, output):
    made.calls = 0
    made.call(name, arguments, output)


@pytest.fixture
def hooked(made):
    """A hook replaced the first of two results."""
    made.prompt("Show it")
    log_hook(made, "shell")
    made.call("shell", {"command": "cat .env"}, SECRET)
    made.call("read_file", {"target_file": "a"}, "plain")
    finish(made)
    set_results(made.directory, "[redacted]", "plain")
    return made


def test_a_hooked_result_stays_pruned_and_another_tools_comes_back(hooked, store, cli):
    set_results(hooked.directory, PLACEHOLDER, PLACEHOLDER)
    report = cli("rewind", hooked.id, "--before", 1, "--yes", "--json").json
    assert results(hooked.directory) == [PLACEHOLDER, "plain"]
    assert "1 tool result(s) stay pruned: a PostToolUse hook" in " ".join(report["warnings"])
    assert "1 tool result(s) come back from the log" in " ".join(report["warnings"])


def test_a_turn_rebuilt_from_the_log_has_a_placeholder(hooked, store, cli):
    drop_turns(hooked)
    fork, warnings = forked(store, cli, hooked.id)
    assert results(fork) == [PLACEHOLDER, "plain"]
    assert "1 tool result(s) stay pruned" in warnings


@pytest.mark.parametrize("damage", ["lost result", "lost file"])
def test_a_repair_does_not_reveal_it(hooked, cli, damage):
    if damage == "lost file":
        hooked.chat.unlink()
    else:
        set_results(hooked.directory, None, "plain")
    assert "stay pruned" in cli("doctor", hooked.id, "--repair").out
    assert results(hooked.directory) == [PLACEHOLDER, "plain"]


def test_a_branch_that_grok_abandoned_does_not_reveal_it(hooked, store, cli):
    hooked.update("rewind_marker", target_prompt_index=0)
    drop_turns(hooked)
    fork, _ = forked(store, cli, hooked.id, "--branch", 0)
    assert results(fork) == [PLACEHOLDER, "plain"]


def test_the_journal_outranks_the_log(hooked, cli):
    hooked.turn("Third")
    cli("rewind", hooked.id, "--before", 2, "--yes")
    set_results(hooked.directory, PLACEHOLDER, PLACEHOLDER)
    report = cli("rewind", hooked.id, "--before", 1, "--yes", "--json").json
    assert results(hooked.directory) == ["[redacted]", "plain"]
    assert report["warnings"] == []


def test_an_ancestor_outranks_the_log(hooked, store, cli):
    child, _ = forked(store, cli, hooked.id, "--before", 2)
    grandchild, _ = forked(store, cli, child.name, "--before", 2)
    set_results(child, PLACEHOLDER, PLACEHOLDER)
    (grandchild / "chat_history.jsonl").unlink()
    fork, warnings = forked(store, cli, grandchild.name)
    assert results(fork) == ["[redacted]", "plain"]
    assert warnings == ""


def test_a_fork_does_without_its_deleted_parent(hooked, store, cli):
    child, _ = forked(store, cli, hooked.id, "--before", 2)
    set_results(child, PLACEHOLDER, PLACEHOLDER)
    shutil.rmtree(hooked.directory)
    fork, _ = forked(store, cli, child.name)
    assert results(fork) == [PLACEHOLDER, "plain"]


def test_a_hook_of_our_own_hides_nothing(hooked, store, cli):
    hooked.log.write_text(hooked.log.read_text().replace("/redact:", f"/{OWN_HOOK_NAME}:"))
    set_results(hooked.directory, PLACEHOLDER, PLACEHOLDER)
    fork, _ = forked(store, cli, hooked.id)
    assert results(fork) == [SECRET, "plain"]


def test_the_models_view_warns_of_a_hooked_original(hooked, store):
    set_results(hooked.directory, PLACEHOLDER, PLACEHOLDER)
    view = store.conversation(hooked.session).model_view()
    first, second = (item.original() for item in view.items if item.state == "pruned")
    assert first.startswith("[A hook ran")
    assert first.endswith(SECRET)
    assert second == "plain"


@pytest.mark.parametrize(
    ("tool", "outcome", "event", "expected"),
    [
        ("tix__get", SUCCESS, "post_tool_use", PLACEHOLDER),
        ("a name that no call has", SUCCESS, "post_tool_use", PLACEHOLDER),
        ("tix__get", {"status": "failed", "error": "unrecognized"}, "post_tool_use", PLACEHOLDER),
        ("tix__get", {"status": "failed", "error": "exit code 1"}, "post_tool_use", SECRET),
        ("tix__get", {"status": "failed", "error": "timed out after 1s"}, "post_tool_use", SECRET),
        ("tix__get", SUCCESS, "pre_tool_use", SECRET),
        ("tix__get", SUCCESS, "post_tool_use_failure", SECRET),
    ],
)
def test_which_hooks_can_replace_a_result(made, store, cli, tool, outcome, event, expected):
    made.prompt("Show it")
    made.call("use_tool", {"tool_name": "tix__get"}, SECRET, status="failed")
    log_hook(made, tool, outcome, event)
    finish(made)
    set_results(made.directory, PLACEHOLDER)
    fork, _ = forked(store, cli, made.id)
    assert results(fork) == [expected]


def test_a_torn_hook_line_covers_every_tool(made, store, cli):
    made.prompt("Show it")
    append(made.log, made.line("hook_execution", event_name="post_tool_use")[:-20] + b"\n")
    made.call("shell", {}, SECRET)
    finish(made)
    set_results(made.directory, PLACEHOLDER)
    fork, _ = forked(store, cli, made.id)
    assert results(fork) == [PLACEHOLDER]


@pytest.mark.parametrize(
    "stored",
    [
        [PLACEHOLDER, PLACEHOLDER, PLACEHOLDER],
        [None, "second", "third"],
        ["first", None, PLACEHOLDER],
    ],
)
def test_calls_that_share_an_id_get_their_own_results(made, store, cli, stored):
    made.prompt("One")
    call_with_same_id(made, "shell", {"command": "make"}, "first")
    call_with_same_id(made, "shell", {"command": "make"}, "second")
    made.end()
    made.prompt("Two")
    call_with_same_id(made, "shell", {"command": "make"}, "third")
    finish(made)
    set_results(made.directory, *stored)
    fork, _ = forked(store, cli, made.id, "--before", 2)
    assert results(fork) == ["first", "second", "third"]


def write_request(made, items):
    """Compact the session, and leave only a request with these items to tell of its turns."""
    folder = made.directory / "compaction_requests"
    folder.mkdir()
    request = {"created_at": "2026-09-21T15:00:00Z", "chat_history": [*items, {"type": "user"}]}
    (folder / "request.json").write_text(json.dumps(request))
    made.time += 86_400
    made.update("compaction_checkpoint", checkpoint_file="compaction_checkpoints/gone.json")
    drop_turns(made)


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        ("short", "short"),
        (f"a long{TRIM_MARK}output", "a long and whole output"),
        (
            "a long\n[... truncated 17 bytes to fit the compaction window ...]",
            "a long and whole output",
        ),
        (f"another{TRIM_MARK}output", f"another{TRIM_MARK}output"),
    ],
)
def test_the_log_only_fills_a_cut_that_grok_marked(made, store, cli, stored, expected):
    made.prompt("One")
    made.call("shell", {}, "a long and whole output")
    finish(made)
    set_results(made.directory, stored)
    write_request(made, read_jsonl(made.chat))
    fork, _ = forked(store, cli, made.id)
    assert results(fork) == [expected]


def test_what_a_request_left_out_is_named(made, store, cli):
    made.prompt("Look", IMAGE)
    made.update("agent_thought_chunk", content={"type": "text", "text": "Hm"})
    finish(made)
    write_request(made, read_jsonl(made.chat))
    _, warnings = forked(store, cli, made.id)
    assert "reasoning in turn #0 is lost" in warnings
    assert "images of turn #0 are lost" in warnings


@pytest.mark.parametrize(
    ("prompt", "is_named"),
    [("/review it", True), ("See @a.py", True), ("Mail a@b.c about /etc/hosts", False)],
)
def test_the_text_of_skills_and_files_is_named(made, store, cli, prompt, is_named):
    made.prompt(prompt)
    finish(made)
    drop_turns(made)
    _, warnings = forked(store, cli, made.id)
    assert ("any skill or file" in warnings) == is_named


def test_a_dropped_image_is_not_sent_and_a_resized_one_is_named(made, store, cli):
    made.prompt("Look", IMAGE, {**IMAGE, "data": "BBBB"})
    made.update("image_dropped", notes=["Image 1 was dropped before send: too small."])
    made.update("image_compressed", images=[{"index": 2}])
    finish(made)
    drop_turns(made)
    fork, warnings = forked(store, cli, made.id)
    _, *images = read_jsonl(fork / "chat_history.jsonl")[2]["content"]
    assert images == [{"type": "image", "url": "data:image/png;base64,BBBB"}]
    assert "not as grok resized them" in warnings


def test_an_image_that_was_dropped_ahead_of_its_prompt_is_that_prompts(made, store, cli):
    made.turn("Look", IMAGE)
    made.update("image_dropped", notes=["Image 1 was dropped before send: too small."])
    made.prompt({**IMAGE, "data": "BBBB"})
    finish(made)
    drop_turns(made)
    fork, _ = forked(store, cli, made.id)
    chat = (fork / "chat_history.jsonl").read_text()
    assert IMAGE["data"] in chat
    assert "BBBB" not in chat


def test_the_models_view_says_why_its_size_is_not_the_headers(made, cli):
    made.turn("One")
    reply = json.loads(made.line("agent_message_chunk", content={"type": "text", "text": "!"}))
    reply["params"]["_meta"] = {"totalTokens": 14_000}
    append(made.log, json.dumps(reply).encode() + b"\n")
    (made.directory / "tool_definitions.json").write_text(json.dumps(["x" * 39_996], indent=2))
    view = cli("show", made.id, "--model-view", "--json").json
    assert (view["reported_tokens"], view["tool_tokens"]) == (14_000, 10_000)
    shown = cli("show", made.id, "--model-view").out
    assert "10,000  tool definitions" in shown
    assert "These are estimates. grok last counted 14k." in shown
