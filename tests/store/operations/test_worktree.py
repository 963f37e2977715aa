"""A worktree fork is exact or says where it may not be, and a killed one can be cleared up."""

import itertools
import os
import shutil
import time
from pathlib import Path

import pytest

from tests.store.transaction.test_all_or_nothing import killed_at
from tests.support import commit_everything, edit, git, shell, tick


def files_of(root):
    return {
        str(path.relative_to(root)): (
            os.readlink(path) if path.is_symlink() else (path.read_bytes(), path.stat().st_mode)
        )
        for path in Path(root).rglob("*")
        if ".git" not in path.relative_to(root).parts and (path.is_file() or path.is_symlink())
    }


async def session_that(store, workspace, *commands):
    tick()
    async with store.record(workspace) as recording:
        recording.prompt("Talk")
        recording.end_turn()
        recording.prompt("Work")
        for command in commands:
            shell(recording, command)
    return recording.session


@pytest.mark.parametrize(
    "settings",
    [
        ["config core.autocrlf true"],
        ["config core.fileMode false", "config core.symlinks false"],
        ["config status.showUntrackedFiles no", "update-index --assume-unchanged a"],
        ["config filter.shout.smudge rev", "config diff.relative true"],
        ["sparse-checkout set kept"],
    ],
    ids=lambda settings: settings[0],
)
async def test_git_settings_change_nothing(settings, project, store, workspace, monkeypatch):
    (workspace / "link").symlink_to("a")
    project({"a": "a\n", "kept/b": "bb1\n", "far/c": "c\n", ".gitattributes": "b filter=shout\n"})
    for setting in settings:
        git(workspace, *setting.split())
    (workspace / "a").write_text("mine\n")
    (workspace / "kept/b").chmod(0o700)
    (workspace / "new\nline").write_text("untracked\n")
    session = await session_that(store, workspace)
    monkeypatch.setenv("GIT_DIR", "/nowhere")
    fork = store.fork(session, before=1, worktree=True)
    assert files_of(fork.session.cwd) == files_of(workspace)
    assert len(fork.warnings) == 1


@pytest.mark.parametrize(
    "command",
    [
        "git checkout -q -- .",
        "mv src lib",
        "chmod +x dirty",
        "mkdir ../new && mv src/a ../new/b && rm -r src && mv ../new src && touch src/c",
        "git sparse-checkout set elsewhere",
        "echo untracked > .gitignore",
        "git -c user.name=n -c user.email=e stash -u",
        "git checkout -b new && git add . && git -c user.name=n -c user.email=e commit -m x"
        " && git checkout -",
        "rm -r src; echo x > src",
        "for n in $(seq 20); do echo $n > new$n; done",
    ],
)
async def test_every_file_that_differs_is_named(command, project, store, workspace):
    project({"dirty": "committed", "src/a": "a"})
    (workspace / "dirty").write_text("mine")
    (workspace / "untracked").write_text("mine")
    then = files_of(workspace)
    fork = store.fork(await session_that(store, workspace, command), before=1, worktree=True)
    made = files_of(fork.session.cwd)
    named = set(fork.warnings[-1].partition("then: ")[2].rstrip(".").split(", "))
    assert {name for name in {*made, *then} if made.get(name) != then.get(name)} <= named
    assert set(files_of(workspace)) - set(then) <= named


async def test_a_file_that_came_in_a_moved_directory_is_named(project, store, workspace, home):
    project({"vendor/lib": "first", "src/same": "same"})
    (home / "second").mkdir()
    (home / "second/lib").write_text("second")
    command = "rm -r vendor && mv ../second vendor && touch vendor/new src/new"
    fork = store.fork(await session_that(store, workspace, command), before=1, worktree=True)
    assert fork.warnings[-1].endswith("then: src/new, vendor/lib, vendor/new.")


async def test_a_home_that_is_a_repository_is_not_copied(store, workspace, home):
    (home / ".profile").write_text("committed")
    commit_everything(home)
    for path in (home / "private", workspace / "a"):
        path.write_text("text")
    fork = store.fork(await session_that(store, workspace), worktree=True)
    assert sorted(files_of(Path(fork.session.cwd).parent)) == [".profile", "work/a"]


async def test_a_worktree_of_a_worktree(project, store, workspace):
    project({"a": "committed"})
    first = store.fork(await session_that(store, workspace), worktree=True).session
    Path(first.cwd, "a").write_text("changed there")
    second = store.fork(first, worktree=True).session
    assert files_of(second.cwd) == files_of(first.cwd)


async def test_a_removed_file_that_only_another_session_knew(project, store, workspace):
    project({"a": "a"})
    async with store.record(workspace) as neighbour:
        neighbour.prompt("Write")
        edit(neighbour, "notes", "text")
    session = await session_that(store, workspace, "rm notes")
    assert store.fork(session, before=1, worktree=True).warnings[-1].endswith("then: notes.")


def traces(store, workspace, home):
    """Whatever a worktree fork makes."""
    return (
        git(workspace, "for-each-ref"),
        git(workspace, "worktree", "list"),
        sorted(home.glob(".local/state/grokview/worktrees/*")),
        sorted(store.home.glob("sessions/.grokview-*")),
    )


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
async def test_doctor_clears_up_after_a_kill_at_any_write(project, store, workspace, home, cli):
    project({"a": "a"})
    session = await session_that(store, workspace, "echo x > b")
    before = traces(store, workspace, home)
    worktrees_found = 0
    for at in itertools.count():
        killed_at(at, lambda: store.fork(session, before=1, worktree=True))
        findings = cli("doctor", "--repair", "--json").json
        assert all(finding["repaired"] for finding in findings)
        assert cli("doctor", "--json").json == []
        if len(store.sessions()) > 1:
            break
        assert traces(store, workspace, home) == before
        worktrees_found += any("left the worktree" in finding["problem"] for finding in findings)
    assert worktrees_found > 3
    assert Path(store.sessions()[0].cwd, "a").read_text() == "a"


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
async def test_a_leftover_that_was_worked_in_stays(project, store, workspace, home, cli):
    project({"a": "a"})
    session = await session_that(store, workspace)
    for at in itertools.count():
        assert killed_at(at, lambda: store.fork(session, before=1, worktree=True))
        if found := list(home.glob(".local/state/grokview/worktrees/*/a")):
            break
    shutil.rmtree(session.directory)  # its leftovers are found all the same
    os.utime(found[0], (time.time() + 3600,) * 2)
    notes = [finding["note"] for finding in cli("doctor", "--repair", "--json").json]
    assert any("worked in since" in note for note in notes)
    assert found[0].exists()
