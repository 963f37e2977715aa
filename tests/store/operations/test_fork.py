import json
import os
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support import commit_everything, edit, git, held_open, patch_json, read_jsonl, tree


def summary_of(fork):
    return json.loads((fork.session.directory / "summary.json").read_text())


def test_a_whole_fork(case, store):
    recorded = case("rewound-past-compaction")
    patch_json(recorded.directory / "summary.json", hidden=True, novel={"a": 1}, last_recap="Kept")
    before = tree(recorded.directory)
    fork = store.fork(recorded.session)
    copy, summary = fork.session.directory, summary_of(fork)
    assert tree(recorded.directory) == before
    assert uuid.UUID(fork.session.id).version == 7
    renamed = f'"sessionId":"{fork.session.id}"'.encode()
    expected = recorded.log.read_bytes().replace(f'"sessionId":"{recorded.id}"'.encode(), renamed)
    assert (copy / "updates.jsonl").read_bytes() == expected
    for name in ("chat_history.jsonl", "rewind_points.jsonl"):
        assert (copy / name).read_bytes() == (recorded.directory / name).read_bytes()
    assert summary["info"] == {"id": fork.session.id, "cwd": str(recorded.cwd)}
    assert (summary["parent_session_id"], summary["session_kind"]) == (recorded.id, "fork")
    assert summary["num_messages"] == expected.count(b"\n")
    assert summary.keys() & {"hidden", "agent_id", "novel", "last_recap"} == {"novel", "last_recap"}


def test_an_early_fork_holds_nothing_of_the_future(case, store):
    fork = store.fork(case("compacted").session, before=4)
    stored = b"".join(content or b"" for _, content in tree(fork.session.directory).values())
    assert b"after step 2" in stored
    assert b"after step 5" not in stored
    assert b"segment_001" not in stored
    assert fork.files_are_newer
    assert not (fork.session.directory / "fork_status.json").exists()
    assert len(json.loads((fork.session.directory / "usage.json").read_text())["turns"]) == 4


def test_a_fork_can_be_rewound(case, store):
    recorded = case("compacted")
    store.rewind(store.plan_rewind(store.fork(recorded.session).session, 2))
    assert (recorded.cwd / "log.txt").read_text() == "entry 0\nentry 1\nEND\n"


def test_a_fork_that_grok_made_is_rewound_from_its_log(case, store):
    case("forked")
    plan = store.plan_rewind(store.find("Renamed by hand"), 0)
    assert {"notes/0.md": None, "notes/1.md": None}.items() <= {
        f.path: f.reason for f in plan.files
    }.items()


def test_goal_lines_stay_behind_and_ids_in_calls_are_untouched(made, store):
    made.prompt("Go")
    made.update("goal_updated", goal="x")
    made.call("lookup", {"sessionId": made.id})
    fork = store.fork(made.session).session
    lines = [line["params"] for line in read_jsonl(fork.directory / "updates.jsonl")]
    assert [line["sessionId"] for line in lines] == [fork.id] * 3
    assert lines[1]["update"]["rawInput"] == {"sessionId": made.id}


@pytest.mark.parametrize(("branch", "last"), [(0, "Step 3:"), (1, "Step 3b")])
def test_a_branch_that_grok_abandoned_is_revived(branch, last, case, store):
    recorded = case("rewound")
    transcript = store.read(store.fork(recorded.session, branch=branch).session)
    assert not any(entry.abandoned for entry in transcript.entries)
    assert [e.text for e in transcript.entries if e.starts_turn][-1].startswith(last)
    results = [
        i
        for i in read_jsonl(transcript.session.directory / "chat_history.jsonl")
        if i["type"] == "tool_result"
    ]
    assert len(results) == 3 * transcript.prompt_count


def test_a_running_sessions_fork_ends_at_its_last_completed_turn(case, store):
    recorded = case("crashed")
    with held_open(recorded.directory):
        assert store.fork(recorded.session).prompt_count == 1
    assert store.fork(recorded.session).prompt_count == 2


