"""Which turns are live, and what damage costs."""

import pytest

from grokview.store.model.progress import finish
from tests.store.sources.claude.transcripts import typed


def branches(log):
    entries = log.entries()
    return typed(entries), typed(entries, abandoned=True)


def test_several_rewinds_and_one_to_the_first_prompt(log):
    log.turn("a")
    second = log.turn("b", after=None)
    log.turn("c")
    log.turn("d", after=second)
    log.turn("e", after=second)
    assert branches(log) == (["b", "e"], ["a", "c", "d"])
    assert [turn.prompt_index for turn in log.read().prompts()] == [0, 1]


def test_a_rewind_across_a_compaction_abandons_it(log):
    first = log.turn("a")
    log.compact()
    log.turn("b")
    log.turn("c", after=first)
    assert branches(log) == (["a", "c"], ["b"])
    assert [entry.abandoned for entry in log.entries("compaction")] == [True]


def test_a_summary_of_some_turns_abandons_none_until_a_rewind_goes_back_to_it(log):
    first = log.turn("a")
    log.turn("kept")
    summary = log.compact(before=first, messagesSummarized=3)
    log.turn("b")
    assert branches(log) == (["a", "kept", "b"], [])
    log.turn("c", after=summary)
    assert branches(log) == (["a", "c"], ["kept", "b"])


def test_a_rewind_into_the_middle_of_a_turn_abandons_its_rest(log):
    log.user("a")
    middle = log.reply("kept")
    log.reply("dropped")
    conversation = log.read()
    list(conversation.everything())
    log.turn("b", after=middle)
    finish(conversation.refresh())
    replies = [entry for entry in conversation.everything() if entry.kind == "assistant"]
    assert [(entry.text, entry.abandoned) for entry in replies] == [
        ("kept", False),
        ("dropped", True),
        ("Re: b", False),
    ]
    assert conversation.usage().output_tokens == 15


def test_calls_made_together_keep_their_results_when_the_first_ends_last(log):
    log.user("a")
    slow = log.call("Bash", {"command": "slow"}, "1", response="both")
    log.call("Bash", {"command": "fast"}, "2", response="both")
    log.result("fast out", "2")
    log.result("slow out", "1", after=slow)
    log.turn("b")
    assert [call.output for call in log.calls()] == ["slow out", "fast out"]
    assert log.read().branches == []


def test_nodes_that_say_nothing_are_only_links(log):
    first = log.turn("a")
    log.node("progress", after=None)
    log.node("something-new")
    log.user("A subagent's task", after=None, isSidechain=True)
    log.reply("A subagent's reply", isSidechain=True)
    log.turn("b", after="n5")
    log.node("progress", after=first)
    assert [entry.text for entry in log.entries()] == ["a", "Re: a", "b", "Re: b"]
    assert branches(log) == (["a", "b"], [])


def test_a_node_that_is_written_again_shows_once(log):
    log.turn("a")
    log.append(log.path.read_text())
    log.turn("b")
    assert branches(log) == (["a", "b"], [])


@pytest.mark.parametrize("lost", range(12))
def test_a_damaged_record_costs_only_itself(log, lost):
    first = log.turn("a")
    log.turn("b")
    log.turn("c", after=first)
    log.turn("d")
    whole = {entry.text: entry.abandoned for entry in log.entries() if not entry.branch}
    lines = log.path.read_text().splitlines(keepends=True)
    left = {text: abandoned for text, abandoned in whole.items() if f'"{text}"' not in lines[lost]}
    lines[lost] = lines[lost][:45] + "\n"
    log.path.write_text("".join(lines))
    assert {entry.text: entry.abandoned for entry in log.entries() if not entry.branch} == left
    assert len(log.read().warnings()) == 1


def test_a_record_on_the_line_of_a_half_written_one_is_read(log):
    log.turn("a")
    log.append('{"parentUuid":"n3","type":"assistant","mess')
    assert "half-written" in log.read().warnings()[0]
    log.turn("b")
    assert branches(log) == (["a", "b"], [])


def test_the_tail_is_shown_first(log):
    first = log.turn("a")
    log.turn("x" * 200_000)
    log.turn("b")
    log.turn("c", after=first)
    conversation = log.source().open_tail(log.session, brief=True)
    assert conversation.is_provisional
    assert [turn.preview for turn in conversation.prompts()] == ["c"]
    finish(conversation.refresh())
    assert [turn.preview for turn in conversation.prompts()] == ["a", "c"]
