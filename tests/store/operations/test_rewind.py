"""What a rewind does to files, to points and to the session's records."""

import json
import os
import time

import pytest

from grokview.store import StalePlanError, UsageError
from grokview.store.model.clock import rfc3339
from tests.support import IMAGE, Handmade, edit, held_open, patch_json, read_jsonl, tree


def rewind(cli, session, before, *options, code=0):
    return cli(
        "rewind", session.id, "--before", before, "--yes", "--json", *options, code=code
    ).json


def reasons(store, session, before):
    return {file.path: file.reason for file in store.plan_rewind(session.session, before).files}


def test_merge_takes_out_groks_changes_and_keeps_the_users(case, cli):
    recorded = case("conflicts")
    cwd, text = recorded.cwd, {p: f.get("text") for p, f in recorded.facts["workspace"].items()}
    result = rewind(cli, recorded, 1, "--on-conflict", "merge")
    assert (cwd / "clean.py").read_text() == "a = 1\n"
    assert (cwd / "run.sh").read_text() == "#!/bin/sh\necho one\n"
    assert (cwd / "run.sh").stat().st_mode & 0o777 == 0o755
    assert (cwd / "windows.txt").read_bytes() == b"one\r\ntwo\r\n"
    assert (cwd / "edited.py").read_text() == text["edited.py"].replace("line two", "line 2")
    between = text["between.py"].replace("row two", "row 2").replace("row five", "row 5")
    assert (cwd / "between.py").read_text() == between
    assert [(cwd / name).read_text() for name in ("latin1.txt", "scratch.txt")] == [
        text["latin1.txt"],
        text["scratch.txt"],
    ]
    assert not (cwd / "pkg").exists()
    assert not (cwd / "removed.py").exists()
    assert "Left as they are: latin1.txt, removed.py, scratch.txt." in result["warnings"]
    assert result["commands"] == ["rm scratch.txt; echo new > by_shell.txt"]
    assert result["prompt"] == "First round of edits"
    (point,) = read_jsonl(recorded.points)
    assert sorted(point["file_snapshots"]) == ["latin1.txt", "removed.py", "scratch.txt"]


def test_conflicts_need_a_policy_and_a_lossy_snapshot_is_never_written(case, cli):
    recorded = case("conflicts")
    before = tree(recorded.cwd, recorded.directory)
    assert rewind(cli, recorded, 1, code=3)["applied"] is False
    assert tree(recorded.cwd, recorded.directory) == before
    rewind(cli, recorded, 1, "--on-conflict", "overwrite")
    assert (recorded.cwd / "removed.py").read_text() == "keep = True\n"
    assert not (recorded.cwd / "scratch.txt").exists()
    assert (recorded.cwd / "latin1.txt").read_text() == "cafe two\n"


def test_the_marker_the_summary_and_the_points(case, cli):
    recorded = case("compacted")
    log = recorded.log.read_bytes()
    patch_json(recorded.directory / "summary.json", last_recap="x", last_turn_summary="y", novel=1)
    rewind(cli, recorded, 2)
    assert recorded.log.read_bytes().startswith(log)
    marker = read_jsonl(recorded.log)[-1]
    assert marker["method"] == "_x.ai/session/update"
    assert marker["params"]["update"]["target_prompt_index"] == 2
    summary = json.loads((recorded.directory / "summary.json").read_text())
    assert summary["num_messages"] == len(read_jsonl(recorded.log))
    assert summary["num_chat_messages"] == len(read_jsonl(recorded.chat))
    assert summary.keys() & {"last_recap", "last_turn_summary", "novel"} == {"novel"}
    assert [point["prompt_index"] for point in read_jsonl(recorded.points)] == [0, 1]


def test_a_killed_turns_edit_is_reversed_from_the_log(case, cli):
    recorded = case("crashed")
    rewind(cli, recorded, 1)
    assert (recorded.cwd / "log.txt").read_text() == "entry 0\nEND\n"


def test_subagents_edits_go_back_once(case, cli, store):
    recorded = case("delegated")
    rewind(cli, recorded, 1, "--mode", "files")
    assert {path.name: path.read_text() for path in recorded.cwd.iterdir()} == {
        "both.py": "x = 1\n",
        "by_subagent.py": "y = 1\n",
    }
    assert reasons(store, recorded, 0) == {}


