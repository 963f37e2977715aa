import subprocess
import sys
import uuid

import pytest

from grokview.store import UsageError
from grokview.store.model.launch import ResumeRequest
from grokview.store.sources.grok.launching import checked_request
from tests.support import Handmade, commit_everything, fake_program, git

NEW = str(uuid.uuid4())


@pytest.mark.parametrize(
    ("flags", "action"),
    [
        ({}, "new"),
        ({"new_id": f"{{{NEW.upper()}}}"}, "new"),
        ({"most_recent": True}, "resume"),
        ({"target": "x", "worktree": True}, "resume"),
        ({"target": "x", "fork": True, "new_id": NEW}, "fork"),
        ({"target": "x", "fork": True, "worktree": True}, None),
        ({"fork": True}, None),
        ({"target": "x", "new_id": NEW}, None),
        ({"target": "x", "most_recent": True}, None),
        ({"new_id": "nonsense"}, None),
        ({"sandbox": "--yolo"}, None),
    ],
)
def test_intents(flags, action):
    if action is None:
        with pytest.raises(UsageError):
            checked_request(ResumeRequest(**flags))
    else:
        request = checked_request(ResumeRequest(**flags))
        assert (request.resumes, request.fork) == (action != "new", action == "fork")
        assert request.new_id == (NEW if "new_id" in flags else None)


def argv(cli, *arguments):
    return cli("resume", *arguments, "--print", "--json").json["argv"]


def test_targets(home, workspace, cli):
    older = Handmade(home, "Fix the Cart")
    newer = Handmade(home, older.id, updated_at="2026-12-01T00:00:00Z")
    Handmade(home, "Hidden", updated_at="2026-12-02T00:00:00Z", hidden=True)
    Handmade(workspace, "Fix the cart", updated_at="2026-12-03T00:00:00Z")
    for reference in (older.id, older.id.upper(), older.id[:9], " fix the cart "):
        assert argv(cli, reference) == ["grok", "--resume", older.id]
    assert argv(cli, "-c", "--fork-session", "-s", NEW) == [
        "grok",
        "--resume",
        newer.id,
        "--fork-session",
        "--session-id",
        NEW,
    ]
    assert argv(cli, "-s", NEW, "--worktree") == ["grok", "--session-id", NEW, "--worktree"]
    assert "already" in cli("resume", "-s", older.id, "--print", code=1).err
    Handmade(home, NEW)
    assert "No session" in cli("resume", NEW, "--print", code=1).err


def test_an_ambiguous_title_lists_the_candidates_unless_one_was_renamed(home, cli):
    twins = [Handmade(home, "Twin").id for _ in range(2)]
    message = cli("resume", "twin", "--print", code=1).err
    assert all(twin in message for twin in twins)
    renamed = Handmade(home, "Twin", title_is_manual=True)
    assert argv(cli, "twin")[-1] == renamed.id


def test_the_same_repository_under_another_directory(home, workspace, cli, monkeypatch):
    commit_everything(workspace)
    git(workspace, "worktree", "add", home / "tree")
    inner = workspace / "vendored"
    inner.mkdir()
    commit_everything(inner)
    ours = Handmade(home / "tree", "Same")
    Handmade(home, "Same")
    Handmade(inner, "Same")
    monkeypatch.chdir(workspace)
    assert cli("resume", "same", "--print", "--json").json["cwd"] == str(home / "tree")
    assert [row["id"] for row in cli("list", "--json").json] == [ours.id]


def test_the_sandbox_must_be_the_sessions(home, cli):
    made = Handmade(home, sandbox_profile="read-only")
    assert argv(cli, made.id, "--sandbox", "readonly") == ["grok", "--resume", made.id]
    assert "sandbox" in cli("resume", made.id, "--sandbox", "off", "--print", code=1).err
    assert argv(cli, Handmade(home).id, "--sandbox", "off")[-2:] == ["--sandbox", "off"]


def test_a_directory_that_has_gone(home, cli):
    made = Handmade(home / "gone")
    assert f"grokview fork {made.id} --here" in cli("resume", made.id, code=1).err


def test_grok_starts_in_the_sessions_directory(made, home, cli, monkeypatch):
    fake_program(home / "bin", "grok", 'echo "$PWD $GROK_HOME $*"')
    done = subprocess.run(
        [sys.executable, "-m", "grokview", "resume", made.id], capture_output=True
    )
    assert done.stdout.decode() == f"{made.cwd} {home}/.grok --resume {made.id}\n"
    monkeypatch.setenv("PATH", "")
    assert "grok is not on your PATH" in cli("resume", made.id, code=1).err
