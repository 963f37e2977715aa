"""The rollouts that Codex itself wrote."""

import json
import random

import pytest

from grokview.store import Store
from grokview.store.model.progress import finish
from tests.foreign_cases import CODEX_NAMES
from tests.store.sources.codex.rollout import calls, of_kind, read, session_of, source, typed


def picture(conversation):
    entries = [
        (one.key, one.prompt_index, one.synthetic_reason, one.abandoned, one.full_text())
        for one in conversation.everything()
    ]
    return entries, conversation.usage(), conversation.context_tokens


@pytest.mark.parametrize("name", CODEX_NAMES)
def test_a_case_reads_as_it_happened(foreign, name):
    case = foreign(name)
    facts = case.facts
    conversation = read(case.files[-1])
    assert typed(conversation) == facts["prompts"]
    assert conversation.prompt_count == len(facts["prompts"])
    assert typed(conversation, abandoned=True) == facts["abandoned"]
    replies = [one.text for one in of_kind(conversation, "assistant") if not one.abandoned]
    assert [reply for reply in replies if reply in facts["replies"]] == facts["replies"]
    assert not [text for text in facts["injected"] if text in "".join(replies)]
    outputs = "".join(call.output for call in calls(conversation) if not call.is_told_by_diffs)
    assert [text for text in facts["outputs"] if text not in outputs] == []
    users = of_kind(conversation, "user")
    for key, reason in (("interjections", "interjection"), ("shell_commands", "direct_bash")):
        assert [one.text for one in users if one.synthetic_reason == reason] == facts.get(key, [])
    assert conversation.warnings() == []


@pytest.mark.parametrize("name", ["codex-everyday", "codex-direct", "codex-old"])
def test_every_release_and_mode_shows_the_same_work(foreign, name):
    conversation = read(foreign(name).files[0])
    found = {call.title: call for call in calls(conversation)}
    assert len(found) == len(calls(conversation))
    assert found["Execute `sh check.sh`"].exit_code == 3
    assert found["Execute `sleep 40`"].status == "failed"
    assert found["Execute `echo bang-$((6*7))`"].by_user
    assert (found["Patch `tax.py`"].status, found["Patch `tax.py`"].diffs) == ("failed", [])
    [patch] = [call for call in found.values() if call.diffs]
    assert sorted((diff.creates, diff.deletes) for diff in patch.diffs) == [
        (False, False),
        (False, True),
        (True, False),
    ]
    assert [one.text for one in of_kind(conversation, "todo")] == [
        "[>] Fix the total\n[ ] Run the check"
    ]
    assert len(conversation.prompts()[1].entries()[0].pictures) == 1
    assert [turn.prompt_index for turn in conversation.prompts() if turn.was_interrupted] == [3]
    assert conversation.prompts()[0].last_command_failed
    stopped = conversation.prompts()[3]
    assert max(entry.position for entry in stopped.entries()) <= stopped.end.position


@pytest.mark.parametrize("name", CODEX_NAMES)
def test_each_response_is_charged_once(foreign, name):
    case = foreign(name)
    paths = sorted(case.root.glob("sessions/*/*/*/*"))
    lines = [json.loads(line) for path in paths for line in path.read_text().splitlines()]
    records = [line["payload"] for line in lines if line["type"] == "token_usage_record"]
    spent = sum(record["usage"]["input_tokens"] for record in records) or 24_500  # the old total
    total = Store().spending().report("session").total
    assert (total.input_tokens, total.cost_ticks) == (spent, None)


def test_a_subagent_has_a_row_and_opens_without_its_parents_lines(foreign):
    case = foreign("codex-subagent")
    expected = case.facts["subagent"]
    [row] = of_kind(read(case.files[0]), "subagent")
    assert (row.label, row.subagent.status, row.text) == (
        "tax_rate",
        "completed",
        expected["reply"],
    )
    child = source().relative(case.session, row.subagent.session_id)
    conversation = read(child.path, kind=child.kind)
    assert typed(conversation) == [expected["prompt"]]
    assert [one.text for one in of_kind(conversation, "assistant")] == [expected["reply"]]


@pytest.mark.parametrize("name", ["codex-everyday", "codex-old", "codex-subagent"])
def test_following_ends_where_one_reading_does(foreign, name):
    [path] = foreign(name).files
    data = path.read_bytes()
    expected = picture(read(path))
    conversation = source().open(session_of(path))
    for end in sorted(random.Random(0).sample(range(len(data)), 30)):
        path.write_bytes(data[:end])
        finish(conversation.refresh())
        prompts = typed(conversation)
        assert not [text for text in prompts if text.startswith(("# AGENTS", "<env"))]
    path.write_bytes(data)
    finish(conversation.refresh())
    assert picture(conversation) == expected


@pytest.mark.parametrize("name", ["codex-direct", "codex-old"])
def test_a_damaged_line_costs_at_most_one_prompt_or_reply(foreign, name):
    case = foreign(name)
    [path] = case.files
    lines = path.read_bytes().splitlines(keepends=True)
    for number in random.Random(1).sample(range(len(lines)), 12):
        path.write_bytes(b"".join([*lines[:number], b'{"type": \n', *lines[number + 1 :]]))
        conversation = read(path)
        said = {entry.text for entry in conversation.everything()}
        assert len({*case.facts["prompts"], *case.facts["replies"]} - said) <= 1
        assert len(conversation.warnings()) == 1
