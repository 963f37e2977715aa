"""A failure, and then a kill, at every single write of a rewind, an undo and a fork."""

import errno
import itertools
import os
import shutil

import pytest

from grokview.store import StoreError
from grokview.store.transaction import journal
from tests.support import tree

WRITES = ("write", "replace", "rename", "unlink", "mkdir", "rmdir", "fsync", "ftruncate", "chmod")


def sabotage(patch, at, strike):
    """Make the write numbered `at` fail. Returns a list that is filled if it was reached."""
    count, reached = itertools.count(), []

    def guarded(real):
        def write(*arguments, **options):
            if next(count) == at:
                reached.append(real.__name__)
                if real.__name__ == "write":
                    real(arguments[0], arguments[1][: len(arguments[1]) // 2])
                strike()
            return real(*arguments, **options)

        return write

    for name in WRITES:
        patch.setattr(os, name, guarded(getattr(os, name)))
    return reached


def disk_full():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


class Trial:
    def __init__(self, home, case, store, action):
        self.home, self.case, self.store, self.action = home, case, store, action

    def prepare(self):
        for child in self.home.iterdir():
            shutil.rmtree(child)
        self.recorded = self.case("conflicts")
        store, session = self.store, self.recorded.session
        plan = store.plan_rewind(session, 1)
        self.original = self.state()
        if self.action == "rewind":
            self.before = self.original
            return lambda: store.rewind(plan, plan.choices("overwrite"))
        store.rewind(plan, plan.choices("overwrite"))
        self.before, undo = self.state(), store.plan_undo(session)
        return lambda: store.undo(undo)

    def state(self):
        return tree(self.recorded.cwd, self.recorded.directory)

    def check_done(self):
        if self.action == "rewind":
            assert (self.recorded.cwd / "clean.py").read_text() == "a = 1\n"
            self.store.undo(self.store.plan_undo(self.recorded.session))
        assert self.state() == self.original


@pytest.fixture(params=["rewind", "undo"])
def trial(request, home, case, store):
    return Trial(home, case, store, request.param)


def test_a_failure_at_any_write_is_rolled_back_at_once(trial):
    for at in itertools.count():
        work = trial.prepare()
        with pytest.MonkeyPatch.context() as patch:
            reached = sabotage(patch, at, disk_full)
            try:
                work()
                failure = None
            except StoreError as error:
                failure = str(error)
        if failure:
            assert "No space left" in failure
            assert trial.state() == trial.before, (at, reached)
            assert trial.store.examine(trial.recorded.session) == []
        else:
            trial.check_done()
        if not reached:
            break
    assert at > 40


def killed_at(at, work):
    if not (child := os.fork()):
        try:
            sabotage(pytest.MonkeyPatch(), at, lambda: os._exit(9))
            work()
            os._exit(0)
        finally:
            os._exit(1)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert code in (0, 9)
    return code == 9


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_after_a_kill_at_any_write_readers_warn_and_doctor_rolls_back(trial):
    for at in itertools.count():
        if not killed_at(at, trial.prepare()):
            break
        session, torn = trial.recorded.session, trial.state()
        warned = any("interrupted" in text for text in trial.store.read(session).warnings)
        assert trial.state() == torn
        trial.store.examine(session, repair=True)
        assert warned or trial.state() == torn
        if trial.state() != trial.before:
            trial.check_done()
    assert at > 40


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_recovery_leaves_and_reports_a_file_that_has_changed_since(home, case, store, cli):
    trial = Trial(home, case, store, "rewind")
    for at in itertools.count():
        assert killed_at(at, trial.prepare())
        if (trial.recorded.cwd / "clean.py").read_text() == "a = 1\n":
            break
    (trial.recorded.cwd / "clean.py").write_text("mine\n")
    result = cli("rewind", trial.recorded.id, "--before", 2, "--mode", "conversation", "--yes")
    assert "clean.py has changed since, and stays as it is" in result.err
    assert (trial.recorded.cwd / "clean.py").read_text() == "mine\n"
    assert "line two" in (trial.recorded.cwd / "edited.py").read_text()


def test_a_cancelled_rewind_changes_nothing(case, store):
    def cancel_late(share):
        if share > 0.7:
            raise KeyboardInterrupt

    recorded = case("conflicts")
    before = tree(recorded.cwd, recorded.directory)
    with pytest.raises(KeyboardInterrupt):
        store.rewind(store.plan_rewind(recorded.session, 1), progress=cancel_late)
    assert tree(recorded.cwd, recorded.directory) == before


def test_a_read_only_file_stops_the_rewind(case, cli, monkeypatch):
    recorded = case("conflicts")
    before = tree(recorded.cwd, recorded.directory)
    monkeypatch.setattr(os, "access", lambda path, mode: not str(path).endswith("run.sh"))
    result = cli("rewind", recorded.id, "--before", 1, "--on-conflict", "keep", "--yes", code=1)
    assert "run.sh: Permission denied" in result.err
    assert tree(recorded.cwd, recorded.directory) == before


def test_a_fork_appears_whole_or_not_at_all(case, store):
    session = case("compacted").session
    before = tree(store.home)
    for at in itertools.count():
        with pytest.MonkeyPatch.context() as patch:
            sabotage(patch, at, disk_full)
            try:
                fork = store.fork(session, before=7)
                break
            except StoreError:
                pass
        assert tree(store.home) == before
    assert at > 20
    assert store.read(fork.session).prompt_count == 7


def test_the_journal_is_bounded(case, store, monkeypatch, home):
    session = case("pruned").session
    monkeypatch.setattr(journal, "MOST_ENTRIES", 3)
    for before in range(15, 9, -1):
        store.rewind(store.plan_rewind(session, before))
    assert sorted(path.name for path in home.rglob("*.applied")) == [
        f"00000{n}.applied" for n in (4, 5, 6)
    ]
    monkeypatch.setattr(journal, "MOST_BYTES", 1)
    store.rewind(store.plan_rewind(session, 9))
    assert [path.name for path in home.rglob("*.applied")] == ["000007.applied"]
