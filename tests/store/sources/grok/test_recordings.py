"""Every recorded case, against what grok itself said and sent."""

import json

import pytest

from grokview.store.sources.grok.chat.items import user_item
from grokview.store.sources.grok.chat.pruning import Pruning, prune_retained
from grokview.store.sources.grok.chat.reading import load_chat
from tests.cases import NAMES, as_request, outline, recoverable, trials, with_own_plan
from tests.support import read_jsonl, tree

# Where grok loses something, and what grokview finds there instead. None is a clean file.
BETTER_THAN_GROK = {
    **{
        ("conflicts", n): {"between.py": "edited_between_prompts", "latin1.txt": "lossy_snapshot"}
        for n in (0, 1)
    },
    **{("crashed", n): {"log.txt": None} for n in (0, 1)},
    **{("delegated", n): {"by_subagent.py": None, "new.py": None} for n in (0, 1)},
}


@pytest.mark.parametrize("name", NAMES)
def test_prompts_and_conflicts_agree_with_grok(name, case, cli):
    recorded = case(name)
    shown = cli("show", recorded.id, "--json").json
    assert shown["prompt_count"] == len(recorded.facts["grok_says"])
    assert shown["warnings"] == []
    for said in recorded.facts["grok_says"]:
        before = said["prompt_index"]
        expected = dict.fromkeys(said["clean_files"])
        expected |= {conflict["path"]: conflict["conflict_type"] for conflict in said["conflicts"]}
        plan = cli("rewind", recorded.id, "--before", before, "--json").json
        found = {file["path"]: file["reason"] for file in plan["files"]}
        assert found == expected | BETTER_THAN_GROK.get((name, before), {})


def sent_next(directory, prompt):
    items = [*load_chat(directory / "chat_history.jsonl")[0], user_item("Next")]
    return outline(as_request(item.data for item in prune_retained(items, prompt + 1, Pruning())))[
        :-1
    ]


@pytest.mark.parametrize(("name", "before"), trials(0))
def test_a_fork_and_a_rewind_give_the_model_what_it_had(name, before, case, cli):
    recorded = case(name)
    expected = recoverable(recorded.facts["model_saw"][str(before)], recorded.directory)
    fork = cli("fork", recorded.id, "--before", before, "--json").json["id"]
    cli("rewind", recorded.id, "--before", before, "--mode", "conversation", "--yes")
    for session in (fork, recorded.id):
        own = with_own_plan(expected, recorded, session)
        assert sent_next(recorded.directory.with_name(session), before) == own
        assert cli("show", session, "--json").json["prompt_count"] == before


@pytest.mark.parametrize("name", ["everyday", "everyday-1.0.5", "stop-hook", "conflicts"])
def test_the_log_alone_gives_back_every_call_result_and_message(name, case, cli):
    recorded = case(name)
    stored = read_jsonl(recorded.chat)
    recorded.chat.write_text("".join(json.dumps(item) + "\n" for item in stored[:2]))
    count = len(recorded.facts["grok_says"])
    fork = cli("fork", recorded.id, "--before", count - 1, "--json").json
    expected = [
        x for x in recorded.facts["model_saw"][str(count - 1)] if not x.startswith("reasoning")
    ]
    assert sent_next(recorded.directory.with_name(fork["id"]), count - 1) == expected
    assert "Only the log still holds" in " ".join(fork["warnings"])


@pytest.mark.parametrize("name", NAMES)
def test_reading_leaves_every_byte_as_it_was(name, case, cli, home):
    recorded = case(name)
    before = tree(home / ".grok", recorded.cwd), sorted((home / ".grok").rglob("*"))
    cli("list", "--all", "--subagents")
    cli("search", "step")
    cli("doctor")
    for arguments in (["show"], ["show", "--model-view"], ["export"], ["rewind", "--before", 0]):
        cli(*arguments, recorded.id)
    assert (tree(home / ".grok", recorded.cwd), sorted((home / ".grok").rglob("*"))) == before


def test_items_that_survive_are_carried_over_whole(case, cli):
    recorded = case("everyday")
    lines = recorded.chat.read_bytes().splitlines(keepends=True)
    lines[5] = lines[5].replace(b'{"type"', b'{"from_the_future": [1.50, null], "type"')
    lines.insert(7, b'{"type":"hologram","depth":3}\n')
    recorded.chat.write_bytes(b"".join(lines))
    cli("rewind", recorded.id, "--before", 1, "--mode", "conversation", "--yes")
    kept = recorded.chat.read_bytes().splitlines(keepends=True)
    assert kept == lines[:15]
