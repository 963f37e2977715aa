"""The store is not trusted on the way back."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import zstandard

from grokview.store.checkpoints import layout, pruning
from grokview.store.checkpoints.database import checksum
from grokview.store.checkpoints.marks import DamagedCheckpointsError
from grokview.store.disk.config import CheckpointSettings


def tamper(watched, statement, *values):
    """Change the store as somebody would who knows its checksums."""
    with closing(sqlite3.connect(watched.database)) as database, database:
        database.create_function("checksum", 5, checksum)
        database.execute(statement, values)
        database.execute(
            """UPDATE changes SET checksum = checksum(
                   (SELECT CAST(path || name AS BLOB) FROM folders WHERE id = folder),
                   mode, size, hash, reason)"""
        )


@pytest.fixture
def marks(watched):
    first = watched.take()
    (watched.root / "d").mkdir()
    (watched.root / "d/a").write_text("true")
    return first, watched.take()


@pytest.mark.parametrize(
    ("statement", "value"),
    [
        ("UPDATE folders SET path = ? WHERE length(path)", b"../"),
        ("UPDATE folders SET path = ? WHERE length(path)", b"/etc/"),
        ("UPDATE folders SET path = ? WHERE length(path)", b".GIT/hooks/"),
        ("UPDATE changes SET name = ? WHERE size", b"../../a"),
        ("UPDATE changes SET name = ? WHERE size", b"a\0"),
        ("UPDATE changes SET mode = ? WHERE size", 0o060644),
        ("UPDATE changes SET size = ? WHERE size", "large"),
        ("UPDATE changes SET mode = ?, size = 1, hash = x'00' WHERE size IS NULL", 0o120777),
    ],
)
def test_a_path_or_state_that_the_hook_never_writes_is_refused(watched, marks, statement, value):
    tamper(watched, statement, value)
    causes = "the path|kind of file|wrong type|in no directory"
    with pytest.raises(DamagedCheckpointsError, match=causes):
        watched.reader.changes(*marks)
    with pytest.raises(DamagedCheckpointsError, match=causes):
        watched.reader.tree(marks[1])


def test_a_lost_row_does_not_pass_for_an_absent_file(watched, marks):
    tamper(watched, "DELETE FROM changes WHERE size")
    with pytest.raises(DamagedCheckpointsError, match="checksum"):
        watched.reader.changes(*marks)
    with pytest.raises(DamagedCheckpointsError, match="checksum"):
        watched.reader.tree(marks[1])
    pruning.prune(watched.home, CheckpointSettings())
    assert "set aside" in watched.problem()


def test_a_flipped_bit_in_a_mode_is_noticed(watched, marks):
    with closing(sqlite3.connect(watched.database)) as database, database:
        database.execute("UPDATE changes SET mode = mode + 1")
    with pytest.raises(DamagedCheckpointsError, match="checksum"):
        watched.reader.state(marks[1], "d/a")
    pruning.prune(watched.home, CheckpointSettings())
    assert "set aside" in watched.problem()


@pytest.mark.parametrize("pack", [zstandard.compress(b"fake"), b"no pack", 7])
def test_content_that_does_not_match_its_hash_is_refused(watched, marks, pack):
    tamper(watched, "UPDATE packs SET data = ?", pack)
    with pytest.raises(DamagedCheckpointsError, match="hash"):
        watched.stored(marks[1])


def test_a_damaged_copy_comes_back_after_pruning_if_the_file_is_still_there(watched, marks):
    tamper(watched, "UPDATE packs SET data = ?", b"no pack")
    pruning.prune(watched.home, CheckpointSettings())
    watched.take()
    assert watched.stored(marks[1]) == watched.on_disk()


@pytest.mark.parametrize("column", ["event", "time", "position", "head"])
def test_a_mark_that_makes_no_sense_is_refused(watched, marks, column):
    tamper(watched, f"UPDATE marks SET {column} = ?", "--what")
    with pytest.raises(DamagedCheckpointsError):
        watched.reader.marks()


def test_a_mark_that_has_been_pruned_since_has_no_state(watched, marks):
    pruning.delete_all(watched.home)
    watched.take()
    with pytest.raises(DamagedCheckpointsError, match="pruned"):
        watched.reader.tree(marks[0])


def test_reading_writes_nothing(watched, marks):
    def files():
        paths = [layout.store_folder(watched.home), *layout.stored_files(watched.home)]
        return {path: os.stat(path).st_mtime_ns for path in paths}

    before = files()
    assert watched.stored(marks[1]) == watched.on_disk()
    assert watched.reader.state(marks[1], ".git/config").kind == "unknown"
    assert files() == before


def test_without_a_store_there_are_no_marks(watched):
    assert watched.reader.marks() == []
    assert watched.reader.find(["call"]) == []
    assert not Path(watched.home).exists()