def test_a_conversation_rewind_keeps_every_change_for_later(case, cli, store):
    recorded = case("conflicts")
    expected, files = reasons(store, recorded, 0), tree(recorded.cwd)
    rewind(cli, recorded, 1, "--mode", "conversation")
    assert tree(recorded.cwd) == files
    assert reasons(store, recorded, 0) == expected


@pytest.mark.parametrize("before", [0, 1])
def test_files_left_by_a_files_rewind_can_follow_later(before, case, cli):
    recorded = case("conflicts")
    log, chat = recorded.log.read_bytes(), recorded.chat.read_bytes()
    rewind(cli, recorded, before, "--mode", "files", "--on-conflict", "keep")
    later = rewind(cli, recorded, before, "--mode", "files", "--on-conflict", "merge")
    assert [f["path"] for f in later["files"] if f["action"] != "keep"] == [
        "between.py",
        "edited.py",
    ]
    assert (recorded.log.read_bytes(), recorded.chat.read_bytes()) == (log, chat)


def test_left_snapshots_make_a_point_where_there_was_none(made, cli):
    made.prompt("Cancelled")
    made.end("cancelled")
    made.turn("Edit")
    made.point(a=("old\n", "new\n"))
    rewind(cli, made, 1, "--mode", "conversation")
    (point,) = read_jsonl(made.points)
    assert (point["prompt_index"], point["file_snapshots"]["a"]["content"]) == (0, "old\n")


def test_an_edit_of_the_users_that_groks_own_fold_hid_is_found(made, store):
    path, rest = made.cwd / "a", "3\n4\n5\n"
    path.write_text(f"1\n2\n{rest}")
    made.prompt("One")
    made.replace("a", "1", "one")
    made.end()
    started = read_jsonl(made.log)[0]["timestamp"]
    path.write_text(f"one\n2\n{rest}mine\n")
    made.prompt("Two")
    made.replace("a", "2", "two")
    made.end()
    made.point(0, a=(f"1\n2\n{rest}", path.read_text()))
    (point,) = read_jsonl(made.points)
    point["file_snapshots"]["a"]["captured_at"] = point["created_at"] = rfc3339(started)
    made.points.write_text(json.dumps(point) + "\n")
    made.update("rewind_marker", target_prompt_index=1)
    (file,) = store.plan_rewind(made.session, 0).files
    assert file.reason == "edited_between_prompts"
    assert file.outcomes["merge"] == f"1\n2\n{rest}mine\n".encode()


@pytest.mark.parametrize(
    ("start", "old", "new", "then", "expected"),
    [
        (b"a\nb\na\n", "b", "a", None, b"a\nb\na\n"),
        (b"a\r\nb\r\n", "a\nb", "c\nd\ne", None, b"a\r\nb\r\n"),
        (b"a\nb\nc\n", "b\n", "", None, b"a\nb\nc\n"),
        (b"a\nb\n", "b", "new", b"mine\na\nnew\n", b"mine\na\nb\n"),
        (b"a\nb\n", "b", "new", b"a\nrewritten\n", "no_snapshot"),
        (b"a\nb\n", "b", "new", b"z\nnew\nnew\n", "no_snapshot"),
        (b"a\nb\n", "b", "new", b"a\nb\n", "nothing"),
    ],
)
def test_an_edit_without_a_snapshot(start, old, new, then, expected, made, store):
    (made.cwd / "f").write_bytes(start)
    made.prompt("Edit")
    made.replace("f", old, new)
    made.end("cancelled")
    if then:
        (made.cwd / "f").write_bytes(then)
    files = store.plan_rewind(made.session, 0).files
    assert ([f.reason or f.outcomes["overwrite"] for f in files] or ["nothing"]) == [expected]


def test_an_edit_that_grok_never_confirmed_is_a_conflict(made, store):
    (made.cwd / "f").write_text("a\n")
    made.prompt("Edit")
    made.replace("f", "a", "b", status="in_progress")
    assert reasons(store, made, 0) == {"f": "no_snapshot"}


def test_a_replacement_character_that_was_really_there_is_no_loss(made, store):
    made.turn("Create")
    made.point(f=(None, "\ufffd one\n"))
    made.turn("Edit")
    made.point(f=("\ufffd one\n", "two\n"))
    (made.cwd / "f").write_text("two\n")
    assert reasons(store, made, 1) == {"f": None}


