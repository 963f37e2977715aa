import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from grokview.store import Store
from grokview.store.search import helpers, reading

# Sends the start of what a real helper would, and dies.
_DYING = """import os, sys
from grokview.store.search import helpers
real = helpers.write_all
def write_some(descriptor, data):
    real(descriptor, data[:2000])
    if len(data) > 2000:
        os._exit(9)
helpers.write_all = write_some
helpers.main()
"""


@pytest.fixture
def started(case, foreign, monkeypatch):
    """Fill the home, have two helpers used at once, and return the processes that start."""
    for name in ("everyday", "rewound"):
        case(name)
    foreign("claude-everyday")
    foreign("codex-rewound")
    processes = []
    real = subprocess.Popen

    def start(*arguments, **settings):
        processes.append(real(*arguments, **settings))
        return processes[-1]

    monkeypatch.setattr(subprocess, "Popen", start)
    monkeypatch.setattr(reading, "usable_cores", lambda: 2)
    monkeypatch.setattr(reading, "_is_slow", lambda *_: True)
    return processes


def indexed(cache):
    Store(cache_dir=cache).search("x")
    (path,) = cache.glob("search-*.sqlite")
    with closing(sqlite3.connect(path)) as database:
        tables = ("sessions", "documents", "facets")
        return [database.execute(f"SELECT * FROM {table}").fetchall() for table in tables]


def indexed_alone(cache, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(reading, "usable_cores", lambda: 1)
        return indexed(cache)


def test_helpers_read_every_source_as_one_process_does(started, home, monkeypatch):
    expected = indexed_alone(home / "alone", monkeypatch)
    assert not started
    monkeypatch.setattr(helpers, "read", None)  # so that nothing can be read here
    assert indexed(home / "helped") == expected
    assert [process.returncode is not None for process in started] == [True, True]


@pytest.mark.parametrize("command", [[sys.executable, "-c", _DYING], ["true"], ["/no/such/python"]])
def test_what_a_helper_fails_to_deliver_is_read_here(command, started, home, monkeypatch):
    expected = indexed_alone(home / "alone", monkeypatch)
    monkeypatch.setattr(helpers, "own_command", lambda _module, argument: [*command, argument])
    assert indexed(home / "helped") == expected


def test_cancelling_leaves_no_process_and_a_sound_index(started, store, monkeypatch):
    def interrupt(_helper, _job):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(helpers._Helper, "reading", interrupt)
        store.search("coupon")
    assert len(started) == 2
    for process in started:
        with pytest.raises(ChildProcessError):
            os.waitpid(process.pid, os.WNOHANG)
    monkeypatch.setattr(reading, "usable_cores", lambda: 1)
    assert store.search("coupon source:grok")


@pytest.mark.parametrize(
    ("spent", "done", "left", "is_slow"),
    [(0.0, 0, 1000, True), (0.06, 1, 99, False), (0.1, 10, 90, True), (0.1, 10, 5, False)],
)
def test_helpers_are_started_only_for_much_work(spent, done, left, is_slow):
    assert reading._is_slow(spent, done, left) == is_slow
