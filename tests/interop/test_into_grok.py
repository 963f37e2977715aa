"""The released grok goes on with forks of the sessions that Claude Code and Codex recorded."""

import contextlib
import json
import os
import pty
import re
import select
import subprocess
import termios
import time
from pathlib import Path

import pytest

from tests.foreign_cases import CLAUDE_NAMES, CODEX_NAMES, FOREIGN_NAMES
from tests.interop.world import OK, World, edit
from tests.into_grok import Transcript, assert_well_formed, must_be_sent, must_not_be_sent
from tests.rig.model import say

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))|\s")
_CALLS_SHOWN = {
    "claude-everyday": ["Edit cart.py", "Creating NOTES.md", "Run (user) echo bang", "bang-42"],
    "claude-old": ["Searched 1 pattern", "Agent Get a number", "Context compacted"],
    "codex-everyday": ["Edit cart.py", "sh check.sh"],
}


def sent(rig):
    return json.dumps(rig.model.last_input(), ensure_ascii=False)


def chat_of(request):
    """Return a request's calls and results as chat items."""
    items = []
    for item in request:
        if item.get("type") == "function_call":
            if not items or "tool_calls" not in items[-1]:
                items.append({"type": "assistant", "tool_calls": []})
            items[-1]["tool_calls"].append({"id": item["call_id"], "arguments": item["arguments"]})
        elif item.get("type") == "function_call_output":
            result = {"tool_call_id": item["call_id"], "content": item["output"]}
            items.append({"type": "tool_result", **result})
        else:
            items.append({"type": item.get("role", item["type"]), "content": item.get("content")})
    return items


def assert_declared(request, tools):
    schemas = {tool["name"]: tool["parameters"] for tool in tools if "name" in tool}
    for call in (item for item in request if item.get("type") == "function_call"):
        schema = schemas[call["name"]]
        given = json.loads(call["arguments"]).keys()
        assert set(schema.get("required", [])) <= given <= schema["properties"].keys()


@pytest.mark.parametrize("names", [CLAUDE_NAMES, CODEX_NAMES], ids=["claude", "codex"])
def test_grok_goes_on_with_every_case(names, foreign, rig, cli, store):
    with rig.agent() as agent:
        for name in names:
            case = foreign(name)
            made = cli("fork", case.id, "--json").json
            agent.load(made["id"], case.cwd)
            agent.prompt(made["id"], "Go on", [say("Going on.")])

            request = rig.model.last_input()
            assert request[0]["role"] == "system"
            assert_well_formed(chat_of(request))
            assert_declared(request, rig.model.requests[-1]["tools"])
            for text in must_be_sent(case):
                assert json.dumps(text, ensure_ascii=False)[1:-1] in sent(rig), name
            for text in must_not_be_sent(case):
                assert text not in sent(rig), name
            fork = store.find(made["id"])
            transcript = store.read(fork)
            assert fork.parent_id == case.id
            assert transcript.prompt_count == made["prompt_count"] + 1
            assert not transcript.warnings
            assert len(agent.rewind_points(made["id"])) == transcript.prompt_count
            assert not list(fork.directory.glob("*.corrupt"))


def test_groks_own_rewind_compaction_fork_and_export(foreign, rig, cli):
    case = foreign("claude-compacted")
    session = cli("fork", case.id, "--json").json["id"]
    exported = rig.run("export", session, cwd=case.cwd).stdout
    assert all(text in exported for text in case.facts["prompts"] + case.facts["replies"])
    with rig.agent() as agent:
        agent.load(session, case.cwd)
        agent.rewind(session, 3, "conversation_only", force=True)
        agent.prompt(session, "Go on", OK)
        assert rig.model.last_input()[0]["role"] == "system"
        assert "SUMMARY-OF-EARLIER-WORK" in sent(rig)
        assert "Ten percent." in sent(rig)
        assert "SECOND-SUMMARY" not in sent(rig)
        agent.compact(session)
        agent.prompt(session, "And on", OK)
        assert rig.model.summary in sent(rig)
        copy = agent.fork(session, case.cwd)
    assert [file["path"] for file in cli("diff", copy, "--json").json["files"]] == ["tax.py"]


