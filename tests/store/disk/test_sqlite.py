"""The cache's databases: their journal mode, and their earlier versions."""

import asyncio
import contextlib
from types import SimpleNamespace

import psutil
import pytest

from grokview.store.disk.mounts import is_on_network
from grokview.store.disk.sqlite import connect
from tests.support import Handmade

SCHEMA = "CREATE TABLE things(name)"


@pytest.fixture
def mount(monkeypatch):
    """Returns a function that adds to a made-up table of mounts."""
    table = []
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: table)

    def add(point, kind):
        table.append(SimpleNamespace(mountpoint=str(point), fstype=kind))

    add("/", "ext4")
    return add


def journal_mode(path):
    with contextlib.closing(connect(path, SCHEMA)) as database:
        return database.execute("PRAGMA journal_mode").fetchone()[0]


@pytest.mark.parametrize(
    ("kind", "mode"),
    [
        ("nfs4", "delete"),
        ("smbfs", "delete"),
        ("fuse.sshfs", "delete"),
        ("apfs", "wal"),
        ("fuseblk", "wal"),
    ],
)
def test_wal_is_only_for_local_disks(kind, mode, home, mount):
    mount(home, "autofs")
    mount(home, kind)
    assert journal_mode(home / "cache/things-1.sqlite") == mode


def test_the_nearest_mount_decides_wherever_links_lead(home, mount):
    mount(home / "net", "nfs")
    mount(home / "net/scratch", "xfs")
    (home / "link").symlink_to(home / "net")
    assert is_on_network(home / "link/file")
    assert not is_on_network(home / "net/scratch/file")
    assert not is_on_network(home / "network/file")


def test_macos_may_name_a_mount_by_its_data_volume(mount):
    mount("/System/Volumes/Data/Users/dev", "nfs")
    assert is_on_network("/Users/dev/Library/Caches")


def test_a_later_start_does_not_read_the_mounts(home, mount, monkeypatch):
    journal_mode(home / "things-1.sqlite")
    monkeypatch.delattr(psutil, "disk_partitions")
    assert journal_mode(home / "things-1.sqlite") == "wal"


async def test_a_search_answers_on_a_network_while_the_index_grows(home, workspace, mount, store):
    mount(home, "nfs")
    for number in range(30):
        Handmade(workspace).turn(f"Feed tapir {number}")
    with contextlib.closing(store.searcher()) as searcher:
        updating = asyncio.create_task(searcher.update(lambda: None))
        while not updating.done():
            await searcher.find("tapir", [])
        await updating
        await searcher.find("tapir", [])
        assert len(searcher.hits) == 30
        assert not list(home.rglob("*-wal"))


def test_making_a_cache_removes_only_its_earlier_versions(home):
    outdated = ["things-1.sqlite", "things-1.sqlite-wal", "things-1.feed.lock"]
    kept = ["things-10.sqlite", "others-1.sqlite", "things-1.txt"]
    for name in outdated + kept:
        (home / name).touch()
    journal_mode(home / "things-2.sqlite")
    assert [name for name in outdated + kept if (home / name).exists()] == kept