def test_links_stay_links_and_nothing_outside_is_written(made, cli, home):
    outside = home / "outside"
    outside.mkdir()
    for path in (outside / "secret", made.cwd / "target"):
        path.write_text("new")
    for name, target in (("link", "target"), ("escape", outside / "secret"), ("door", outside)):
        (made.cwd / name).symlink_to(target)
    made.turn("Edit")
    changes = dict.fromkeys(
        ("link", "escape", "../outside/other", f"{outside}/third", "door/fourth"), ("old", "new")
    )
    made.point(**changes)
    before = tree(outside)
    files = rewind(cli, made, 0, "--on-conflict", "overwrite")["files"]
    assert [f["reason"] for f in files] == ["outside_workspace"] * 4 + [None]
    assert tree(outside) == before
    assert (os.readlink(made.cwd / "link"), (made.cwd / "target").read_text()) == ("target", "old")


@pytest.mark.parametrize("changed", ["file", "log", "chat", "link"])
def test_a_change_after_the_preview_writes_nothing(changed, case, store, home):
    recorded = case("compacted")
    plan = store.plan_rewind(recorded.session, 6)
    if changed == "link":
        (recorded.cwd / "notes").rename(home / "notes")
        (recorded.cwd / "notes").symlink_to(home / "notes")
    else:
        path = {"file": recorded.cwd / "log.txt", "log": recorded.log, "chat": recorded.chat}[
            changed
        ]
        path.write_bytes(path.read_bytes() + b"\n")
    before = tree(recorded.cwd, home / ".grok", home / "notes")
    with pytest.raises(StalePlanError):
        store.rewind(plan)
    assert tree(recorded.cwd, home / ".grok", home / "notes") == before


def test_a_choice_that_the_plan_does_not_offer(case, store):
    with pytest.raises(UsageError, match=r"latin1\.txt"):
        store.rewind(store.plan_rewind(case("conflicts").session, 1), {"latin1.txt": "overwrite"})


def test_a_held_session_allows_only_its_files_between_turns(case, cli):
    recorded, crashed = case("compacted"), case("crashed")
    with held_open(recorded.directory), held_open(crashed.directory):
        assert "fork" in rewind(cli, recorded, 7, code=3)["refusal"]
        assert rewind(cli, recorded, 7, "--mode", "files")["applied"]
        assert "middle of a turn" in rewind(cli, crashed, 1, "--mode", "files", code=3)["refusal"]


@pytest.mark.parametrize(("pid", "code"), [(os.getpid(), 3), (2**22 + 5, 0)], ids=["alive", "dead"])
def test_the_list_of_active_sessions_counts_only_live_processes(pid, code, case, cli, store):
    recorded = case("compacted")
    (store.home / "active_sessions.json").write_text(
        json.dumps([{"session_id": recorded.id, "pid": pid}])
    )
    assert rewind(cli, recorded, 7, code=code)["applied"] is not bool(code)


def test_running_sessions_are_checked_again_at_confirm(case, store):
    recorded = case("compacted")
    neighbour = Handmade(recorded.cwd, "The neighbour")
    plan = store.plan_rewind(recorded.session, 7)
    for directory in (recorded.directory, neighbour.directory):
        with held_open(directory), pytest.raises(StalePlanError):
            store.rewind(plan)
    with held_open(neighbour.directory):
        assert "The neighbour" in store.plan_rewind(recorded.session, 7).warnings[0]


def test_repeated_stored_numbers_do_not_move_the_cut(made, cli):
    for number, (block, index) in enumerate(
        [("p0", 0), (IMAGE, 1), ("p2", 2), ("p3", 2), ("p4", 3)]
    ):
        made.turn(block, reply=f"r{number}", index=index)
        made.point(f=(str(number), str(number + 1)))
    (made.cwd / "f").write_text("5")
    rewind(cli, made, 3)
    assert [item["content"] for item in read_jsonl(made.chat) if item["type"] == "assistant"] == [
        "r0",
        "r1",
        "r2",
    ]
    assert (made.cwd / "f").read_text() == "3"


def test_where_no_marker_makes_grok_agree_a_fork_is_offered(made, cli):
    made.command("ls")
    made.turn("p0")
    made.turn("p1")
    assert "Fork instead" in rewind(cli, made, 1, code=3)["refusal"]
    fork = cli("fork", made.id, "--before", 1, "--json").json["id"]
    texts = [item["text"] for item in cli("show", fork, "--json").json["items"]]
    assert texts[2:] == ["! ls", "p0", "Done."]