def test_our_rewind_takes_back_the_edits_of_both_agents(foreign, rig, cli):
    case = foreign("claude-compacted")
    tax = case.cwd / "tax.py"
    tax.write_text("RATE = 0.10  # marker-tax-read\n")
    session = cli("fork", case.id, "--json").json["id"]
    with rig.agent() as agent:
        agent.load(session, case.cwd)
        agent.prompt(session, "Higher", [edit("tax.py", "0.10", "0.12")], OK)

    report = cli("rewind", session, "--before", 1, "--yes", "--json").json

    assert tax.read_text() == "RATE = 0.08  # marker-tax-read\n"
    assert [warning[:14] for warning in report["warnings"]] == ["Ran 2 commands"]
    with rig.agent() as agent:
        agent.load(session, case.cwd)
        agent.prompt(session, "Go on", OK)
    assert "marker-cart-read" in sent(rig)
    assert "SUMMARY" not in sent(rig)


def test_in_a_worktree_the_old_paths_lead_there(foreign, rig, cli):
    case = foreign("claude-compacted")
    world = World(rig, case.cwd, cli)
    original = world.commit_project({"tax.py": "RATE = 0.10  # marker-tax-read\n"})
    made = world.fork(case.id, 1, "--worktree")
    with rig.agent() as agent:
        agent.load(made["id"], made["cwd"])
        agent.prompt(made["id"], "Lower", [edit(str(case.cwd / "tax.py"), "0.08", "0.05")], OK)
    assert Path(made["cwd"], "tax.py").read_text() == "RATE = 0.05  # marker-tax-read\n"
    assert world.files() == original


def test_a_long_history_needs_no_compaction(rig, cli, home, workspace):
    rig.model.context_window = 60_000
    with rig.agent() as agent:  # grok notes the window in its home
        agent.new_session(workspace)
    transcript = Transcript(home, workspace)
    for number in range(60):
        transcript.turn(f"Step {number}", reply="word " * 600, output="line\n" * 2000)
    session = cli("fork", transcript.save(), "--json").json["id"]

    with rig.agent() as agent:
        agent.load(session, workspace)
        agent.prompt(session, "Go on", OK)

    assert rig.model.bills[-1]["input_tokens"] < 50_000
    assert "Step 59" in sent(rig)
    assert rig.model.summary not in sent(rig)


@pytest.mark.parametrize("name", FOREIGN_NAMES)
def test_groks_screen_shows_it(name, foreign, rig, cli):
    case = foreign(name)
    session = cli("fork", case.id, "--json").json["id"]
    said = [*case.facts["prompts"], *case.facts["replies"], *case.facts.get("interjections", [])]
    # A long prompt is folded, and bold text loses its stars.
    shown = [text.splitlines()[0].replace("**", "") for text in said] + _CALLS_SHOWN.get(name, [])
    wanted = {_ESCAPES.sub("", text) for text in shown}
    output = b""
    with _screen_of(rig, session, case.cwd) as terminal:
        deadline = time.monotonic() + 60
        while wanted and time.monotonic() < deadline:
            if select.select([terminal], [], [], 1)[0]:
                output += os.read(terminal, 1 << 16)
            drawn = _ESCAPES.sub("", output.decode(errors="replace"))
            wanted = {text for text in wanted if text not in drawn}
    assert not wanted
    for text in [
        "no longer available",
        "no matches",
        *case.facts["injected"],
        *case.facts["abandoned"],
    ]:
        assert _ESCAPES.sub("", text) not in drawn


@contextlib.contextmanager
def _screen_of(rig, session, cwd):
    terminal, other_end = pty.openpty()
    termios.tcsetwinsize(terminal, (250, 120))
    ends = dict.fromkeys(("stdin", "stdout", "stderr"), other_end)
    command = [rig.binary, "--no-leader", "--resume", session]
    grok = subprocess.Popen(command, env=rig.env, cwd=cwd, start_new_session=True, **ends)
    try:
        yield terminal
    finally:
        grok.kill()
        grok.wait()
        os.close(terminal)
        os.close(other_end)
