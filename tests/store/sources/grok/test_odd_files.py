"""Files as they really are: each reads as a clean one, or loses one record and says so."""

import json
import os
import random
import tracemalloc

import pytest

from grokview.cli import main
from grokview.render.entries import EntryPainter
from grokview.render.lines import width_of
from grokview.render.palette import palette_for
from grokview.store import Store
from grokview.store.disk import lines
from grokview.store.model.families import families
from tests.support import Handmade, append, patch_json, read_jsonl, write_jsonl


def each_line(change):
    def rewrite(data):
        return "".join(change(json.loads(line)) + "\n" for line in data.splitlines()).encode()

    return rewrite


HARMLESS = {
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "blank lines": lambda data: b"\n" + data.replace(b"\n", b"\n \n\n"),
    "no last newline": lambda data: data.rstrip(b"\n"),
    "sorted keys and spaces": each_line(
        lambda row: json.dumps(row, sort_keys=True, separators=(" , ", " : "))
    ),
    "newer fields": each_line(lambda row: json.dumps({"novel": {"type": "user"}, **row})),
    "no envelope": each_line(lambda row: json.dumps(row.get("params", row))),
    "padding of NULs": lambda data: data.replace(b"\n{", b"\n\0\0{", 3),
}


def observed(cli, session):
    plan = cli("rewind", session, "--before", 1, "--json").json
    return cli("show", session, "--json").json, plan, cli("search", "entry", "--json").json


@pytest.mark.parametrize("name", ["everyday", "rewound-past-compaction"])
@pytest.mark.parametrize("change", HARMLESS)
def test_harmless_changes_make_no_difference(change, name, case, cli):
    recorded = case(name)
    clean = observed(cli, recorded.id)
    for path in (recorded.log, recorded.chat, recorded.points, recorded.directory / "summary.json"):
        path.write_bytes(HARMLESS[change](path.read_bytes()))
    assert observed(cli, recorded.id) == clean
    fork = cli("fork", recorded.id, "--json").json["id"]
    assert cli("show", fork, "--json").json["items"] == clean[0]["items"]
    copied = (recorded.directory.with_name(fork) / "updates.jsonl").read_bytes().splitlines()
    rows = [json.loads(line.lstrip(b"\0")) for line in copied]
    assert {row.get("params", row)["sessionId"] for row in rows} == {fork}


DAMAGED = {
    "NULs": b"\0" * 300,
    "torn": b'{"timestamp": 1, "par',
    "not an object": b"[1, 2]",
    "too deep": b'{"a":' + b"[" * 200_000 + b"]" * 200_000 + b"}",
    "too long": b'{"a":"' + b"x" * (3 << 20) + b'"}',
}


@pytest.mark.parametrize("file", ["log", "chat"])
@pytest.mark.parametrize("damage", DAMAGED)
def test_a_damaged_line_loses_only_itself_and_never_silently(damage, file, case, cli, monkeypatch):
    monkeypatch.setattr(lines, "LONGEST_LINE", 2 << 20)
    recorded = case("everyday")
    clean = cli("show", recorded.id, "--json").json["items"]
    path = getattr(recorded, file)
    rows = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join([*rows[:6], DAMAGED[damage], b"\n", *rows[6:]]))
    shown = cli("show", recorded.id, "--json").json
    assert [item for item in shown["items"] if item["kind"] != "warning"] == clean
    (warning,) = shown["warnings"]
    assert path.name in warning
    for options in ([], ["--before", 2]):
        fork = cli("fork", recorded.id, *options, "--json").json
        assert warning in fork["warnings"]
        copy = recorded.directory.with_name(fork["id"]) / path.name
        assert DAMAGED[damage] in copy.read_bytes() or (damage, file) == ("too long", "chat")
    assert warning in cli("rewind", recorded.id, "--before", 2, "--yes", "--json").json["warnings"]


@pytest.mark.parametrize("stray", [b"\xff", b"\\ud83d"])
def test_a_character_that_is_not_unicode_becomes_a_replacement(stray, case, cli):
    recorded = case("everyday")
    for path in (recorded.log, recorded.chat, recorded.directory / "summary.json"):
        path.write_bytes(path.read_bytes().replace(b"Fix ", b"Fix" + stray))
    shown = cli("show", recorded.id, "--json").json
    assert (shown["prompt_count"], shown["title"]) == (9, "Fix\ufffdnegative cart totals")
    assert "Fix\ufffdit and run the check" in cli("export", recorded.id).out
    assert cli("search", "check", "--json").json[0]["id"] == recorded.id


