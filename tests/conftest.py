import json
import os
import time
from typing import NamedTuple

import pytest

from grokview.cli import main
from grokview.store import Store
from grokview.store.api import provisional
from tests.cases import unpack
from tests.foreign_cases import unpack_foreign
from tests.support import Handmade, commit_everything, tick

_OUTSIDE = ("XDG_", "GROK_", "CLAUDE_", "CODEX_", "GIT_", "TEXTUAL", "NO_COLOR")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has a home of its own, and starts in it."""
    folder = tmp_path.resolve() / "home"
    folder.mkdir()
    for name in list(os.environ):
        if name.startswith(_OUTSIDE) and name != "GROK_BIN":
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("TZ", "UTC")
    monkeypatch.setenv("PATH", f"{folder}/bin:/usr/bin:/bin")  # never the user's own grok
    time.tzset()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture(autouse=True)
def _rules_compiled_once(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.getbasetemp() / "secret-rules"
    monkeypatch.setattr(Store, "rules_folder", property(provisional(lambda _store: folder)))


@pytest.fixture
def in_new_york(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
        time.tzset()
        yield
    time.tzset()


@pytest.fixture
def store():
    return Store()


@pytest.fixture
def case(home):
    return lambda name, move=True: unpack(name, home, move)


@pytest.fixture
def foreign(home):
    """Returns a function that unpacks a recorded store of Claude Code or Codex."""
    return lambda name: unpack_foreign(name, home)


@pytest.fixture
def workspace(home):
    (home / "work").mkdir()
    return home / "work"


@pytest.fixture
def project(workspace):
    """Returns a function that writes some files and commits them."""

    def start(files):
        for name, text in files.items():
            (workspace / name).parent.mkdir(parents=True, exist_ok=True)
            (workspace / name).write_text(text)
        commit_everything(workspace)
        tick()

    return start


@pytest.fixture
def made(workspace):
    return Handmade(workspace)


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    def run(*arguments, code=0):
        try:
            returned = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            returned = stop.code
        result = Result(returned, *capsys.readouterr())
        assert result.code == code, result
        return result

    return run
