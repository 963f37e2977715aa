import base64
import json
import re
import struct
from pathlib import Path

import pytest

from grokview.store.operations.into_grok.pictures import as_accepted
from grokview.store.sources.claude import ClaudeSource
from grokview.store.sources.foreign.picture import Picture
from tests.foreign_cases import FOREIGN_NAMES
from tests.into_grok import Transcript, assert_well_formed, must_be_sent, must_not_be_sent
from tests.support import commit_everything


def chat_text(session):
    return (session.directory / "chat_history.jsonl").read_text()


def chat(session):
    return list(map(json.loads, chat_text(session).splitlines()))


def calls(session):
    made = [call for item in chat(session) for call in item.get("tool_calls", [])]
    return [(call["name"], json.loads(call["arguments"])) for call in made]


def typed(store, session):
    entries = store.read(session).entries
    prompts = [entry for entry in entries if entry.starts_turn and not entry.abandoned]
    return [entry.text for entry in prompts if not entry.synthetic_reason]


@pytest.fixture
def transcript(home, workspace):
    return Transcript(home, workspace)


@pytest.mark.parametrize("name", FOREIGN_NAMES)
def test_the_model_gets_the_history_and_the_log_keeps_every_prompt(name, foreign, store):
    case = foreign(name)
    fork = store.fork(case.session).session
    assert_well_formed(chat(fork))
    for text in must_be_sent(case):
        assert json.dumps(text, ensure_ascii=False)[1:-1] in chat_text(fork)
    for text in must_not_be_sent(case):
        assert text not in chat_text(fork)
    assert typed(store, fork) == case.facts["prompts"]
    assert (fork.source, fork.parent_id, fork.model) == ("grok", case.id, "grok-4.5")


@pytest.mark.parametrize("name", ["claude-compacted", "codex-compacted"])
def test_cutting_the_fork_gives_what_cutting_the_origin_does(name, foreign, store):
    origin = foreign(name).session
    whole = store.fork(origin)
    for before in (1, 3):
        direct = store.fork(origin, before=before).session
        later = store.fork(whole.session, before=before)
        assert chat(later.session) == chat(direct)
        assert not later.warnings
        assert ("SUMMARY-OF-EARLIER-WORK" in chat_text(direct)) == (before == 3)
        assert "SECOND-SUMMARY" not in chat_text(direct)


def test_it_is_a_relative_of_its_origin_and_costs_nothing_more(foreign, store, cli):
    case = foreign("codex-rewound")
    spent = cli("usage", "--json").json["total"]
    made = store.fork(case.session)
    assert any("What was rewound stays behind" in warning for warning in made.warnings)
    assert cli("usage", "--json").json["total"] == spent
    assert store.details(made.session).ancestors[0].id == case.id
    assert made.session in [relative.session for relative in store.details(case.session).relatives]
    assert store.compare(case.session, made.session).shared_prompts == made.prompt_count
    (made.session.directory / "summary.json").unlink()
    cli("doctor", made.session.id, "--repair")
    assert store.find(made.session.id).parent_id == case.id
    revived = store.fork(case.session, branch=0).session
    assert typed(store, revived) == [case.facts["prompts"][0], *case.facts["abandoned"]]
    assert case.facts["abandoned"][-1] in chat_text(revived)
    assert case.facts["prompts"][-1] not in chat_text(revived)
    assert f"from {case.id}" in cli("show", case.session.title, code=1).err
    (revived.directory / "grokview_origin.json").write_text("{")
    assert "grokview_origin.json is damaged" in cli("doctor", revived.id).out


def test_rewind_and_blame_go_by_what_the_origin_proves(foreign, store, cli):
    case = foreign("claude-compacted")
    tax = case.cwd / "tax.py"
    tax.write_text("RATE = 0.10  # marker-tax-read\n")
    fork = store.fork(case.session).session
    assert store.fork(case.session, before=1).files_are_newer
    [line] = cli("blame", tax, "--json").json
    assert (line["session_id"], line["prompt_index"]) == (case.id, 1)
    case.files[0].unlink()

    def statuses():
        report = cli("rewind", fork.id, "--before", 1, "--json").json
        return [file["status"] for file in report["files"]]

    assert statuses() == ["clean"]
    tax.write_text("RATE = 0.10  # marker-tax-read\nMINE = 1\n")
    assert statuses() == ["conflict"]


