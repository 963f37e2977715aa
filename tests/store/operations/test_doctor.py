import json

import pytest

from tests.cases import NAMES
from tests.support import append, held_open, read_jsonl, tree


def problems(cli, *arguments, code=0):
    return [
        (f["problem"], f["repaired"]) for f in cli("doctor", *arguments, "--json", code=code).json
    ]


def test_what_grok_wrote_without_crashing_has_no_problems(case, cli, home):
    for name in NAMES:
        if name != "crashed":
            case(name)
    assert problems(cli) == []
    before = tree(home / ".grok")
    assert problems(cli, "--repair") == []
    after = {name: data for name, data in tree(home / ".grok").items() if ".lock" not in name}
    assert after == before


def test_quitting_excuses_only_the_calls_that_were_still_running(case, cli):
    recorded = case("crashed")
    (recorded.directory / "resume_status.json").write_text('{"background": []}')
    assert problems(cli) == []
    append(recorded.chat, b'{"type":"assistant","content":"Later"}\n')
    assert problems(cli) == [("chat_history.jsonl has 1 dangling call(s), with no result.", False)]


def test_a_dangling_call(case, cli):
    recorded = case("crashed")
    original = recorded.chat.read_bytes()
    problem = "chat_history.jsonl has 1 dangling call(s), with no result."
    assert problems(cli, recorded.id) == [(problem, False)]
    with held_open(recorded.directory):
        assert problems(cli) == []
        assert problems(cli, recorded.id, "--repair", code=3) == []
    assert problems(cli, "--repair") == [(problem, True)]
    assert problems(cli) == []
    assert recorded.chat.with_suffix(".jsonl.corrupt").read_bytes() == original


def test_torn_lines(case, cli):
    recorded = case("compacted")
    sound = {path: path.read_bytes() for path in (recorded.chat, recorded.points, recorded.log)}
    for path in sound:
        append(path, b'{"torn')
    assert len(problems(cli)) == 3
    with held_open(recorded.directory):
        before = tree(recorded.directory)
        problems(cli, "--repair", code=3)
    assert tree(recorded.directory) == before
    assert [repaired for _, repaired in problems(cli, "--repair")] == [True] * 3
    for path in (recorded.chat, recorded.points):
        assert path.read_bytes() == sound[path]
        assert path.with_suffix(".jsonl.corrupt").read_bytes() == sound[path] + b'{"torn'
    assert recorded.log.read_bytes() == sound[recorded.log] + b'{"torn\n'


@pytest.mark.parametrize(
    "pattern", ["chat_history.jsonl", "summary.json", "compaction_checkpoints/3789*"]
)
def test_a_missing_file_is_rebuilt(pattern, case, cli):
    recorded = case("compacted")
    spoken = [
        item["content"]
        for item in read_jsonl(recorded.chat)
        if item["type"] in ("assistant", "tool_result")
    ]
    (path,) = recorded.directory.glob(pattern)
    path.unlink()
    ((problem, repaired),) = problems(cli, "--repair")
    assert "missing" in problem
    assert repaired
    assert problems(cli) == []
    assert [
        i["content"] for i in read_jsonl(recorded.chat) if i["type"] in ("assistant", "tool_result")
    ] == spoken
    assert json.loads((recorded.directory / "summary.json").read_text())["info"]["cwd"] == str(
        recorded.cwd
    )


def spoken(recorded):
    items = read_jsonl(recorded.chat)
    return [(i["type"], i["content"]) for i in items if i["type"] != "reasoning"]


@pytest.mark.parametrize("damage", ["a call", "a prompt", "mid-turn", "whole turns"])
def test_what_a_damaged_history_lost_comes_back_from_the_log(damage, case, cli):
    recorded = case("conflicts")
    expected, lines = spoken(recorded), recorded.chat.read_bytes().splitlines(keepends=True)
    prompt = next(at for at, line in enumerate(lines) if b'"prompt_index":1' in line)
    at = prompt + (damage in ("a call", "mid-turn"))
    rest = [] if damage in ("mid-turn", "whole turns") else [b"\n", *lines[at + 1 :]]
    recorded.chat.write_bytes(
        b"".join([*lines[:at], lines[at][:30] * (damage != "whole turns"), *rest])
    )
    assert {repaired for _, repaired in problems(cli, "--repair")} == {True}
    assert spoken(recorded) == expected
    assert problems(cli) == []


@pytest.mark.parametrize(
    ("form", "encoding", "ending"), [("UTF-16", "utf-16", "\r\n"), ("CR line ends", "utf-8", "\r")]
)
def test_a_file_in_another_form_is_named_and_converted(form, encoding, ending, case, cli):
    recorded = case("everyday")
    clean = cli("show", recorded.id, "--json").json
    for path in (recorded.log, recorded.chat, recorded.points):
        path.write_bytes(path.read_text().replace("\n", ending).encode(encoding))
    assert all(form in text for text in cli("show", recorded.id, "--json").json["warnings"])
    assert form in cli("fork", recorded.id, code=1).err
    assert [repaired for _, repaired in problems(cli, "--repair")] == [True] * 3
    assert cli("show", recorded.id, "--json").json == clean


def test_the_turns_that_a_subagent_inherits_are_not_missed_in_its_log(case, cli):
    recorded = case("delegated")
    (child_id,) = [path.name for path in (recorded.directory / "subagents").iterdir()]
    chat = recorded.directory.with_name(child_id) / "chat_history.jsonl"
    inherited = [item for item in read_jsonl(recorded.chat) if "prompt_index" in item]
    items = read_jsonl(chat)
    items[1:1] = inherited
    chat.write_text("".join(json.dumps(item) + "\n" for item in items))
    assert problems(cli) == []
    assert cli("show", child_id, "--json").json["warnings"] == []
    append(chat, json.dumps(inherited[-1] | {"prompt_index": 7}).encode() + b"\n")
    ((problem, _),) = problems(cli)
    assert "lacks 1 prompt(s)" in problem