def test_prompts_without_an_index_among_legacy_lines(case, cli):
    recorded = case("conflicts")
    clean = cli("show", recorded.id, "--json").json
    log, chat = read_jsonl(recorded.log), read_jsonl(recorded.chat)
    for row in log:
        row["params"]["update"].get("_meta", {}).pop("promptIndex", None)
    for at, item in enumerate(chat):
        if item.pop("prompt_index", None) == 1:
            chat[at] = {"role": "user", "content": item["content"][0]["text"]}
        elif item["type"] == "tool_result" and at % 2:
            chat[at] = {
                "role": "tool",
                "content": item["content"],
                "tool_call_id": item["tool_call_id"],
            }
    write_jsonl(recorded.log, log)
    write_jsonl(recorded.chat, chat)
    assert cli("show", recorded.id, "--json").json == clean
    cli("rewind", recorded.id, "--before", 2, "--mode", "conversation", "--yes")
    kept = read_jsonl(recorded.chat)
    assert kept == chat[: len(kept)]
    assert kept[-1]["content"] == "Edited seven files."


def test_a_legacy_history_with_no_log(made, cli):
    call = {"id": "c", "function": {"name": "read_file", "arguments": '{"path": "a"}'}}
    write_jsonl(
        made.chat,
        [
            {"role": "system", "content": "System"},
            {"role": "user", "content": "First"},
            {"role": "assistant", "content": "", "tool_calls": [call], "reasoning_content": "Hm"},
            {"role": "tool", "content": "text", "tool_call_id": "c"},
            {"role": "user", "content": "Second"},
        ],
    )
    shown = cli("show", made.id, "--json").json
    assert [item["text"] for item in shown["items"]] == [
        "System",
        "First",
        "Hm",
        "read_file `a`\ntext",
        "Second",
    ]
    assert (shown["prompt_count"], len(shown["warnings"])) == (2, 1)
    assert cli("search", "second", "--json").json[0]["prompt_index"] == 1
    assert "Fork instead" in cli("rewind", made.id, "--before", 1, "--yes", code=3).err
    fork = cli("fork", made.id, "--before", 1, "--json").json["id"]
    assert read_jsonl(made.directory.with_name(fork) / made.chat.name) == read_jsonl(made.chat)[:4]


def test_a_kind_from_a_newer_grok_shows_under_its_own_name(made, cli):
    made.turn("First")
    made.update("teleported", where="Mars")
    shown = cli("show", made.id, "--json").json["items"][-1]["text"]
    assert shown == "grok noted “teleported”: Mars"


def test_a_line_of_twenty_megabytes(made, store):
    made.turn("First", reply="word " * 4_000_000 + "zebra")
    assert len(store.read(made.session).entries[-1].text) == 20_000_005


def test_updates_that_repeat_all_their_output_are_one_row_in_little_memory(made, store):
    made.prompt("Build")
    made.update("tool_call", toolCallId="c", title="make")
    for size in range(1, 200):
        content = [{"content": {"text": "compiling\n" * 300 * size + f"step{size}"}}]
        made.update("tool_call_update", toolCallId="c", status="in_progress", content=content)
    tracemalloc.start()
    calls = [entry.tool for entry in store.read(made.session).entries if entry.tool]
    hits = store.search("compiling")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [(call.title, call.output[-7:]) for call in calls] == [("make", "step199")]
    assert len(hits) == 1
    assert peak < made.log.stat().st_size / 4


@pytest.mark.parametrize("content", [None, b"", b"{", b"[]"])
@pytest.mark.parametrize("name", ["updates.jsonl", "chat_history.jsonl", "summary.json"])
def test_a_session_that_has_lost_a_file(name, content, case, cli):
    recorded = case("everyday")
    path = recorded.directory / name
    path.unlink() if content is None else path.write_bytes(content)
    shown = cli("show", recorded.id, "--json").json
    assert shown["prompt_count"] == 9
    assert name in " ".join(shown["warnings"])
    assert cli("list", "--all", "--json").json[0]["cwd"] == str(recorded.cwd)
    fork = cli("fork", recorded.id, "--before", 2, "--json").json["id"]
    assert cli("show", fork, "--json").json["prompt_count"] == 2


