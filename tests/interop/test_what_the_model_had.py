"""After a rewind or a fork the released grok sends its model only what that model had."""

import json
import shutil
import sys

import pytest

from grokview.store.sources.grok.chat.pruning import PLACEHOLDER
from tests.interop.world import OK, delegate, edit, read, shell
from tests.rig.backends import BACKENDS, use_backend
from tests.rig.model import call, say, think
from tests.support import read_jsonl

SECRET_FILE = {"env.txt": "PASSWORD=made-up-example-value\n", "a.txt": "plain\n"}
REDACTING_HOOK = """
import json, sys
result = json.load(sys.stdin)["toolResult"]
hidden = result | {"output_for_prompt": "[redacted]"} if result["type"] == "Bash" else "[redacted]"
output = {"hookEventName": "PostToolUse", "updatedToolOutput": hidden}
print(json.dumps({"hookSpecificOutput": output}))
"""
MCP_SERVER = """
import json, sys
for line in sys.stdin:
    message = json.loads(line)
    result = {}
    if message["method"] == "initialize":
        result = {"protocolVersion": message["params"]["protocolVersion"],
                  "capabilities": {"tools": {}}, "serverInfo": {"name": "tix", "version": "1"}}
    elif message["method"] == "tools/list":
        result = {"tools": [{"name": "get", "description": "", "inputSchema": {"type": "object"}}]}
    elif message["method"] == "tools/call":
        is_missing = message["params"]["arguments"]["id"] == "missing"
        text = "No such ticket" if is_missing else "The checkout is broken"
        result = {"content": [{"type": "text", "text": text}], "isError": is_missing}
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)
"""


def add_redacting_hook(world, matcher):
    script = world.home / "hook.py"
    script.write_text(REDACTING_HOOK)
    hook = {"type": "command", "command": f"{sys.executable} {script}"}
    settings = {"hooks": {"PostToolUse": [{"matcher": matcher, "hooks": [hook]}]}}
    (world.rig.grok_home / "hooks").mkdir()
    (world.rig.grok_home / "hooks/redact.json").write_text(json.dumps(settings))


def add_mcp_server(world):
    script = world.home / "mcp.py"
    script.write_text(MCP_SERVER)
    settings = f'[mcp_servers.tix]\ncommand = "{sys.executable}"\nargs = ["{script}"]\n'
    (world.rig.grok_home / "config.toml").write_text(settings)


def ticket(name):
    return call("use_tool", tool_name="tix__get", tool_input={"id": name})


def talk_until_pruned(agent, session):
    for number in range(14):
        agent.prompt(session, f"Chat {number}", OK)


def chat(world, session):
    return read_jsonl(world.rig.session_dir(session) / "chat_history.jsonl")


def stored_results(world, session):
    return [item["content"] for item in chat(world, session) if item["type"] == "tool_result"]


def forget_requests(world, session):
    """Leave a compaction as an automatic one does, with only the log for the turns before it."""
    shutil.rmtree(world.rig.session_dir(session) / "compaction_requests")


def test_output_that_a_hook_hid_stays_pruned(world):
    world.commit_project(SECRET_FILE)
    add_redacting_hook(world, "run_terminal_command")
    with world.new_session() as (agent, session):
        agent.prompt(session, "Show it", [shell("cat env.txt; exit 3")], [read("a.txt")], OK)
        hidden, plain = world.tool_results()
        assert hidden == "[redacted]"
        talk_until_pruned(agent, session)
    report = world.rewind(session, 1)
    assert "1 tool result(s) stay pruned" in " ".join(report["warnings"])
    world.go_on(session)
    assert world.tool_results() == [PLACEHOLDER, plain]
    assert "made-up" not in json.dumps(world.rig.model.last_input())


