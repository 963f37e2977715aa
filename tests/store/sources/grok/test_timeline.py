import pytest

from grokview.store.model.progress import finish
from grokview.store.model.reasons import FAMILIES
from grokview.store.sources.grok.timeline import conversation as reading
from tests.support import IMAGE, append, read_jsonl, write_jsonl

REASONS = [reason for family in FAMILIES.values() for reason in family if reason != "untagged"]


def typed(entries):
    return [
        e.text for e in entries if e.kind == "user" and not e.synthetic_reason and not e.abandoned
    ]


@pytest.mark.parametrize("name", ["everyday", "everyday-1.0.5"])
def test_an_everyday_session_has_every_kind_of_row(name, case, store):
    entries = store.read(case(name).session).entries
    assert [e.kind for e in entries[:2]] == ["system", "user"]
    assert entries[1].synthetic_reason == "untagged"
    assert typed(entries)[:2] == [
        "Checkout shows a negative total when the coupon is bigger than the cart. Find out why.",
        "Fix it and run the check",
    ]
    assert len(typed(entries)) == 8  # the ninth prompt is a wake-up
    tagged = {e.synthetic_reason: e for e in entries if e.synthetic_reason}
    assert tagged["interjection"].text == "Mention expired coupons too"
    assert tagged["task_completed"].prompt_index == 6
    assert [str(image) for e in entries for image in e.images] == ["image/png, 4.2 KB"]
    calls = {e.tool.heading: e.tool for e in entries if e.tool}
    assert calls["Execute `python3 check.py`"].exit_code == 1
    assert calls["Execute `sleep 30`"].unanswered
    assert calls["Read `shop/coupons.py`"].status == "failed"
    assert "Web search: python decimal rounding half even" in calls
    assert {"todo", "interruption", "subagent", "reasoning"} <= {e.kind for e in entries}
    assert len({e.key for e in entries}) == len(entries)


def test_a_compaction_shows_its_summary_and_all_before_it(case, store):
    entries = store.read(case("compacted").session).entries
    assert typed(entries) == [f"Step {n}: add entry {n} to the log" for n in range(8)]
    summaries = [e.text[:28] for e in entries if e.kind == "compaction"]
    assert summaries == ["Summary written after step 2", "Summary written after step 5"]
    assert entries[2].synthetic_reason == "system_reminder"  # only the first request still has it


def test_abandoned_branches_are_marked_and_numbered(case, store):
    entries = store.read(case("rewound").session).entries
    assert [e.text for e in entries if e.kind == "branch"] == [
        "abandoned branch 0",
        "abandoned branch 1",
    ]
    assert [text[:7] for text in typed(entries)] == [
        "Step 0:",
        "Step 1:",
        "Step 2b",
        "Step 3c",
        "Step 4c",
    ]


def test_a_line_that_overtook_another_is_put_back(case, store):
    entries = [e for e in store.read(case("stop-hook").session).entries if e.prompt_index == 0]
    order = [e.synthetic_reason or e.kind for e in entries]
    assert order == [
        "user",
        "assistant",
        "event",
        "event",
        "stop_hook_feedback",
        "tool",
        "assistant",
    ]


@pytest.mark.parametrize("reason", [*REASONS, "from_a_newer_grok"])
def test_every_reason_is_kept_within_a_turn_and_at_its_start(reason, made, store):
    made.prompt("Typed")
    made.user("Within", synthetic_reason=reason)
    made.reply("Done.")
    made.end()
    made.update("user_message_chunk", content={"text": "Opening"}, _meta={"promptIndex": 1})
    made.user("Opening", synthetic_reason=reason, prompt_index=1)
    users = [
        (e.text, e.synthetic_reason) for e in store.read(made.session).entries if e.kind == "user"
    ]
    assert users[1:] == [("Typed", None), ("Within", reason), ("Opening", reason)]


