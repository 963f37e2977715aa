import asyncio
import errno
import json
import os
import uuid

import pytest

from grokview.store import Call, RefusedError, StoreError, UsageError
from grokview.store.sources.grok.chat.pruning import PLACEHOLDER
from tests.support import append, edit, read_jsonl


async def test_the_chat_is_pruned_and_the_log_is_whole(store, workspace):
    store.home.mkdir()
    (store.home / "config.toml").write_text("[compaction.pruning]\nhard_clear_age_turns = 1\n")
    async with store.record(workspace, title="Recorded") as recording:
        for number in range(4):
            assert recording.prompt(f"p{number}") == number
            call = Call.of("read_file", target_file="a")
            recording.respond(thought="Hm", calls=[call])
            recording.tool_result(call, f"text {number}")
            recording.stream("Do")
            recording.respond("ne.")
            recording.end_turn(input_tokens=10, cost=0.5)
    directory = recording.session.directory
    chat = read_jsonl(directory / "chat_history.jsonl")
    assert [i["content"] for i in chat if i["type"] == "tool_result"] == [
        PLACEHOLDER,
        "text 1",
        "text 2",
        "text 3",
    ]
    entries = store.read(store.find("Recorded")).entries
    assert [e.tool.output for e in entries if e.tool] == [f"text {n}" for n in range(4)]
    assert [e.text for e in entries if e.kind == "assistant"] == ["Done."] * 4
    summary = json.loads((directory / "summary.json").read_text())
    assert (summary["num_messages"], summary["num_chat_messages"]) == (
        len(read_jsonl(directory / "updates.jsonl")),
        len(chat),
    )
    assert (
        json.loads((directory / "usage.json").read_text())["session"]["costUsdTicks"] == 2 * 10**10
    )
    assert uuid.UUID(recording.session.id).version == 7


async def test_a_compaction_writes_its_checkpoint_segment_and_index(store, workspace):
    chosen = str(uuid.uuid4())
    async with store.record(workspace, session_id=chosen) as recording:
        for name in ("First", "Second"):
            recording.prompt(name)
            recording.respond("Done.")
            recording.end_turn()
            recording.compact(f"{name} summary")
    directory = recording.session.directory
    assert directory.name == chosen
    assert len(list(directory.glob("compaction_checkpoints/*.json"))) == 2
    assert "Second summary" in (directory / "compaction/segment_001.md").read_text()
    assert (directory / "compaction/INDEX.md").read_text().count("| segment_") == 2
    boundaries = [e.text for e in store.read(recording.session).entries if e.kind == "compaction"]
    assert boundaries == ["First summary", "Second summary"]


async def test_a_failed_write_surfaces_at_flush_and_is_not_lost(store, workspace, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    async with store.record(workspace) as recording:
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", full)
            recording.prompt("First")
            recording.respond("Done.")
            with pytest.raises(StoreError, match="No space left"):
                await recording.flush()
    assert [e.text for e in store.read(recording.session).entries][2:] == [
        "First",
        "Done.",
        "The turn was cancelled.",
    ]


async def test_a_writer_quarantines_a_damaged_history_once(case, store):
    recorded = case("stop-hook")
    append(recorded.chat, b"{torn\n")
    original = recorded.chat.read_bytes()
    for damage in (b"", b"{torn again\n"):
        append(recorded.chat, damage)
        async with store.continue_recording(recorded.session) as recording:
            recording.prompt("Go on")
    assert recorded.chat.with_suffix(".jsonl.corrupt").read_bytes() == original
    assert [item.get("prompt_index") for item in read_jsonl(recorded.chat)[-2:]] == [2, 3]


async def test_a_recording_holds_its_session(store, workspace):
    async with store.record(workspace) as recording:
        recording.prompt("First")
        edit(recording, "a", "text")
        recording.end_turn()
        await recording.flush()
        with pytest.raises(RefusedError):
            store.rewind(store.plan_rewind(recording.session, 0))
        with pytest.raises(RefusedError):
            store.continue_recording(recording.session)
        with pytest.raises(UsageError, match="No turn is open"):
            recording.respond("Too late")


def test_nothing_is_lost_when_the_event_loop_cancels_every_task(store, workspace):
    async def agent():
        async with store.record(workspace) as recording:
            recording.prompt("First")
            recording.stream("Half a rep")
            await asyncio.Event().wait()

    async def main():
        task = asyncio.create_task(agent())
        await asyncio.sleep(0)
        return task

    assert asyncio.run(main()).cancelled()
    entries = store.read(store.sessions()[0]).entries
    assert [entry.text for entry in entries[2:]] == [
        "First",
        "Half a rep",
        "The turn was cancelled.",
    ]


def test_recording_needs_an_event_loop(store, workspace):
    with pytest.raises(UsageError, match="event loop"):
        store.record(workspace)
    assert store.sessions() == []
