"""A failure at every write of a transaction in which files, links and directories change places."""

import itertools
import os
import stat

import pytest

from grokview.store import StoreError
from grokview.store.disk.states import ABSENT, FileState, read_in_place
from grokview.store.transaction.commit import Directories, Write, commit
from grokview.store.transaction.journal import Journal
from grokview.store.transaction.manifest import Manifest
from grokview.store.transaction.side_by_side import MOST_IN_TURN
from tests.store.transaction.test_all_or_nothing import disk_full, sabotage
from tests.support import tree

NEW = {
    "file": ABSENT,
    "file/below/x": FileState(b"x", 0o600),
    "folder/below/y": ABSENT,
    "folder": FileState(b"file", is_link=True),
    "link": ABSENT,
    "link/z": FileState(b"inside", 0o644),
}


def test_a_failure_at_any_write_leaves_all_as_it_was(home, workspace):
    outside = home / "outside"
    (workspace / "folder/below").mkdir(parents=True)
    (outside / "empty").mkdir(parents=True)
    for path in (workspace / "file", workspace / "folder/below/y", outside / "z"):
        path.write_text("old")
    (workspace / "link").symlink_to(outside)
    start = tree(workspace, outside)
    start_outside = tree(outside)
    writes = [
        Write(path=workspace / name, name=name, old=read_in_place(workspace / name), new=new)
        for name, new in NEW.items()
    ]
    directories = Directories(wanted=[str(workspace / "link/empty")])
    journal = Journal(home / "journal", "subject")

    for at in itertools.count():
        manifest = Manifest(kind="test", workspace=str(workspace), created_at="now")
        with journal.held(), pytest.MonkeyPatch.context() as patch:
            patch.setattr(os, "fsync", lambda _descriptor: None)
            sabotage(patch, at, disk_full)
            try:
                commit(journal, manifest, writes, directories=directories)
            except StoreError:
                assert tree(workspace, outside) == start
                continue
        break
    assert at > len(NEW)
    assert {name: read_in_place(workspace / name) for name in NEW} == NEW
    assert tree(outside) == start_outside


def test_read_only_directories_are_open_only_while_they_are_written(home, workspace):
    for name in ("removed", "unlocked"):
        (workspace / name).mkdir()
        (workspace / name / "x").write_text("old")
        (workspace / name).chmod(0o555)
    start = tree(workspace)
    new = {"removed/x": ABSENT, "unlocked/x": FileState(b"new"), "made/x": FileState(b"new")}
    writes = [
        Write(path=workspace / name, name=name, old=read_in_place(workspace / name), new=state)
        for name, state in new.items()
    ]
    directories = Directories(
        modes={str(workspace / "made"): 0o500}, new_modes={str(workspace / "unlocked"): 0o750}
    )
    journal = Journal(home / "journal", "subject")
    replace = os.replace

    def replace_as_an_ordinary_user(source, target):
        assert os.stat(os.path.dirname(target)).st_mode & stat.S_IWUSR
        replace(source, target)

    for at in itertools.count():
        manifest = Manifest(kind="test", workspace=str(workspace), created_at="now")
        with journal.held(), pytest.MonkeyPatch.context() as patch:
            patch.setattr(os, "fsync", lambda _descriptor: None)
            patch.setattr(os, "replace", replace_as_an_ordinary_user)
            sabotage(patch, at, disk_full)
            try:
                commit(journal, manifest, writes, directories=directories)
            except StoreError:
                assert tree(workspace) == start
                continue
        break
    modes = {name: stat.S_IMODE((workspace / name).stat().st_mode) for name in ("made", "unlocked")}
    assert modes == {"made": 0o500, "unlocked": 0o750}
    assert {name: read_in_place(workspace / name).data for name in new} == {
        name: state.data for name, state in new.items()
    }


def test_many_files_are_written_whole_or_not_at_all(home, workspace, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _descriptor: None)
    paths = [workspace / str(number) for number in range(MOST_IN_TURN + 1)]
    writes = [Write(path=path, name="", old=ABSENT, new=FileState(bytes(path))) for path in paths]
    journal = Journal(home / "journal", "subject")
    manifest = Manifest(kind="test", workspace=str(workspace), created_at="now")

    def cancel(_fraction):
        raise KeyboardInterrupt

    with journal.held():
        with pytest.raises(KeyboardInterrupt):
            commit(journal, manifest, writes, progress=cancel)
        assert not any(workspace.iterdir())
        commit(journal, manifest, writes)
    assert all(path.read_bytes() == bytes(path) for path in paths)
