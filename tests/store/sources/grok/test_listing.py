"""Which sessions are listed: empty and headless ones, and those of worktrees."""

import shutil

import pytest

from grokview.store import Store
from grokview.store.model.progress import finish
from tests.support import Handmade, git

REMOTE = "https://example.invalid/me/shop.git"
LATER = "2026-10-01T00:00:00Z"


def ids(sessions):
    return {session.id for session in sessions}


def listed(cli, *flags):
    return {row["id"] for row in cli("list", "--json", *flags).json}


@pytest.fixture
def repository(project, workspace, monkeypatch):
    project({"a.txt": "a\n"})
    monkeypatch.chdir(workspace)
    return workspace


def test_an_empty_session_is_hidden_but_not_lost(repository, made, cli, store):
    empty = Handmade(repository, title="", updated_at=LATER)
    assert listed(cli) == {made.id}
    assert listed(cli, "--empty") == {made.id, empty.id}
    assert made.id in cli("resume", "-c", "--print").out
    assert empty.id in cli("resume", empty.id, "--print").out
    assert {session.id: session.is_empty for session in store.sessions()} == {
        made.id: False,
        empty.id: True,
    }
    assert [hit.session.id for hit in store.search(empty.id)] == [empty.id]
    assert [hit.session.id for hit in store.search("project:work")] == [made.id]
    assert store.search("untitled") == []


def test_with_only_empty_sessions_the_list_says_so(repository, cli):
    Handmade(repository, title="")
    assert "--empty" in cli("list").err
    assert "No session has run" in cli("resume", "-c", "--print", code=1).err


def test_whatever_has_a_trace_of_use_is_not_empty(repository, cli, store):
    rewound = Handmade(repository, title="")
    rewound.turn("First")
    fork = store.fork(rewound.session, before=0).session
    store.rewind(store.plan_rewind(rewound.session, before=0))
    untitled_fork = Handmade(repository, title="", parent_session_id=rewound.id)
    crashed = Handmade(repository, title="")  # its summary still counts no message
    crashed.command("ls")
    damaged = Handmade(repository, title="")
    (damaged.directory / "summary.json").write_text("")
    assert listed(cli) == ids([rewound, fork, untitled_fork, crashed, damaged])


def test_a_headless_run_is_marked_and_not_continued(repository, cli):
    run = Handmade(repository, session_kind="headless", updated_at=LATER)
    assert "headless" in cli("list").out
    assert cli("list", "--json").json[0]["headless"] is True
    assert f"grokview resume {run.id}" in cli("resume", "-c", "--print", code=1).err
    (repository / "below").mkdir()
    typed = Handmade(repository / "below")
    assert typed.id in cli("resume", "-c", "--print").out


def test_groks_worktrees_stay_with_the_project_that_they_came_from(repository, home, cli):
    trees = home / ".grok/worktrees/work"
    (trees / "standalone/.git").mkdir(parents=True)
    standalone = Handmade(trees / "standalone", source_workspace_dir=str(repository))
    removed = Handmade(trees / "removed", source_workspace_dir=str(repository / "below"))
    second_hand = Handmade(trees / "second", source_workspace_dir=str(removed.cwd))
    Handmade(trees / "removed", source_workspace_dir=str(home / "other"))
    Handmade(trees / "circle", source_workspace_dir=str(trees / "circle"))
    assert listed(cli) == ids([standalone, removed, second_hand])
    assert standalone.id in cli("resume", "-c", "--print").out


def test_a_subagent_in_a_worktree_goes_with_its_parent(repository, made, home, store):
    ours = Handmade(home / ".grok/worktrees/work/one", session_kind="subagent")
    Handmade(home / ".grok/worktrees/work/two", session_kind="subagent")
    (made.directory / "subagents" / ours.id).mkdir(parents=True)
    parents = {session.id: session.parent_id for session in store.sessions(repository)}
    assert parents == {made.id: None, ours.id: made.id}


def ran_in(checkout, below="", **summary):
    facts = {"git_root_dir": f"{checkout}/", "git_remotes": [REMOTE], "head_branch": "labels"}
    return Handmade(checkout / below, **(facts | summary))


def test_a_removed_worktree_is_told_from_a_clone(repository, home, cli):
    git(repository, "remote", "add", "origin", "git@example.invalid:me/shop")
    git(repository, "config", "submodule.lib.url", "https://example.invalid/lib")
    (home / "clone/.git").mkdir(parents=True)
    removed = ran_in(home / "labels")
    ran_in(home / "labels", git_remotes=["https://example.invalid/lib"])
    ran_in(home / "clone")
    ran_in(home / "clone", below="deleted")
    ran_in(home / "deleted-clone", head_branch="main")
    ran_in(home / "deleted-fork", git_remotes=[REMOTE, "https://example.invalid/you/shop"])
    assert listed(cli) == {removed.id}


def test_without_a_remote_a_removed_worktree_is_known_by_its_branch(repository, home, cli):
    git(repository, "worktree", "add", "-b", "labels", str(home / "labels"))
    git(repository, "worktree", "remove", str(home / "labels"))
    commit = git(repository, "rev-parse", "labels").strip()
    removed = ran_in(home / "labels", git_remotes=[], head_commit=commit)
    ran_in(home / "other", git_remotes=[], head_commit="1" * 40)
    assert listed(cli) == {removed.id}


@pytest.mark.parametrize("odd", ["\0", "/\0", "/\ud800", "/" + "x" * 5000, 7, [None], {}])
@pytest.mark.parametrize(
    "name", ["source_workspace_dir", "git_root_dir", "git_remotes", "head_branch"]
)
def test_an_odd_summary_ties_a_session_to_no_project(name, odd, repository, home, cli):
    ran_in(home / "gone", **({"git_remotes": [], "head_commit": "1"} | {name: odd}))
    assert listed(cli) == set()


def test_a_worktree_that_is_made_or_removed_meanwhile_is_listed(repository, made):
    made.turn("First")
    store = Store(directory=repository)
    catalog = store.catalog(everywhere=False)
    catalog.load()
    fork = store.fork(made.session, worktree=True).session
    assert catalog.recheck(fork)
    assert ids(catalog.load()) == {made.id, fork.id}
    shutil.rmtree(fork.cwd)
    git(repository, "worktree", "prune")
    finish(catalog.refresh())
    assert ids(catalog.sessions()) == {made.id, fork.id}
    assert ids(store.sessions(repository)) == {made.id, fork.id}
