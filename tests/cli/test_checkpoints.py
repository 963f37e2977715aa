import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

from grokview.store.disk.config import config_path
from grokview.store.operations import hook_file
from grokview.store.operations.hook_command import HookCommand, why_hook_cannot_load
from tests.support import tree

AWKWARD = "a b'c\"d $HOME `e` \\f é\udcff"


@pytest.fixture(autouse=True)
def no_probe(monkeypatch):
    """The probe starts a Python. The tests of its own ask for it again."""
    monkeypatch.setattr(hook_file, "why_hook_cannot_load", lambda: None)


@pytest.fixture
def installed(home):
    return home / ".grok/hooks/grokview-checkpoints.json"


def line_in(path):
    return json.loads(path.read_text())["hooks"]["Stop"][0]["hooks"][0]["command"]


def reinstall_as(path, **parts):
    old = line_in(path)
    new = HookCommand.parse(old)._replace(**parts).line
    path.write_text(path.read_text().replace(json.dumps(old), json.dumps(new)))


def prompt_event(root):
    names = {"sessionId": "s", "promptId": "p"}
    return {"hookEventName": "user_prompt_submit", "workspaceRoot": str(root), **names}


def run_as_grok_does(line, workspace):
    event = json.dumps(prompt_event(workspace)).encode()
    done = subprocess.run(["sh", "-c", line], input=event, cwd=workspace, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_looking_writes_nothing(cli, home):
    status = cli("checkpoints", "status", "--json").json
    assert (status["enabled"], status["bytes"], status["workspaces"]) == (False, 0, [])
    assert "checkpoints on" in cli("checkpoints").err
    cli("checkpoints", "off")
    cli("checkpoints", "prune")
    assert tree(home) == {}


def test_on_and_off_touch_one_file_and_say_what_they_mean(cli, home, installed):
    installed.parent.mkdir(parents=True)
    installed.with_name("mine.json").write_text("{}")
    before = tree(home)
    said = cli("checkpoints", "on").out
    for words in (".env", "~/.grok/sessions/.grokview", "30 days", "32 MB", "already open"):
        assert words in said
    inode = installed.stat().st_ino
    assert cli("checkpoints", "on", "--json").json["enabled"]
    assert installed.stat().st_ino == inode
    assert not cli("checkpoints", "off", "--json").json["enabled"]
    assert tree(home) == before


@pytest.mark.parametrize("action", ["on", "off"])
def test_a_hook_of_the_users_in_our_file_is_not_lost(action, cli, installed):
    installed.parent.mkdir(parents=True)
    theirs = json.dumps({"hooks": {"Stop": [{"hooks": [{"command": "say done"}]}]}})
    installed.write_text(theirs)
    assert "not grokview's" in cli("checkpoints", action, code=3).err
    assert installed.read_text() == theirs


def test_the_hook_runs_in_any_home_and_loads_nothing_of_the_workspace(cli, home, workspace):
    (workspace / "json.py").write_text("raise SystemExit(2)\n")
    grok_home = home / AWKWARD
    cli("checkpoints", "on", "--home", grok_home)
    line = line_in(grok_home / "hooks/grokview-checkpoints.json")
    assert "$" not in line
    run_as_grok_does(line, workspace)
    status = cli("checkpoints", "--home", grok_home, "--json").json
    (stored,) = status["workspaces"]
    assert (stored["root"], stored["problem"], status["problem"]) == (str(workspace), None, None)
    assert stored["last_at"]


def test_the_launcher_serves_when_an_upgrade_has_moved_python(cli, home, workspace, installed):
    (workspace / "a.py").write_text("a\n")
    launcher = home / "bin/grokview"
    launcher.parent.mkdir()
    launcher.write_text(f'#!/bin/sh\nexec "{sys.executable}" -P -m grokview "$@"\n')
    launcher.chmod(0o755)
    cli("checkpoints", "on")
    reinstall_as(installed, python=str(home / "old/python"))
    run_as_grok_does(line_in(installed), workspace)
    status = cli("checkpoints", "--json").json
    assert status["workspaces"][0]["last_at"]
    assert status["problem"] is None
    assert "slow" in status["warnings"][0]

    launcher.unlink()
    run_as_grok_does(line_in(installed), workspace)
    assert "old/python is gone" in cli("checkpoints").out
    (finding,) = [each for each in cli("doctor", "--json").json if not each["id"]]
    assert "old/python is gone" in finding["problem"]
    assert cli("checkpoints", "on", "--json").json["problem"] is None


def test_status_tells_why_a_hook_does_not_work(cli, home, installed):
    cli("checkpoints", "on")
    (home / ".grok/disabled-hooks").write_text("global/grokview-checkpoints:stop[0].hooks[0]\n")
    assert "switched off in grok" in cli("checkpoints").out
    reinstall_as(installed, home="/elsewhere")
    assert "another home" in cli("checkpoints").out
    installed.write_text("{")
    assert "damaged" in cli("checkpoints").out


def test_a_hook_that_would_not_run_is_not_installed(cli, installed, monkeypatch):
    monkeypatch.setattr(hook_file, "why_hook_cannot_load", why_hook_cannot_load)
    monkeypatch.setattr(sys, "executable", "/bin/false")
    assert "would not run" in cli("checkpoints", "on", code=1).err
    assert not installed.exists()


def test_an_installation_in_a_cache_is_warned_of(cli, home, monkeypatch):
    (home / "CACHEDIR.TAG").touch()
    monkeypatch.setattr(sys, "prefix", str(home / "archive/abc"))
    assert "uvx" in cli("checkpoints", "on").err


def test_doctor_names_a_workspace_that_gets_no_checkpoints(cli, home, store):
    store.take_checkpoint(prompt_event(home), time.time)
    (finding,) = cli("doctor", "--json").json
    assert str(home) in finding["problem"]


def test_deleting_all_is_a_preview_until_yes(cli, store, workspace):
    (workspace / "a.py").write_text("a\n")
    store.take_checkpoint(prompt_event(workspace), time.time)
    assert "prune --all --yes" in cli("checkpoints", "off").out
    assert "goes with prune" in cli("checkpoints", "off", "--all", code=2).err
    size = cli("checkpoints", "prune", "--all", "--json").json["bytes"]
    assert size > 0
    status = cli("checkpoints", "prune", "--all", "--yes", "--json").json
    assert (status["freed"], status["bytes"], status["workspaces"]) == (size, 0, [])


def test_a_mistake_in_the_config_is_one_warning(cli):
    path = Path(config_path())
    path.parent.mkdir(parents=True)
    path.write_text("[checkpoints]\nmax_age_days = 90\nmax_total = 9\n")
    result = cli("checkpoints")
    assert "90 days" in result.out
    assert result.err.count("max_total` is unknown") == 1
    assert "max_total` is unknown" in cli("doctor").err
