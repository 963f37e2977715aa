"""Age and size are bounded, and what is dropped leaves the disk."""

import os
import random
import time
from pathlib import Path

from grokview.store.checkpoints import layout, status, upkeep
from grokview.store.checkpoints.pruning import FORGOTTEN, forget, prune
from grokview.store.checkpoints.taking import take_checkpoint
from grokview.store.disk.config import CheckpointSettings

DAY = 24 * 3600
NOISE_BYTES = 100_000


def noise(seed):
    """Return bytes that do not compress, and so can be found in the store."""
    return random.Random(seed).randbytes(NOISE_BYTES)


def take_versions(watched, days_ago):
    """Take a checkpoint of another version of one file for each day. Return the truths."""
    (watched.root / "steady").write_text("steady")
    truths = []
    for days in days_ago:
        (watched.root / "noise").write_bytes(noise(days))
        when = time.time() - days * DAY
        assert take_checkpoint(watched.home, watched.payload(), clock=lambda when=when: when)
        truths.append(watched.on_disk())
    return truths


def everything_stored(watched):
    return b"".join(Path(path).read_bytes() for path in layout.stored_files(watched.home))


def test_old_checkpoints_go_and_the_rest_stay_whole(watched):
    truths = take_versions(watched, [50, 40, 20, 1])
    assert prune(watched.home, CheckpointSettings()) > 1.9 * NOISE_BYTES
    assert [watched.stored(mark) for mark in watched.reader.marks()] == truths[2:]


def test_a_workspace_that_is_no_longer_used_goes_altogether(watched):
    take_versions(watched, [50])
    prune(watched.home, CheckpointSettings())
    assert layout.total_bytes(watched.home) == 0
    assert status.workspaces(watched.home) == []


def test_the_oldest_go_until_the_rest_fit(watched):
    truths = take_versions(watched, [6, 5, 4, 3, 2, 1])
    prune(watched.home, CheckpointSettings(max_total_mb=0.4))
    assert layout.total_bytes(watched.home) < 0.4 * 2**20
    assert [watched.stored(mark) for mark in watched.reader.marks()] == truths[3:]


def test_a_new_session_prunes(watched):
    take_versions(watched, [50, 1])
    upkeep.run_hook(str(watched.home), watched.payload("session_start"), None)
    assert len(watched.reader.marks()) == 1


def test_a_mistyped_limit_prunes_nothing(watched):
    take_versions(watched, [50, 1])
    watched.set_limits(max_age_dyas=365)
    upkeep.run_hook(str(watched.home), watched.payload("session_start"), None)
    assert len(watched.reader.marks()) == 2


def test_an_open_session_has_pruning_done_aside_when_it_is_due(watched, monkeypatch):
    started = []
    monkeypatch.setattr(upkeep, "_start_in_background", lambda *given: started.append(given))

    def starts_pruning():
        started.clear()
        upkeep.run_hook(str(watched.home), watched.payload(), None)
        return bool(started)

    take_versions(watched, [3, 2, 1])
    assert not starts_pruning()
    os.utime(Path(layout.store_folder(watched.home), "pruned"), (1, 1))
    assert starts_pruning()
    upkeep.run_hook(str(watched.home), watched.payload("upkeep"), None)
    assert not starts_pruning()
    watched.set_limits(max_total_mb=0.2)
    (watched.root / "steady").write_text("changed")
    assert starts_pruning()


def test_forgetting_leaves_nothing_that_only_those_sessions_saw(watched):
    truths = take_versions(watched, [1])
    (watched.root / "noise").write_bytes(noise("for a fork"))
    watched.take(sessionId="gone", toolUseId="shared")
    truths.append(watched.on_disk())
    (watched.root / "secret-folder").mkdir()
    (watched.root / "secret-folder/secret-name").write_bytes(noise("secret"))
    watched.take(sessionId="gone", toolUseId="own")
    samples = [noise("secret")[start : start + 16] for start in range(0, NOISE_BYTES, 500)]
    assert any(sample in everything_stored(watched) for sample in samples)

    forget(watched.home, ["gone"], keep_ids=["shared"])

    left = everything_stored(watched)
    assert not any(sample in left for sample in [*samples, b"secret-"])
    *kept, forgotten = watched.reader.marks()
    assert [watched.stored(mark) for mark in kept] == truths
    assert (forgotten.session_id, forgotten.is_whole) == (FORGOTTEN, False)
    assert watched.stored(watched.take()) == watched.on_disk()


def test_status_tells_of_a_damaged_store_and_pruning_sets_it_aside(watched):
    mark = watched.take()
    size = layout.total_bytes(watched.home)
    assert status.workspaces(watched.home) == [(str(watched.root), size, mark.time, None)]
    Path(watched.database).write_bytes(b"garbage" * 1000)
    assert "damaged" in watched.problem()
    prune(watched.home, CheckpointSettings())
    assert "set aside" in watched.problem()
