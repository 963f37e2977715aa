"""Deleting and restoring: all or nothing, on one file system or two."""

import errno
import os
import shutil

import pytest

from grokview.store import RefusedError, StoreError, UsageError
from grokview.store.disk import writing
from tests.support import Handmade, held_open, tree


def spawn(parent, cwd):
    child = Handmade(cwd, "Helper", session_kind="subagent")
    child.turn("Look")
    (parent.directory / "subagents" / child.id).mkdir(parents=True)
    parent.update("subagent_spawned", subagent_id=child.id, child_session_id=child.id)
    return child


@pytest.fixture
def family(made, home):
    made.prompt("Delegate")
    child = spawn(made, home / "elsewhere")
    made.end()
    (made.directory / "link").symlink_to("nowhere")
    made.log.chmod(0o640)
    return made, child


def exactly(*sessions):
    paths = [path for each in sessions for path in (each.directory, *each.directory.rglob("*"))]
    times = {path: path.lstat().st_mtime_ns for path in paths}
    return tree(*(each.directory for each in sessions)), times


@pytest.fixture
def two_disks(monkeypatch):
    rename = os.rename

    def within_one_disk(source, target):
        if ("/trash-1/" in str(source)) != ("/trash-1/" in str(target)):
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        rename(source, target)

    monkeypatch.setattr(os, "rename", within_one_disk)


@pytest.mark.parametrize("disks", [1, 2])
def test_a_session_and_its_subagents_come_back_exactly(family, store, request, disks, home):
    if disks == 2:
        request.getfixturevalue("two_disks")
    made, child = family
    grandchild = spawn(child, home / "elsewhere")
    before = exactly(made, child, grandchild)
    [deleted] = store.delete(made.session)
    assert (deleted.id, deleted.subagent_count) == (made.id, 2)
    assert (store.sessions(), store.trash()) == ([], [deleted])
    assert store.restore(deleted).id == made.id
    assert (exactly(made, child, grandchild), store.trash()) == (before, [])


class Killed(BaseException):
    """Once it has been raised, no further step reaches the disk."""


@pytest.mark.parametrize(("verb", "is_kill"), [("delete", 1), ("restore", 1), ("delete", 0)])
@pytest.mark.usefixtures("two_disks")
def test_a_failure_or_a_kill_at_any_step_loses_nothing(family, store, monkeypatch, verb, is_kill):
    monkeypatch.setattr(writing, "sync", lambda _descriptor: None)
    monkeypatch.setattr("grokview.store.sources.grok.running.process_ids", list)
    before = exactly(*family)
    session = family[0].session
    steps_left = None

    def failing(call):
        def step(*arguments):
            nonlocal steps_left
            if steps_left is not None:
                steps_left -= 1
                if is_kill and steps_left < 0:
                    raise Killed
                if steps_left == -1:
                    raise OSError(errno.ENOSPC, "No space left on device")
            return call(*arguments)

        return step

    for name in ("rename", "replace", "rmdir"):
        monkeypatch.setattr(os, name, failing(getattr(os, name)))
    for steps in range(100):
        subject = store.delete(session)[0] if verb == "restore" else session
        steps_left = steps
        try:
            getattr(store, verb)(subject)
        except StoreError:
            assert exactly(*family) == before
        except Killed:
            pass
        has_failed = steps_left < 0
        steps_left = None
        trashed = store.trash()
        assert len(store.sessions()) == (0 if trashed else 2)
        if trashed:
            store.restore(trashed[0])
        assert exactly(*family) == before
        assert not list(store.home.parent.rglob(".grokview-moving-*"))
        if not has_failed:
            break
    assert 10 < steps < 99


@pytest.mark.usefixtures("two_disks")
def test_a_session_that_changes_while_it_is_copied_stays(made, store, monkeypatch):
    made.turn("Hello")
    copystat = shutil.copystat

    def and_go_on(source, *arguments, **options):
        copystat(source, *arguments, **options)
        if source == made.directory:
            made.turn("Meanwhile")

    monkeypatch.setattr(shutil, "copystat", and_go_on)
    with pytest.raises(RefusedError, match="differs"):
        store.delete(made.session)
    assert (store.read(made.session).prompt_count, store.trash()) == (2, [])


def test_nothing_goes_if_grok_holds_one_subagent(family, store, workspace):
    made, child = family
    other = Handmade(workspace)
    with held_open(child.directory), pytest.raises(RefusedError, match="the subagent Helper"):
        store.delete(other.session, made.session)
    assert len(store.sessions()) == 3


def test_a_subagent_goes_with_the_last_session_that_needs_it(family, store):
    made, child = family
    fork = store.fork(made.session).session
    with pytest.raises(RefusedError, match="is a subagent of"):
        store.delete(child.session)
    [parent] = store.delete(made.session)
    assert {each.id: each.parent_id for each in store.sessions()}[child.id] == fork.id
    [forked] = store.delete(fork)
    assert store.sessions() == []
    store.empty_trash([forked])
    store.restore(parent)
    assert {each.id for each in store.sessions()} == {made.id, child.id}
    assert not list(store.home.glob("sessions/.grokview*"))


def test_restoring_never_writes_over_a_session(made, store):
    [deleted] = store.delete(made.session)
    made.directory.mkdir()
    with pytest.raises(RefusedError, match="write over"):
        store.restore(deleted)
    assert store.trash() == [deleted]


def test_a_session_can_be_restored_though_its_note_is_damaged(made, store, home):
    store.delete(made.session)
    next(home.rglob("about.json")).write_text("{")
    assert store.restore(store.trash()[0]).directory == made.directory


def test_another_tools_session_says_why_it_stays(made, store):
    foreign = made.session._replace(source="claude")
    with pytest.raises(UsageError, match="Delete it in the tool"):
        store.delete(foreign)
    with pytest.raises(UsageError, match="Rename it in the tool"):
        store.rename(foreign, "New")


def test_the_commands(made, cli):
    made.turn("Hello")
    assert cli("rename", made.id, " New\x07 name ", "--json").json[0]["title"] == "New name"
    for misuse in ([], ["x" * 101], [" "], ["x", "--auto"]):
        cli("rename", made.id, *misuse, code=2)
    cli("pin", "new name")
    cli("delete", "new name")
    assert "--yes destroys 1 session" in cli("trash", "empty").err
    assert [row["id"] for row in cli("trash", "list", "--json").json] == [made.id]
    cli("trash", "restore", "old name", code=1)
    cli("trash", "restore", made.id[:6])
    assert cli("list", "--all", "--json").json[0]["pinned"]
    cli("pin", made.id, "--off")
    assert cli("rename", made.id, "--auto", "--json").json[0]["title"] == "Hello"
    assert not cli("list", "--all", "--json").json[0]["pinned"]