def test_a_revived_branch_has_the_edits_that_were_taken_back(foreign, store, cli):
    case = foreign("claude-rewound")
    (case.cwd / "tax.py").write_text("RATE = 0.12  # marker-tax-read\n")
    fork = store.fork(case.session, branch=0).session
    patch = cli("diff", fork.id).out
    assert "+RATE = 0.50" in patch
    assert "+greed" in patch
    files = cli("rewind", fork.id, "--before", 1, "--json").json["files"]
    assert {file["path"]: file["status"] for file in files}["tax.py"] == "conflict"
    commit_everything(case.cwd)
    warnings = store.fork(case.session, branch=0, worktree=True).warnings
    assert any("lacks this branch's edits of WHY.md, tax.py" in warning for warning in warnings)


def test_an_overwrite_whose_old_text_is_unknown_is_never_clean(transcript, workspace, store, cli):
    (workspace / "a.txt").write_text("new\n")
    transcript.add("user", "Write it")
    transcript.call("Write", {"file_path": str(workspace / "a.txt"), "content": "new\n"}, "Updated")
    fork = store.fork(store.find(transcript.save())).session
    [file] = cli("rewind", fork.id, "--before", 0, "--json").json["files"]
    assert file["status"] != "clean"


def test_odd_calls_make_a_sound_history(transcript, store):
    image = {"type": "image", "source": {"media_type": "image/gif", "data": "R0lGODlh"}}
    transcript.add("user", [image])
    transcript.call(
        "Grep", {"pattern": "x", "-n": True, "head_limit": 5}, "a.py:1:x", call_id="same"
    )
    transcript.call("mcp__a.b__c", "not an object", "", call_id="same")
    transcript.call(
        "Read", {"file_path": "/a"}, "1\tx\n\n<system-reminder>\nNo\n</system-reminder>"
    )
    transcript.call("web_search", {}, "It had no query")
    transcript.call("Bash", {"command": "sleep 9"}, None)
    made = store.fork(store.find(transcript.save()))
    assert_well_formed(chat(made.session))
    names = [name for name, _ in calls(made.session)]
    assert names == ["grep", "use_tool", "read_file", "use_tool", "run_terminal_command"]
    assert calls(made.session)[:2] == [
        ("grep", {"pattern": "x", "head_limit": 5}),
        ("use_tool", {"tool_name": "mcp__a_b__c", "tool_input": {}}),
    ]
    assert "image/gif" not in chat_text(made.session)
    assert "<system-reminder>" not in chat_text(made.session)
    assert any("1 image" in warning for warning in made.warnings)


def test_turns_that_a_summary_spared_keep_their_order(transcript, store):
    for word in ("old", "first", "second"):
        transcript.turn(f"{word} prompt", reply=f"{word} reply")
    spared = {"preservedMessages": {"uuids": [f"node-{number}" for number in range(2, 6)]}}
    boundary = {"subtype": "compact_boundary", "parentUuid": None, "logicalParentUuid": "node-5"}
    transcript.add("system", "", compactMetadata=spared, **boundary)
    transcript.add("user", "The gist", isCompactSummary=True)
    fork = store.fork(store.find(transcript.save())).session
    said = re.findall(r"The gist|(?:old|first|second) (?:prompt|reply)", chat_text(fork))
    assert said == ["The gist", "first prompt", "first reply", "second prompt", "second reply"]
    assert typed(store, fork) == ["old prompt", "first prompt", "second prompt"]


def test_a_summary_of_the_last_turns_comes_after_those_that_stay(transcript, store):
    for word in ("first", "second"):
        transcript.turn(f"{word} prompt", reply=f"{word} reply")
    spared = {"preservedMessages": {"anchorUuid": "node-4", "uuids": ["node-0", "node-1"]}}
    boundary = {"subtype": "compact_boundary", "parentUuid": None, "logicalParentUuid": "node-3"}
    transcript.add("system", "", compactMetadata=spared, **boundary)
    transcript.add("user", "The gist", isCompactSummary=True)
    for word in ("third", "fourth"):
        transcript.turn(f"{word} prompt", reply=f"{word} reply")
    origin = store.find(transcript.save())
    fork = store.fork(origin).session
    said = re.findall(r"gist|(?:first|second|third|fourth) prompt", chat_text(fork))
    assert said == ["first prompt", "gist", "third prompt", "fourth prompt"]
    for before in (1, 3):
        direct = store.fork(origin, before=before).session
        assert chat(store.fork(fork, before=before).session) == chat(direct)


