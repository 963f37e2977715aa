"""What Claude Code itself wrote, against what was typed and answered."""

import pytest

from grokview.store.model.progress import finish
from tests.foreign_cases import CLAUDE_NAMES
from tests.store.sources.claude.transcripts import typed


def entries_of(store, session):
    return list(store.conversation(session).everything())


def said_by(entries, reason):
    return [entry.text for entry in entries if entry.synthetic_reason == reason]


@pytest.mark.parametrize("name", CLAUDE_NAMES)
def test_the_timeline_has_what_was_said(name, foreign, store):
    case = foreign(name)
    facts = case.facts
    conversation = store.conversation(case.session)
    entries = list(conversation.everything())
    live = [entry for entry in entries if not entry.abandoned]
    assert typed(entries) == facts["prompts"]
    assert typed(entries, abandoned=True) == facts["abandoned"]
    replies = [entry.text for entry in live if entry.kind == "assistant"]
    assert [reply for reply in replies if reply in facts["replies"]] == facts["replies"]
    outputs = "\n".join(entry.full_text() for entry in live if entry.tool)
    assert [output for output in facts["outputs"] if output not in outputs] == []
    assert [text for text in facts["injected"] if text in outputs + "".join(replies)] == []
    assert said_by(live, "interjection") == facts.get("interjections", [])
    assert said_by(live, "direct_bash") == facts.get("shell_commands", [])
    assert not any(entry.tool.unanswered for entry in entries if entry.tool)
    assert conversation.warnings() == []


@pytest.mark.parametrize("name", ["claude-old", "claude-subagent"])
def test_a_subagent_has_its_report_and_opens(name, foreign, store):
    case = foreign(name)
    facts = case.facts["subagent"]
    (row,) = [entry for entry in entries_of(store, case.session) if entry.subagent]
    assert (row.text, row.subagent.status) == (facts["reply"], "completed")
    entries = entries_of(store, store.relative(case.session, row.subagent.session_id))
    assert typed(entries) == [facts["prompt"]]
    assert entries[-1].text == facts["reply"]


def test_calls_have_their_outcomes(foreign, store):
    case = foreign("claude-everyday")
    entries = entries_of(store, case.session)
    calls = {entry.tool.heading: entry.tool for entry in entries if entry.tool}
    assert calls["Execute `sh check.sh`"].exit_code == 3
    assert "".join(calls["Execute `seq 1 9000`"].output_parts()).split()[-1] == "9000"
    assert not calls["Execute `python3 -c 'import time; time.sleep(90)'`"].was_refused
    (diff,) = calls["Edit `cart.py`"].diffs
    assert (diff.placements[0].line, "i.qty" in diff.new) == (2, True)
    todos = [entry.text for entry in entries if entry.kind == "todo"]
    assert todos[-1] == "[x] Fix the total\n[ ] Run the check"
    ends = [entry.label for entry in entries if entry.kind == "interruption"]
    assert ends == ["interrupted", "error"]


def test_tokens_count_once_and_the_recorded_cost_is_used(foreign, store):
    usage = store.conversation(foreign("claude-everyday").session).usage()
    assert (usage.output_tokens, usage.cost_is_partial) == (950, False)
    assert usage.cost == pytest.approx(0.05876)


def test_an_old_release_records_no_cost(foreign, store):
    usage = store.conversation(foreign("claude-old").session).usage()
    assert (usage.output_tokens > 0, usage.cost) == (True, None)


def test_forks_pay_only_for_their_own_turns(foreign, cli):
    foreign("claude-forked")
    rows = cli("usage", "--by", "session", "--json").json["rows"]
    spent = {row["key"][:4]: (row["output_tokens"], row["cost"], row["turns"]) for row in rows}
    assert spent == {
        "da40": (100, 0.008304, 1),
        "b546": (50, 0.002828, 1),  # its running total began with its parent's
        "6ab3": (50, 0.002808, 1),
    }


def test_a_parents_total_includes_its_subagent(foreign, cli):
    foreign("claude-subagent")
    total = cli("usage", "--json").json["total"]
    assert (total["cost"], total["cost_is_partial"]) == (0.031328, False)
    assert total["output_tokens"] == 500


@pytest.mark.parametrize("name", ["claude-compacted", "claude-rewound"])
def test_following_ends_as_one_reading_does(name, foreign, store):
    def looks(conversation):
        return [
            (entry.key, entry.prompt_index, entry.abandoned, entry.full_text())
            for entry in conversation.everything()
        ]

    case = foreign(name)
    (path,) = case.files
    whole = store.conversation(case.session)
    expected = (looks(whole), whole.usage(), [])
    data = path.read_bytes()
    path.write_bytes(b"")
    for start in range(0, len(data), 3001):
        finish(whole.refresh())
        looks(whole)
        with path.open("ab") as file:
            file.write(data[start : start + 3001])
    finish(whole.refresh())
    assert (looks(whole), whole.usage(), whole.warnings()) == expected
