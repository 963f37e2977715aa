"""A checkpoint holds what the workspace held."""

import contextlib
import os
import random
import shutil
from types import SimpleNamespace

import pytest

from grokview.store.checkpoints import layout, pruning, stat_cache, survey
from grokview.store.checkpoints.deadline import Deadline
from grokview.store.checkpoints.problems import OutOfTimeError
from tests.store.checkpoints.conftest import Watched

GIT = "git -c user.name=dev -c user.email=dev@example.invalid"
COMMIT = f"git init -q && git add -A && {GIT} commit -qm start"
NAMES = ("a", "b", ":(glob)*", "new\nline", os.fsdecode(b"caf\xe9"))


def change_at_random(root, rng):
    def some_path():
        path = root.joinpath(*rng.choices(NAMES, k=rng.randint(1, 3)))
        return root / "a" if any(parent.is_symlink() for parent in path.parents) else path

    path = some_path()
    action = rng.choice(["write", "write", "write", "folder", "link", "remove", "move", "mode"])
    with contextlib.suppress(OSError):
        if action in ("link", "remove", "folder"):
            shutil.rmtree(path, ignore_errors=True)
            path.unlink(missing_ok=True)
        if action == "write" and not path.is_symlink():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(rng.randbytes(rng.choice([0, 2, 2])))
            os.utime(path, (1, 1))
        elif action == "folder":
            path.mkdir(parents=True)
        elif action == "link":
            path.symlink_to(rng.choice(NAMES))
        elif action == "move":
            path.rename(some_path())
        elif action == "mode" and not path.is_symlink():
            path.chmod(rng.choice([0o700, 0o755, 0o1770]))


def run_out_of_time(watched, monkeypatch, checks):
    """Take a checkpoint that gives up after so many looks at the clock."""
    left = iter(range(checks))

    def check(_deadline):
        if next(left, None) is None:
            raise OutOfTimeError

    with monkeypatch.context() as patch:
        patch.setattr(Deadline, "check", check)
        watched.attempt(sessionId="hurried")


@pytest.mark.parametrize("seed", range(2))
def test_every_mark_keeps_its_tree_through_timeouts_and_forgetting(watched, monkeypatch, seed):
    rng = random.Random(seed)
    watched.run("git init -q")
    truths = {}
    for _ in range(10):
        for _ in range(8):
            change_at_random(watched.root, rng)
        if rng.random() < 0.3:
            run_out_of_time(watched, monkeypatch, checks=rng.randrange(12))
        elif truths and rng.random() < 0.3:
            watched.take(sessionId="hurried")
            pruning.forget(watched.home, ["hurried"])
        else:
            truths[watched.take()] = watched.on_disk()
    assert len(truths) > 1
    earlier = next(iter(truths))
    for mark, truth in truths.items():
        assert watched.stored(mark) == truth
        before = truths[earlier]
        differing = {path for path in {*before, *truth} if before.get(path) != truth.get(path)}
        assert {change.path for change in watched.reader.changes(earlier, mark)} == differing
        earlier = mark


@pytest.mark.parametrize(
    ("ctime", "seen_at", "is_trusted"),
    [(10.5, 10.501, False), (10.5, 10.6, True), (10, 11.5, False), (10, 12.5, True)],
)
def test_a_stamp_from_the_clock_tick_of_the_scan_is_not_trusted(ctime, seen_at, is_trusted):
    status = SimpleNamespace(
        st_mode=0, st_ino=1, st_size=2, st_mtime_ns=2**70, st_ctime_ns=int(ctime * 10**9)
    )
    kept = stat_cache.stamp_to_keep(status, int(seen_at * 10**9))
    assert (kept == stat_cache.stamp_of(status)) == is_trusted


def test_an_emptied_gitignore_creates_nothing(watched):
    watched.set_limits(max_ignored_file_kb=1)
    watched.run("printf 'deps/\\n.env\\n*.log\\n' >.gitignore; mkdir -p deps/x; echo 1 >deps/x/y")
    watched.run("echo KEY >.env; seq 1000 >big.log")
    assert watched.changes(": >.gitignore") == {
        ".gitignore": ("file", "file"),
        "deps/x": ("unknown", "directory"),
        "deps/x/y": ("unknown", "file"),
    }
    first = watched.reader.marks()[0]
    assert watched.stored(first)[".env"][2] == b"KEY\n"
    assert watched.reader.state(first, "big.log").reason == "ignored"
    assert watched.changes("echo x/ >deps/.gitignore") == {
        "deps/.gitignore": ("absent", "file"),
        "deps/x/y": ("file", "unknown"),
    }


