"""Sessions that only our engine wrote, and our rules against grok's."""

import asyncio
import json
import random
import subprocess
import sys
import time

import pytest

from grokview.store import ChatState, UserItem
from grokview.store.sources.grok.chat.items import Item
from grokview.store.sources.grok.log.index import LogIndex
from grokview.store.sources.grok.session_usage import session_usage
from grokview.store.sources.grok.writer.models import to_item, to_model
from tests.cases import outline
from tests.interop.steps import resumed, wait_until
from tests.rig.model import call, remote_session, say
from tests.support import edit, fake_program, read_jsonl, write_jsonl


async def write_session(store, workspace):
    async with store.record(workspace, title="Only ours") as recording:
        for number in range(4):
            recording.prompt(f"p{number}")
            edit(recording, "notes", f"text {number}\n")
            recording.respond(f"Reply {number}", thought="Hm")
            recording.end_turn(input_tokens=100, output_tokens=10, cost=0.25)
            if number == 1:
                recording.compact("Two turns of notes")
    return recording.session


def test_grok_lists_resumes_continues_and_rewinds_our_session(rig, store, workspace):
    session = asyncio.run(write_session(store, workspace))
    assert "Only ours" in rig.run("sessions", "list", cwd=workspace).stdout
    assert "Reply 0" in rig.run("export", session.id, cwd=workspace).stdout
    assert (
        json.loads(rig.run("usage", session.id, cwd=workspace).stdout)["session"]["costUsdTicks"]
        == 10**10
    )
    count, sent = resumed(rig, session.id, workspace)
    assert (count, sent[3], sent[-1]) == (
        4,
        "user: summary: Two turns of notes",
        "assistant: Reply 3",
    )
    with rig.agent() as agent:
        agent.load(session.id, workspace)
        for before, summarised in ((3, True), (1, False)):
            assert agent.rewind(session.id, before, force=True)["success"]
            assert (workspace / "notes").read_text() == f"text {before - 1}\n"
            agent.prompt(session.id, "Again", [say("ok")])
            sent = outline(rig.model.last_input())
            assert ("user: summary: Two turns of notes" in sent, sent[-2]) == (
                summarised,
                f"assistant: Reply {before - 1}",
            )
    assert store.read(session).prompt_count == 2


def untidy_history(chance, prompts):
    items = []
    for number in range(prompts):
        items.append(
            {
                "type": "user",
                "content": [{"type": "text", "text": f"p{number}"}],
                "prompt_index": number,
            }
        )
        ids = [f"call_{number}_{n}" for n in range(chance.randrange(1, 4))]
        calls = [{"id": name, "name": "read_file", "arguments": "{}"} for name in ids]
        items.append({"type": "assistant", "content": "", "tool_calls": calls})
        for name in chance.choices(ids, k=chance.randrange(5)):
            items.append(
                {"type": "tool_result", "tool_call_id": name, "content": f"text {chance.random()}"}
            )
        if chance.random() < 0.3:
            items.append(
                {
                    "type": "user",
                    "content": [{"type": "text", "text": "note"}],
                    "synthetic_reason": "auto_recovery",
                }
            )
    return items


@pytest.mark.parametrize(("seed", "prompts"), [(0, 5), (1, 13), (2, 20), (3, 30)])
async def test_repair_and_retained_pruning_give_what_grok_gives(
    seed, prompts, rig, store, workspace
):
    async with store.record(workspace) as recording:
        for number in range(prompts):
            recording.prompt(f"p{number}")
            recording.end_turn()
    chat = recording.session.directory / "chat_history.jsonl"
    history = read_jsonl(chat)[:2] + untidy_history(random.Random(seed), prompts)
    write_jsonl(chat, history)
    resumed(rig, recording.session.id, workspace)
    groks = read_jsonl(chat)
    pushed = groks[
        max(at for at, item in enumerate(groks) if item.get("prompt_index") == prompts - 1) :
    ]
    async with ChatState(to_model(Item(item)) for item in history) as ours:
        for item in pushed[1:]:
            if item["type"] == "user" and item["content"][0]["text"] != "note":
                ours.push(UserItem(**item))
        results = [to_item(item).data for item in await ours.items() if item.type == "tool_result"]
    assert results == [item for item in groks if item["type"] == "tool_result"]