def test_a_chosen_id_must_be_a_new_uuid(case, cli):
    recorded, chosen = case("long-path"), str(uuid.uuid4())
    assert cli("fork", recorded.id, "-s", chosen.upper(), "--json").json["id"] == chosen
    assert recorded.directory.with_name(chosen).is_dir()
    assert "already" in cli("fork", recorded.id, "-s", chosen, code=1).err
    assert "not a UUID" in cli("fork", recorded.id, "-s", "../x", code=2).err
    assert "no prompt 9" in cli("fork", recorded.id, "--before", 9, code=2).err
    assert "has none" in cli("fork", recorded.id, "--branch", 0, code=2).err


def test_several_forks_at_once(case, store):
    session = case("pruned").session
    with ThreadPoolExecutor(4) as pool:
        forks = list(pool.map(lambda before: store.fork(session, before=before), range(1, 9)))
    assert [store.read(fork.session).prompt_count for fork in forks] == list(range(1, 9))


def test_a_fork_into_another_directory_speaks_of_that(case, cli, workspace, monkeypatch, store):
    recorded = case("everyday", move=False)
    monkeypatch.chdir(workspace)
    fork = store.find(cli("fork", recorded.id, "--here", "--json").json["id"])
    chat = (fork.directory / "chat_history.jsonl").read_text()
    assert fork.cwd == str(workspace)
    assert f"{workspace}/shop/cart.py" in chat
    assert "/home/dev/shop" not in chat


async def test_a_worktree_has_the_files_of_that_time(store, workspace):
    for name in ("committed", "dirty_before", "dirty_after", "edited"):
        (workspace / name).write_text("start")
    commit_everything(workspace)
    (workspace / "dirty_before").write_text("mine")
    (workspace / "untracked_before").write_text("mine")
    async with store.record(workspace) as recording:
        for text in ("first", "second"):
            time.sleep(0.03)  # file times are coarser than the log's
            recording.prompt(text)
            edit(recording, "edited", text)
            edit(recording, f"notes/{text}", text)
            recording.end_turn()
    for name in ("dirty_after", "untracked_after"):
        (workspace / name).write_text("later")
        os.utime(workspace / name, (time.time() + 5,) * 2)
    checkout = git(workspace, "status", "--short"), (workspace / "edited").read_text()
    fork = store.fork(recording.session, before=1, worktree=True)
    root = Path(fork.session.cwd)
    files = {
        str(p.relative_to(root)): p.read_text()
        for p in root.rglob("*")
        if p.is_file() and p.name != ".git"
    }
    assert files == {
        **dict.fromkeys(("committed", "dirty_after"), "start"),
        **dict.fromkeys(("dirty_before", "untracked_before"), "mine"),
        **dict.fromkeys(("edited", "notes/first"), "first"),
    }
    assert "dirty_after, untracked_after" in fork.warnings[-1]
    assert (git(workspace, "status", "--short"), (workspace / "edited").read_text()) == checkout
    assert summary_of(fork)["prompt_display_cwd"] == str(workspace)
    assert fork.session in store.sessions(workspace)


def test_a_worktree_needs_a_repository(case, cli):
    assert "not in a git repository" in cli("fork", case("compacted").id, "--worktree", code=1).err


@pytest.mark.parametrize("later", ["stash", "files rewind", "own edit"])
async def test_what_happened_later_does_not_change_a_worktree(later, store, workspace):
    (workspace / "a").write_text("start")
    commit_everything(workspace)
    async with store.record(workspace) as recording:
        recording.prompt("Edit")
        edit(recording, "a", "grok")
        edit(recording, "new", "grok")
        recording.end_turn()
        recording.prompt("Talk")
        recording.end_turn()
        time.sleep(0.05)
        if later == "own edit":
            (workspace / "a").write_text("mine")
            recording.prompt("Edit again")
            edit(recording, "a", "mine and grok's")
    if later == "stash":
        git(workspace, "stash", "-u")
    elif later == "files rewind":
        store.rewind(store.plan_rewind(recording.session, 0, "files"))
    root = Path(store.fork(recording.session, before=1, worktree=True).session.cwd)
    assert [(root / name).read_text() for name in ("a", "new")] == ["grok", "grok"]


def test_a_worktree_fork_rewinds_its_subagents_edits_there(case, store):
    recorded = case("delegated")
    commit_everything(recorded.cwd)
    fork = store.fork(recorded.session, worktree=True).session
    store.rewind(store.plan_rewind(fork, 1))
    assert [Path(root, "by_subagent.py").read_text() for root in (fork.cwd, recorded.cwd)] == [
        "y = 1\n",
        "y = 2\n",
    ]