def test_every_cut_of_a_long_history_fits_the_window(transcript, store, home):
    (home / ".grok").mkdir()
    settings = '[models]\ndefault = "small"\n[model.small]\ncontext_window = 30000\n'
    (home / ".grok" / "config.toml").write_text(settings)
    transcript.turn("A huge paste: " + "x" * 200_000)
    for number in range(1, 20):
        transcript.turn(f"Step {number}", reply="word " * 600, output="line\n" * 2000)
    made = store.fork(store.find(transcript.save()))
    assert any("lacks the oldest work" in warning for warning in made.warnings)
    assert len(typed(store, made.session)) == 20
    assert "Step 19" in chat_text(made.session)
    for fork in (made, *(store.fork(made.session, before=cut) for cut in (1, 12, 19))):
        assert_well_formed(chat(fork.session))
        assert len(chat_text(fork.session)) < 15_000 * 4
        assert fork.session.model == "small"


def test_a_new_directory_is_named_and_a_missing_one_is_told_of(foreign, store, workspace):
    case = foreign("claude-forked")
    case.cwd.rmdir()
    assert any("has gone" in warning for warning in store.fork(case.session).warnings)
    made = store.fork(case.session, before=1, cwd=workspace)
    assert not any("has gone" in warning for warning in made.warnings)
    assert calls(made.session)[0] == ("read_file", {"target_file": f"{workspace}/cart.py"})


def test_a_running_turn_is_copied_as_cancelled(transcript, store, monkeypatch):
    transcript.add("user", "Build it")
    transcript.call("Bash", {"command": "make"}, None)
    session = store.find(transcript.save())
    monkeypatch.setattr(ClaudeSource, "running_ids", lambda _source: frozenset([session.id]))
    made = store.fork(session)
    assert_well_formed(chat(made.session))
    assert any("still running" in warning for warning in made.warnings)
    assert store.read(made.session).entries[-1].kind == "interruption"
    assert not store.fork(session, before=0).warnings


def test_a_plan_that_codex_proposed_is_part_of_its_reply(foreign, store):
    session = foreign("codex-forked").session
    item = {"type": "Plan", "id": "plan", "text": "First, the tests."}
    event = {"type": "event_msg", "payload": {"type": "item_completed", "item": item}}
    *lines, end = Path(session.path).read_text().splitlines(keepends=True)
    Path(session.path).write_text("".join([*lines, json.dumps(event) + "\n", end]))
    last = chat(store.fork(session).session)[-1]
    assert last["content"] == "Decimals would avoid rounding.\n\nFirst, the tests."


def test_a_cut_that_is_not_there_leaves_nothing(foreign, cli, home):
    case = foreign("codex-rewound")
    assert "There is no prompt 99" in cli("fork", case.id, "--before", 99, code=2).err
    assert "no abandoned branch 9" in cli("fork", case.id, "--branch", 9, code=2).err
    assert "not in a git repository" in cli("fork", case.id, "--worktree", code=1).err
    assert not list(home.glob(".grok/sessions/*"))


def _png(width, height):
    return b"\x89PNG\r\n\x1a\n" + struct.pack(">8xII", width, height) + b"IEND\xaeB`\x82"


@pytest.mark.parametrize(
    ("data", "media_type"),
    [
        (_png(32, 16), "image/png"),
        (_png(16, 16), None),
        (_png(7, 900), None),
        (_png(32, 32)[:-3], None),
        (b"\xff\xd8\xff\xe0\0\4ab\xff\xc0\0\x11\x08\0\x20\0\x20", "image/jpeg"),
        (b"\xff\xd8\xff\xe0\0\0", None),
        (b"RIFF....WEBP", None),
    ],
)
def test_an_image_goes_by_its_bytes(data, media_type):
    accepted = as_accepted(Picture("image/webp", base64.b64encode(data).decode()))
    assert (accepted and accepted.media_type) == media_type