def test_an_empty_title_gives_way_to_the_first_prompt(workspace):
    made = Handmade(workspace, " ")
    assert made.session.title == "(untitled)"
    made.turn("The first\nprompt")
    assert made.session.title == "The first prompt"


def test_a_corrupt_checkpoint_is_said_and_worked_around(case, cli):
    recorded = case("compacted")
    for path in recorded.directory.glob("compaction_*/*.json"):
        path.write_text("{")
    assert "checkpoint" in cli("show", recorded.id, "--json").json["warnings"][0]
    result = cli("rewind", recorded.id, "--before", 4, "--yes", "--json").json
    assert "in place of their summary" in " ".join(result["warnings"])
    assert [
        item["prompt_index"] for item in read_jsonl(recorded.chat) if "prompt_index" in item
    ] == [0, 1, 2, 3]


def test_a_parent_that_is_gone_and_a_cycle_of_parents(workspace, store):
    made = [Handmade(workspace) for _ in range(4)]
    for child, parent in zip(made, [made[1].id, made[0].id, made[2].id, "gone"], strict=True):
        patch_json(child.directory / "summary.json", parent_session_id=parent)
    found = families(store.sessions())
    assert sorted(len(list(family.members())) for family in found) == [1, 1, 2]


def test_an_unreadable_directory_costs_a_warning(case, cli, monkeypatch):
    case("everyday")
    locked, real = str(case("crashed").directory.parent), os.scandir

    def scandir(path):
        if path == locked:
            raise PermissionError(13, "Permission denied", path)
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    result = cli("list", "--all", "--json")
    assert len(result.json) == 1
    assert "Permission denied" in result.err


ODD_VALUES = [
    None,
    True,
    -1,
    2**70,
    1.5,
    "",
    "text",
    "\ud800",
    "../x",
    [],
    [1],
    [{}],
    {},
    {"a": []},
]


def mutated(value, chance):
    if chance.random() < 0.01:
        return chance.choice(ODD_VALUES)
    if isinstance(value, dict):
        return {k: mutated(v, chance) for k, v in value.items() if chance.random() > 0.005}
    return [mutated(v, chance) for v in value] if isinstance(value, list) else value


@pytest.mark.parametrize("seed", range(24))
def test_no_damage_makes_a_command_crash(seed, case, capsys):
    chance = random.Random(seed)
    recorded = case(
        chance.choice(["everyday", "rewound-past-compaction", "delegated", "conflicts"])
    )
    for path in sorted(recorded.directory.parent.rglob("*.json*")):
        rows = [json.dumps(mutated(row, chance)).encode() for row in read_jsonl(path)]
        for _ in range(chance.randrange(3) if rows else 0):
            at = chance.randrange(len(rows))
            rows[at] = chance.choice(
                [rows[at][: chance.randrange(99)], chance.randbytes(40), chance.choice(rows)]
            )
        path.write_bytes(b"\n".join(rows))
    append(recorded.log, chance.choice([b"\n", b""]))
    before = ["--before", str(chance.randrange(2))]
    readers = [
        ["show"],
        ["show", "--json"],
        ["show", "--model-view"],
        ["export"],
        ["export", "--format", "html"],
    ]
    writers = [["fork"], ["fork", *before], ["doctor", "--repair"]]
    assert [main([*command, recorded.id]) for command in readers + writers] == [0] * 8
    assert main(["search", "the"]) == main(["list", "--all"]) == 0
    for entry in Store().read(recorded.session).entries:
        pieces = EntryPainter(palette_for(True, "#ffffff", "#000000"))(entry, is_open=True)
        assert all(width_of(line) <= 60 for piece in pieces for line in piece.draw(60))
    if main(["rewind", recorded.id, *before, "--yes", "--on-conflict", "merge"]) == 0:
        assert main(["undo", recorded.id, "--yes"]) == 0


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda log: b"".join(log.splitlines(keepends=True)[:30]), "lacks 7 prompt(s)"),
        (lambda log: log.replace(b'"promptIndex":3', b'"promptIndex":"3"'), "is no number"),
    ],
)
def test_prompts_that_the_log_has_lost_are_never_dropped_in_silence(damage, said, case, cli):
    recorded = case("everyday")
    recorded.log.write_bytes(damage(recorded.log.read_bytes()))
    for command in (["show"], ["doctor"], ["rewind", "--before", 1], ["fork", "--before", 1]):
        assert said in cli(*command, recorded.id, "--json").out