@pytest.mark.parametrize(
    ("stored", "shown"),
    [("human", None), ("primary", None), ("parent_agent_message", "agent_message")],
)
def test_aliases_of_reasons(stored, shown, made, store):
    made.update("user_message_chunk", content={"text": "Hello"}, _meta={"promptIndex": 0})
    made.user("Hello", synthetic_reason=stored, prompt_index=0)
    assert store.read(made.session).entries[-1].synthetic_reason == shown


@pytest.mark.parametrize(
    "text",
    [
        "<system-reminder>\nBe brief.\n</system-reminder>",
        "<git_status>clean</git_status>",
        "__auto_continue__",
    ],
)
def test_untagged_injected_text_never_looks_typed(text, made, store):
    made.prompt("Typed")
    made.user(text)
    made.reply("Done.")
    entries = store.read(made.session).entries
    assert typed(entries) == ["Typed"]
    assert (entries[-2].text, entries[-2].synthetic_reason) == (text, "untagged")


def test_only_prompts_are_numbered(made, store):
    made.command("ls")
    made.turn("First")
    made.update("user_message_chunk", content={"text": "/compact"}, _meta={"hostTurn": True})
    made.turn(IMAGE)
    made.turn("a", IMAGE, "b", index=1)
    transcript = store.read(made.session)
    assert transcript.prompt_count == 3
    users = [
        (e.text, e.prompt_index, e.synthetic_reason) for e in transcript.entries if e.kind == "user"
    ]
    assert users[1:] == [
        ("! ls", None, "direct_bash"),
        ("First", 0, None),
        ("/compact", 0, None),
        ("", 1, None),
        ("a b", 2, None),
    ]


def test_a_marker_past_the_end_abandons_nothing(made, store):
    made.turn("First")
    made.update("rewind_marker", target_prompt_index=1)
    assert typed(store.read(made.session).entries) == ["First"]


def test_a_result_that_comes_after_the_next_prompt_joins_its_call(made, store):
    made.prompt("First")
    made.update("tool_call", toolCallId="slow", title="wait")
    made.turn("Second")
    made.update(
        "tool_call_update", toolCallId="slow", status="completed", rawOutput={"text": "late"}
    )
    calls = [(e.prompt_index, e.tool.output) for e in store.read(made.session).entries if e.tool]
    assert calls == [(0, "late")]


def refreshed(conversation):
    finish(conversation.refresh())
    return list(conversation.everything())


def test_following_a_half_written_line(made, store):
    made.prompt("First")
    conversation = store.conversation(made.session)
    line = made.line("agent_message_chunk", content={"text": "Hello 世界"})
    for byte in line[:-2]:
        append(made.log, bytes([byte]))
        assert refreshed(conversation)[-1].text == "First"
    append(made.log, line[-2:])
    assert refreshed(conversation)[-1].text == "Hello 世界"
    assert conversation.warnings() == []


def test_following_a_rewritten_history_a_rewind_and_its_undo(case, store):
    recorded = case("everyday")
    conversation = store.conversation(recorded.session)
    whole = typed(refreshed(conversation))
    items = read_jsonl(recorded.chat)
    items[2]["synthetic_reason"] = "goal_setup"
    write_jsonl(recorded.chat, items)
    assert refreshed(conversation)[2].synthetic_reason == "goal_setup"
    store.rewind(store.plan_rewind(recorded.session, 2))
    assert typed(refreshed(conversation)) == whole[:2]
    store.undo(store.plan_undo(recorded.session))
    assert typed(refreshed(conversation)) == whole


@pytest.mark.parametrize("name", ["pruned", "compacted", "rewound"])
def test_a_glimpse_of_the_tail_ends_as_the_whole_does(name, case, store, monkeypatch):
    session = case(name).session
    monkeypatch.setattr(reading, "_TAIL_BYTES", 20_000)
    conversation = store.conversation_tail(session)
    assert conversation.is_provisional
    last = list(conversation.everything())[-1]
    final = refreshed(conversation)[-1]
    assert (last.text, last.prompt_index, last.key) == (final.text, final.prompt_index, final.key)
