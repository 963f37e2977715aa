"""A failure at every write of a transaction in which files, links and directories change places."""

import itertools
import os

import pytest

from grokview.store import StoreError
from grokview.store.disk.states import ABSENT, FileState, read_in_place
from grokview.store.transaction.commit import Directories, Write, commit
from grokview.store.transaction.journal import Journal
from grokview.store.transaction.manifest import Manifest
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