def test_what_is_not_stored_is_present_and_its_changes_show(watched):
    watched.set_limits(max_file_mb=0.001)
    watched.run("seq 1000 >large; echo >grows; mkfifo pipe")
    assert watched.changes("seq 1001 >large; seq 1000 >grows; rm pipe") == {
        "large": ("unstored", "unstored"),
        "grows": ("file", "unstored"),
        "pipe": ("unstored", "absent"),
    }
    watched.set_limits(max_file_mb=1)
    watched.attempt("session_start")
    assert watched.stored(watched.take()) == watched.on_disk()


def test_a_directory_that_cannot_be_listed_is_not_taken_for_empty(watched, monkeypatch):
    watched.run("mkdir shut; echo >shut/file")
    earlier = watched.take()
    watched.run("chmod 700 shut")
    monkeypatch.setattr(survey, "_can_walk", lambda path: False)  # root may enter anything
    changes = watched.reader.changes(earlier, watched.take())
    assert [(after.kind, after.reason) for _, _, after in changes] == [
        ("unstored", "unreadable"),
        ("unknown", "unreadable"),
    ]


def test_only_so_many_ignored_files_are_stored(watched, monkeypatch):
    monkeypatch.setattr(survey, "_MOST_IGNORED_FILES", 2)
    watched.run("printf '*.o\\n.env' >.gitignore; mkdir z; touch 1.o 2.o 3.o z/.env")
    tree = watched.reader.tree(watched.take())
    assert [path for path, state in tree.items() if state.kind == "unstored"] == ["3.o"]


def test_each_repository_decides_for_its_own_paths(watched):
    watched.run("mkdir -p out/deep inner/out inner/tmp; touch out/kept out/deep/x inner/out/y")
    watched.run("echo out/ >.gitignore; git init -q; git add -f out/kept")
    watched.run("cd inner; git init -q; mkdir -p .git/info; echo tmp >.git/info/exclude")
    watched.run("mkdir broken; echo 'gitdir: /nowhere' >broken/.git; touch broken/z")
    kinds = {path: state.kind for path, state in watched.reader.tree(watched.take()).items()}
    assert {kinds[path] for path in ("out/kept", "inner/out/y", "broken/z")} == {"file"}
    assert {kinds[path] for path in ("out/deep", "inner/tmp")} == {"unstored"}
    assert not any(".git" in path.split("/") for path in kinds)


def test_a_stash_is_seen_and_git_is_left_alone(watched, monkeypatch):
    watched.run(f"echo 1 >a; {COMMIT}; git pack-refs --all; echo 2 >a; echo 3 >new")
    index = (watched.root / ".git/index").read_bytes()
    head = (watched.root / ".git/packed-refs").read_text().split()[-2]
    with monkeypatch.context() as patch:
        patch.setenv("GIT_DIR", "/nowhere")
        assert watched.take().head == head
    assert (watched.root / ".git/index").read_bytes() == index
    assert watched.changes(f"{GIT} stash -u") == {"a": ("file", "file"), "new": ("file", "absent")}


def test_a_worktree_shares_its_repositorys_copies(watched):
    (watched.root / "noise").write_bytes(random.Random(0).randbytes(200_000))
    watched.run(f"{COMMIT}; git worktree add -q ../other")
    mark = watched.take("user_prompt_submit", promptId="shared")
    other = Watched(watched.home, watched.root.parent / "other")
    other_mark = other.take()
    assert other.stored(other_mark) == watched.stored(mark)
    assert other_mark.head == mark.head
    assert other.reader.find(["shared", "unknown"]) == [mark]
    assert layout.total_bytes(watched.home) < 300_000


def test_files_in_a_moved_directory_changed_when_it_moved(watched):
    watched.run("mkdir -p old/inner; echo >old/inner/file")
    earlier = watched.take()
    watched.run("mv old new")
    moved_at = (watched.root / "new").stat().st_ctime_ns / 1e9
    changes = watched.reader.changes(earlier, watched.take())
    assert len(changes) == 6
    assert all(after.changed_at >= moved_at for _, _, after in changes)


def test_groks_home_inside_the_workspace_is_not_copied(workspace):
    watched = Watched(workspace / "grok-home", workspace)
    assert watched.reader.tree(watched.take())["grok-home"].kind == "unstored"
