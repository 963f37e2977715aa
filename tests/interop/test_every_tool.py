"""What we show of each of grok's tools, and what we would send the model, against grok itself."""

import json
import re
import sys

import pytest

from tests.interop.steps import wait_until
from tests.interop.world import LINES, OK, delegate, edit, read, shell, write
from tests.rig.backends import SEARCH_ANSWER, answer_web_searches
from tests.rig.model import call, say

MCP_SERVER = """
import json, sys
ANSWERS = {"missing": "No such pangolin", "long": "a line\\n" * 9000 + "numbat"}
for line in sys.stdin:
    message = json.loads(line)
    result = {}
    if message["method"] == "initialize":
        result = {"protocolVersion": message["params"]["protocolVersion"],
                  "capabilities": {"tools": {}}, "serverInfo": {"name": "tix", "version": "1"}}
    elif message["method"] == "tools/list":
        schema = {"type": "object"}
        result = {"tools": [{"name": "get", "description": "Get a ticket", "inputSchema": schema}]}
    elif message["method"] == "tools/call":
        name = message["params"]["arguments"]["id"]
        text = ANSWERS.get(name, "The zebrafish checkout is broken")
        result = {"content": [{"type": "text", "text": text}], "isError": name == "missing"}
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)
"""
TODO = {"id": "1", "content": "Feed the cat", "status": "pending", "priority": "high"}
LONG_COMMAND = "seq 9000; echo oka''pi; seq 9000"

# For each toolset: calls, each with the title that it should have.
CALLS = {
    "default": [
        (shell("echo hi; exit 3"), "Execute `echo hi; exit 3`"),
        (read("a.py"), "Read `a.py`"),
        (read("absent"), "Read `absent`"),
        (edit("a.py", "absent", "x"), "Edit `a.py`"),
        (call("list_dir", target_directory="."), "List `.`"),
        (call("grep", pattern="line 1"), "Search `line 1`"),
        (call("todo_write", merge=True, todos=[TODO]), "Update the todo list"),
        (call("scheduler_create", interval="1h", prompt="Water é"), "Schedule `Water é`"),
        (call("scheduler_list"), "List the scheduled jobs"),
        (call("scheduler_delete", id="7"), "Unschedule `7`"),
        (call("monitor", command="sleep 60", description="Watch"), "Monitor `sleep 60`"),
        (call("kill_command_or_subagent", task_id="7"), "Stop `7`"),
        (call("use_tool", tool_name="no__such", tool_input={}), "Call `no__such`"),
        (call("enter_plan_mode"), "Enter plan mode"),
    ],
    "hashline": [
        (call("hashline_read", target_file="a.py"), "Read `a.py`"),
        (call("hashline_grep", pattern="line 1"), "Search `line 1`"),
        (call("hashline_edit", file_path="b", edits=[{"op": "write", "content": "x"}]), "Edit `b`"),
    ],
    "codex": [
        (
            call("apply_patch", patch="*** Begin Patch\n*** Add File: b\n+x\n*** End Patch"),
            "Patch `b`",
        ),
        (call("grep_files", pattern="line"), "Search `line`"),
        (call("grep_files", pattern="absent"), "Search `absent`"),
    ],
    "opencode": [
        (call("bash", command="echo hi", description="Greet"), "Execute `echo hi`"),
        (call("read", filePath="a.py"), "Read `a.py`"),
        (call("glob", pattern="*.py"), "Find `*.py`"),
        (call("todowrite", todos=[TODO]), "Update the todo list"),
        (call("skill", name="absent"), "Load the skill `absent`"),
    ],
    "grok-build-concise": [
        (call("run_terminal_cmd", command="echo hi", description="Greet"), "Execute `echo hi`"),
        (edit("a.py", "line 20", "x"), "Edit `a.py`"),
    ],
    "cursor": [
        (call("Shell", command="echo hi"), "Execute `echo hi`"),
        (call("Read", path="a.py"), "Read `a.py`"),
        (call("Glob", glob_pattern="*.py"), "Find `*.py`"),
        (call("WebSearch", search_term="rodents"), "Search the web for `rodents`"),
        (call("ListMcpResources"), "List MCP resources"),
        (call("Delete", path="a.py"), "Delete `a.py`"),
        (call("Shell", command="sleep 60", block_until_ms=0), "Execute `sleep 60`"),
    ],
}


def calls_of(store, session):
    return [entry.tool for entry in store.read(store.find(session)).entries if entry.tool]


def assert_exact(world, store, session):
    ours = [(tool.result, tool.result_is_exact) for tool in calls_of(store, session)]
    assert ours == [(result, True) for result in world.tool_results()]


def assert_everywhere(world, session, word):
    for command in (["show"], ["export"], ["export", "--format", "html"]):
        assert word in world.cli(*command, session).out
    assert [hit["id"] for hit in world.cli("search", word, "--json").json] == [session]


def ticket(name):
    return call("use_tool", tool_name="tix__get", tool_input={"id": name})


def in_background(command):
    return call("run_terminal_command", command=command, description="Run", background=True)


def approve_next_request(agent):
    def requests():
        return [message for message in agent.notifications if "id" in message]

    wait_until(requests)
    answer = {"jsonrpc": "2.0", "id": requests()[0]["id"], "result": {"outcome": "approved"}}
    print(json.dumps(answer), file=agent.process.stdin, flush=True)