@pytest.mark.parametrize("window", [2_000_000, 44_000])
def test_the_models_view_is_what_grok_sends_next(window, rig, cli, workspace):
    rig.model.context_window = window
    (workspace / "data").write_text("".join(f"row {n} {'x' * 40}\n" for n in range(130)))
    with rig.agent() as agent:
        session = agent.new_session(workspace)
        for number in range(14):
            agent.prompt(
                session, f"p{number}", [call("read_file", target_file="data")], [say("ok")]
            )
    view = cli("show", session, "--model-view", "--json").json
    resumed(rig, session, workspace)
    sent = [
        item["output"]
        for item in rig.model.last_input()
        if item.get("type") == "function_call_output"
    ]
    assert [item["text"] for item in view["items"] if item["kind"] == "tool"] == sent
    assert ("trimmed" in {item["state"] for item in view["items"]}) == (window < 100_000)


ENDLESS_WRITER = """
import asyncio, itertools
from grokview.store import Store
from tests.support import edit

async def main():
    recording = Store().record(%r)
    print(recording.session.id, flush=True)
    for number in itertools.count():
        recording.prompt(f"p{number}")
        edit(recording, "notes", str(number) * 2000)
        recording.respond("Done.")
        recording.end_turn(input_tokens=1)
        if number %% 3 == 2:
            recording.compact("A summary")
        await recording.flush()

asyncio.run(main())
"""


@pytest.mark.parametrize("seed", range(8))
def test_a_killed_writer_leaves_a_session_that_both_open(seed, rig, store, workspace, request):
    command = [sys.executable, "-c", ENDLESS_WRITER % str(workspace)]
    with subprocess.Popen(command, cwd=request.config.rootpath, stdout=subprocess.PIPE) as writer:
        session_id = writer.stdout.readline().decode().strip()
        time.sleep(random.Random(seed).random() * 0.4)
        writer.kill()
    count = store.read(store.find(session_id)).prompt_count
    assert resumed(rig, session_id, workspace)[0] == count
    assert store.read(store.find(session_id)).prompt_count == count + 1


def test_totals_agree_with_grok_usage_even_with_a_background_subagent(rig, workspace):
    spawn = call("spawn_subagent", prompt="Look", description="Look", background=True)
    with rig.agent() as agent:
        session = agent.new_session(workspace)
        agent.prompt(session, "Delegate", [spawn], [say("ok")])
        directory = rig.session_dir(session)
        wait_until(lambda: b"subagent_finished" in (directory / "updates.jsonl").read_bytes())
        agent.prompt(session, "Go on")
    groks = json.loads(rig.run("usage", session, cwd=workspace).stdout)["session"]
    ours = session_usage(directory, LogIndex.of(directory).outline)
    assert (ours.input_tokens, ours.output_tokens) == (groks["inputTokens"], groks["outputTokens"])
    assert ours.cost == groks["costUsdTicks"] / 10**10


def test_remote_search_through_grok(rig, cli, case, home, monkeypatch):
    recorded, far = case("everyday"), "01a2abe3-0000-7000-8000-000000000001"
    rig.model.remote_sessions = [
        remote_session(recorded.id, "Known", "cart"),
        remote_session(far, "Far", "a\ncart"),
    ]
    fake_program(home / "bin", "grok", f'exec {rig.binary} "$@"')
    for name, value in rig.env.items():
        if name != "PATH":
            monkeypatch.setenv(name, value)
    hits = cli("search", "cart", "--remote", "--json").json
    assert [(hit["id"], hit["snippet"]) for hit in hits if hit["remote"]] == [(far, "a cart")]
    assert hits[-1]["remote"]