def test_a_hooked_result_comes_from_the_parent_of_a_fork_that_grok_made(world):
    world.commit_project(SECRET_FILE)
    add_redacting_hook(world, "run_terminal_command")
    with world.new_session() as (agent, session):
        agent.prompt(session, "Show it", [think("Hm"), shell("cat env.txt")], OK)
        agent.prompt(session, "Talk", OK)
        agent.compact(session)
    with world.rig.agent() as agent:  # by now the compaction is on disk
        child = agent.fork(session, world.workspace)
    exact = world.fork(child, 1)
    assert exact["warnings"] == []
    assert stored_results(world, exact["id"]) == ["[redacted]"]
    forget_requests(world, session)
    rebuilt = world.fork(child, 1)
    assert stored_results(world, rebuilt["id"]) == [PLACEHOLDER]
    assert "stay pruned" in " ".join(rebuilt["warnings"])


def test_a_repair_does_not_reveal_what_a_hook_hid_from_a_subagent(world):
    world.commit_project(SECRET_FILE)
    add_redacting_hook(world, "run_terminal_command")
    with world.new_session() as (agent, session):
        agent.prompt(session, "Delegate", [delegate("Look")], [shell("cat env.txt")], OK, OK)
    (child,) = (path.name for path in world.rig.session_dir(session).glob("subagents/*"))
    assert stored_results(world, child) == ["[redacted]"]
    (world.rig.session_dir(child) / "chat_history.jsonl").unlink()
    world.cli("doctor", child, "--repair")
    assert stored_results(world, child) == [PLACEHOLDER]


@pytest.mark.parametrize("is_hooked", [False, True])
def test_pruned_mcp_results(world, is_hooked):
    add_mcp_server(world)
    if is_hooked:
        add_redacting_hook(world, "tix__get")
    with world.new_session() as (agent, session):
        search = [call("search_tool", query="tix")]
        agent.prompt(session, "Tickets", search, [ticket("1")], [ticket("missing")], OK)
        then = world.tool_results()
        talk_until_pruned(agent, session)
    assert then[1] == ("[redacted]" if is_hooked else "The checkout is broken")
    # If the server connects within the turn, grok's notice of that can put off the pruning.
    stored = [item["content"] for item in chat(world, session) if item["type"] == "tool_result"]
    assert stored[0] == PLACEHOLDER
    world.rewind(session, 1)
    world.go_on(session)
    assert world.tool_results() == ([then[0], *stored[1:]] if is_hooked else then)


@pytest.mark.parametrize("source", ["request", "log", "pruned"])
def test_a_server_that_repeats_call_ids(world, source):
    world.commit_project({"a.txt": "0\n"})
    use_backend(world.rig, "chat_completions")
    replies = [
        [read("a.txt")],
        [edit("a.txt", "0", "1")],
        [read("a.txt")],
        [shell("sleep 1; echo slow"), shell("echo fast")],
    ]
    repeating = [[step | {"call_id": "call_0"} for step in reply] for reply in replies]
    with world.new_session() as (agent, session):
        agent.prompt(session, "Edit", *repeating, OK)
        agent.prompt(session, "Read", repeating[0], OK)
        then = [item["content"] for item in world.rig.model.last_input() if item["role"] == "tool"]
        if source == "pruned":
            talk_until_pruned(agent, session)
        else:
            agent.prompt(session, "Talk", OK)
            agent.compact(session)
    assert len(then) == 5  # grok keeps one result for the two calls of one response
    assert world.cli("doctor", session, "--json").json == []
    if source == "log":
        forget_requests(world, session)
    assert stored_results(world, world.fork(session, 2)["id"]) == then


@pytest.mark.parametrize("backend", BACKENDS)
def test_reasoning_is_kept_or_named(world, backend):
    use_backend(world.rig, backend)
    with world.new_session() as (agent, session):
        agent.prompt(session, "Think", [think("Hm"), say("ok")])
        agent.prompt(session, "Talk", OK)
        assert any(item["type"] == "reasoning" for item in chat(world, session))
        agent.compact(session)
    fork = world.fork(session, 1)
    is_kept = any(item["type"] == "reasoning" for item in chat(world, fork["id"]))
    assert is_kept == (backend != "messages")
    assert ("reasoning in turn #0 is lost" in " ".join(fork["warnings"])) != is_kept