@pytest.mark.parametrize(
    ("cwd", "why"), [("C:\\Users\\dev\\shop", "Windows"), ("/nowhere/shop", "another machine")]
)
def test_a_session_from_elsewhere_says_why_its_files_cannot_go_back(cwd, why, cli):
    made = Handmade(cwd)
    made.turn("Edit")
    made.point(f=("old", "new"))
    assert why in rewind(cli, made, 0, code=3)["refusal"]
    assert rewind(cli, made, 0, "--mode", "conversation")["applied"]


async def test_a_subagents_subagent(store, workspace):
    recordings = [store.record(workspace) for _ in range(3)]
    for depth, recording in enumerate(recordings):
        recording.prompt("Work")
        edit(recording, "shared", f"depth {depth}\n")
        edit(recording, f"own{depth}", "text\n")
    for depth in (2, 1, 0):
        if depth < 2:
            recordings[depth].link_subagent(recordings[depth + 1].session, "Help", "Done")
        recordings[depth].end_turn()
        await recordings[depth].close()
    plan = store.plan_rewind(recordings[0].session, 0)
    assert [file.reason for file in plan.files] == [None] * 4
    store.rewind(plan)
    assert list(workspace.iterdir()) == []


TWO_FUNCTIONS = "def f():\n    return 1\n\ndef g():\n    return 2\n"


@pytest.mark.parametrize(
    ("start", "old", "new", "then", "expected"),
    [
        (TWO_FUNCTIONS, "return 1", "return 2", TWO_FUNCTIONS, {}),
        (
            TWO_FUNCTIONS,
            "return 1",
            "return 2",
            TWO_FUNCTIONS.replace("1", "3"),
            {"f": "no_snapshot"},
        ),
        ("A=1\n", "A=1", "A=10", "A=1000\n", {"f": "no_snapshot"}),
        ("caf\ufffd\na\n", "a\n", "b\n", "caf\ufffd\nb\n", {"f": "lossy_snapshot"}),
    ],
)
def test_a_lookalike_of_groks_edit_is_never_reversed(start, old, new, then, expected, made, store):
    (made.cwd / "f").write_text(start)
    made.prompt("Edit")
    made.replace("f", old, new)
    made.end("cancelled")
    (made.cwd / "f").write_text(then)
    assert reasons(store, made, 0) == expected


@pytest.mark.parametrize("fold_first", [False, True])
@pytest.mark.parametrize(
    ("command", "hint"),
    [
        ("pytest f.py 2>&1", ""),
        ('git commit -m "fix format"', ""),
        ("echo mine >> f.py", "echo mine >> f.py"),
        ("ruff format", "ruff format"),
    ],
)
def test_a_change_during_a_turn_is_a_conflict_whatever_command_ran(
    command, hint, fold_first, made, store
):
    path = made.cwd / "f.py"
    path.write_text("1\n2\n3\n")
    made.turn("Talk")
    made.prompt("Edit")
    began = rfc3339(made.time)
    made.replace("f.py", "1", "one")
    made.call("run_terminal_command", {"command": command})
    path.write_text("one\n2\n3\nmine\n")
    made.end()
    made.point(**{"f.py": ("1\n2\n3\n", path.read_text())})
    (point,) = read_jsonl(made.points)
    point["file_snapshots"]["f.py"]["captured_at"] = began
    made.points.write_text(json.dumps(point) + "\n")
    if fold_first:
        store.rewind(store.plan_rewind(made.session, 1, "conversation"))
    (file,) = store.plan_rewind(made.session, 0).files
    assert (file.reason, file.hint) == ("edited_between_prompts", hint)
    assert file.outcomes[file.choice_for("merge")] == b"1\n2\n3\nmine\n"


async def test_a_background_subagent_is_cut_where_the_prompt_fell(store, workspace):
    async with store.record(workspace) as parent, store.record(workspace) as child:
        for number, recording in enumerate((parent, child)):
            recording.prompt(f"Work {number}")
        parent.link_subagent(child.session, "Help", "")
        for number in range(2):
            time.sleep(0.02)
            edit(child, "f", f"edit {number}")
            time.sleep(0.02)
            parent.end_turn()
            parent.prompt("Go on")
    for before, expected in ((1, ["edit 0"]), (0, [])):
        plan = store.plan_rewind(parent.session, before)
        assert [file.reason for file in plan.files] == [None]
        store.rewind(plan)
        assert [path.read_text() for path in workspace.iterdir()] == expected


def test_hard_links_are_mentioned(case, store):
    recorded = case("crashed")
    os.link(recorded.cwd / "log.txt", recorded.cwd / "twin")
    assert "hard links" in store.plan_rewind(recorded.session, 1).warnings[0]
