"""The actor, repair, pruning and snapshots."""

import json

import pytest

from grokview.store import (
    AssistantItem,
    BackendToolCallItem,
    Call,
    ChatState,
    ReasoningItem,
    Snapshot,
    SystemItem,
    ToolResultItem,
    UsageError,
    UserItem,
)
from grokview.store.sources.grok.chat.items import Item
from grokview.store.sources.grok.chat.pruning import PLACEHOLDER, Pruning, load_pruning
from grokview.store.sources.grok.chat.tokens import estimate


def user(text, **fields):
    return UserItem(content=[{"type": "text", "text": text}], **fields)


def calling(*ids):
    return AssistantItem(tool_calls=[Call(id=name, name="read_file") for name in ids])


def result(call_id, text="ok"):
    return ToolResultItem(tool_call_id=call_id, content=text)


def results(items):
    return [item.content for item in items if item.type == "tool_result"]


def turns(count, text="ok", injected=0):
    items = [SystemItem(content="System"), user("<user_info></user_info>")]
    for number in range(count):
        items += [
            user(f"p{number}", prompt_index=number),
            calling(f"c{number}"),
            result(f"c{number}", text),
        ]
        items += [user("note", synthetic_reason="system_reminder")] * injected
    return items


async def pushed(items, **options):
    chat = ChatState(**options)
    for item in items:
        chat.push(item)
    return chat


CANCELLED = "Tool execution was cancelled by the user (tool `read_file` was not executed)."


async def test_reads_never_repair_and_each_boundary_does():
    broken = [calling("a", "b"), result("a", "first"), result("a", "second")]
    async with await pushed(broken) as chat:
        assert await chat.items() == broken
        assert (await chat.snapshot()).conversation == broken
        assert results(await chat.build_request()) == ["second", CANCELLED]
    async with await pushed([*broken, user("Next")]) as chat:
        assert results(await chat.items()) == ["second", CANCELLED]
    async with ChatState(broken) as chat:
        assert results(await chat.items()) == ["second", CANCELLED]
    async with await pushed(broken) as chat:
        chat.halt("timeout")
        assert "halted by the harness (timeout)" in results(await chat.items())[1]


async def test_a_result_outside_its_run_neither_counts_nor_goes():
    async with ChatState([calling("a"), ReasoningItem(), result("a", "stray")]) as chat:
        assert results(await chat.items()) == [CANCELLED, "stray"]


@pytest.mark.parametrize(("count", "cleared"), [(12, 0), (13, 1), (16, 4)])
async def test_retained_pruning(count, cleared):
    async with await pushed(turns(count)) as chat:
        assert results(await chat.items()) == [PLACEHOLDER] * cleared + ["ok"] * (count - cleared)


async def test_injected_items_do_not_age_results():
    async with await pushed(turns(12, injected=3)) as chat:
        assert PLACEHOLDER not in results(await chat.items())


async def test_the_request_copy_is_trimmed_past_half_the_context():
    text = "界" * 1500 + "x" * 1001 + "é" * 1500
    trimmed = "界" * 1500 + "\n\n[…trimmed…]\n\n" + "é" * 1500
    async with await pushed(turns(6, text), context_window=100_000) as chat:
        assert results(await chat.build_request()) == [text] * 6
        chat.report_tokens(50_001)
        assert results(await chat.build_request()) == [trimmed] * 2 + [text] * 4
        assert results(await chat.items()) == [text] * 6


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_pruning_follows_groks_config(encoding, home):
    text = "[compaction.pruning]\r\nhard_clear_age_turns = 2\r\nenabled = 'yes'\r\n"
    (home / "config.toml").write_bytes(text.encode(encoding))
    rules, warnings = load_pruning(home)
    assert rules == Pruning(hard_clear_age_turns=2)
    assert warnings == ["config.toml: enabled cannot be 'yes', so its default applies."]


async def test_a_snapshot_round_trips_with_fields_that_we_do_not_know():
    items = [
        *turns(2),
        BackendToolCallItem(kind={"tool_type": "x_search"}),
        ReasoningItem(id="r", novel=None),
    ]
    async with await pushed(items) as chat, ChatState() as other:
        snapshot = await chat.snapshot()
        other.restore(Snapshot.model_validate_json(snapshot.model_dump_json()))
        assert await other.snapshot() == snapshot
        assert await other.items() == items
    assert (snapshot.prompt_index, snapshot.prompt_texts) == (2, ["p0", "p1"])


def test_an_older_snapshot_loads_and_credentials_are_dropped():
    old = {
        "conversation": [{"type": "system", "content": "x"}],
        "credentials": {"api_key": "secret"},
    }
    snapshot = Snapshot.model_validate_json(json.dumps(old))
    assert snapshot.prompt_index == 0
    assert "secret" not in snapshot.model_dump_json()


async def test_truncation_counts_prompts_and_not_injected_items():
    async with await pushed(turns(3, injected=1)) as chat:
        chat.truncate(5)
        chat.truncate(1)
        snapshot = await chat.snapshot()
    assert snapshot.conversation == turns(1, injected=1)
    assert (snapshot.prompt_index, snapshot.prompt_texts) == (1, ["p0"])
    with pytest.raises(UsageError, match="closed"):
        chat.push(user("Late"))


@pytest.mark.parametrize(
    ("data", "tokens"),
    [
        ({"type": "system", "content": "界" * 4}, 3),
        (
            {
                "type": "user",
                "content": [{"type": "text", "text": "abcd"}, {"type": "image", "url": "u"}],
            },
            766,
        ),
        (
            {
                "type": "assistant",
                "content": "ab",
                "tool_calls": [{"name": "free", "arguments": "{}"}],
            },
            1,
        ),
        ({"type": "reasoning", "summary": [{"text": "abcd"}], "encrypted_content": "abcd"}, 2),
        (
            {
                "type": "backend_tool_call",
                "kind": {"tool_type": "web_search", "action": {"query": "abc"}},
            },
            8,
        ),
    ],
)
def test_token_estimates(data, tokens):
    assert estimate(Item(data)) == tokens