@pytest.mark.parametrize("toolset", CALLS)
def test_titles_and_exact_results(toolset, world, store):
    world.commit_project()
    answer_web_searches(world.rig)
    if toolset == "hashline":
        (world.rig.grok_home / "config.toml").write_text('[toolset]\nfile_toolset = "hashline"\n')
    elif toolset != "default":
        world.rig.env["GROK_AGENT"] = toolset
    with world.new_session() as (agent, session):
        agent.prompt(session, "Go", *([step] for step, _ in CALLS[toolset]), OK)
    calls = calls_of(store, session)
    assert [tool.title for tool in calls] == [title for _, title in CALLS[toolset]]
    assert all(tool.output for tool in calls)
    assert_exact(world, store, session)


def test_a_plan_and_an_isolated_subagent(world, store):
    world.commit_project({"a.py": LINES})
    with world.new_session() as (agent, session):
        agent.prompt(session, "Ask", [delegate("Look", isolation="worktree")], [say("Seen")], OK)
        plan = write(world.rig.session_dir(session) / "plan.md", "# Plan\n")
        steps = [call("enter_plan_mode")], [plan], [call("exit_plan_mode")]
        finish = agent.begin_prompt(session, "Plan", *steps, OK)
        approve_next_request(agent)
        finish()
    assert_exact(world, store, session)
    assert "# Plan" in calls_of(store, session)[-1].output


def test_mcp_results(world, store):
    world.commit_project()
    (world.home / "server.py").write_text(MCP_SERVER)
    (world.rig.grok_home / "config.toml").write_text(
        f'[mcp_servers.tix]\ncommand = "{sys.executable}"\nargs = ["{world.home}/server.py"]\n'
    )
    with world.new_session() as (agent, session):

        def is_connected():
            agent.prompt(session, "Look", [call("search_tool", query="ticket")], OK)
            return "tix__get" in world.tool_results()[-1]

        wait_until(is_connected)
        prompts = len(world.tool_results()) + 1
        steps = [[ticket(name)] for name in ("T-quokka", "missing", "long")]
        agent.prompt(session, "Tickets", *steps, OK)
        then = world.tool_results()[-3:]
        for number in range(14):  # enough for grok to prune the results
            agent.prompt(session, f"Chat {number}", OK)
    assert "zebrafish" in then[0]
    assert "numbat" not in then[2]
    for word in ("zebrafish", "quokka", "pangolin", "numbat"):
        assert_everywhere(world, session, word)
    world.rewind(session, prompts)
    world.go_on(session)
    assert world.tool_results()[-3:] == then


def test_results_that_are_only_in_raw_output(world, store):
    world.commit_project()
    answer_web_searches(world.rig)
    with world.new_session() as (agent, session):
        agent.prompt(session, "Search", [call("web_search", query="rodents")], OK)
    assert_everywhere(world, session, SEARCH_ANSWER)
    assert_exact(world, store, session)


@pytest.mark.parametrize("call_id", ["plain", "../odd/a b:é"])
def test_long_output_is_whole(call_id, world, store):
    world.commit_project()
    with world.new_session() as (agent, session):
        agent.prompt(session, "Test", [shell(LONG_COMMAND) | {"call_id": call_id}], OK)
    assert "okapi" not in world.tool_results()[0]
    assert_everywhere(world, session, "okapi")
    assert_exact(world, store, session)


def test_a_later_command_with_the_same_id_takes_the_file(world, store):
    world.commit_project()
    with world.new_session() as (agent, session):
        for command in (LONG_COMMAND, LONG_COMMAND.replace("oka''pi", "tap''ir")):
            agent.prompt(session, "Test", [shell(command) | {"call_id": "call_0"}], OK)
    assert ["tapir" in tool.full_text() for tool in calls_of(store, session)] == [False, True]


def test_output_of_a_cancelled_command(world):
    world.commit_project()
    with world.new_session() as (agent, session):
        finish = agent.begin_prompt(session, "Test", [shell("echo oka''pi; sleep 60")])
        terminal = world.rig.session_dir(session) / "terminal"
        wait_until(lambda: any(path.stat().st_size for path in terminal.glob("*.log")))
        agent.notify("session/cancel", sessionId=session)
        finish()
    assert_everywhere(world, session, "okapi")


def test_background_commands(world, store):
    world.commit_project()
    commands = [f"{LONG_COMMAND}; sleep 60", "sleep 60"]
    with world.new_session() as (agent, session):
        agent.prompt(session, "Start", *([in_background(command)] for command in commands), OK)
        ids = re.findall("<task-id>(.*?)<", str(world.tool_results()))
        checks = [
            [call("get_command_or_subagent_output", task_ids=wanted, timeout_ms=1000)]
            for wanted in (ids, ids[:1], ids[1:])
        ]
        agent.prompt(session, "Check", *checks, OK)
    assert_everywhere(world, session, "okapi")
    # grok reminds the model of the first command in the second one's result.
    sent = zip(calls_of(store, session), world.tool_results(), strict=True)
    matches = [(tool.result_is_exact, tool.result == result) for tool, result in sent]
    assert matches == [(True, True), (False, False), (True, True), (True, True), (True, True)]
